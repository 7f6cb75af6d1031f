// Package discovery checks a gateway: an MCP server that puts a large registry of tools, agents
// and skills behind six tools. Each check plants the registry that it needs.
package discovery

import (
	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
)

const (
	name = "discovery"

	aatMCP = "the published behaviour of the aat-mcp server in procesio-cli"
	namzu  = "the published behaviour of @namzu/sdk 33.0.0, in settings and formats that are assay's own"
)

type (
	area  = Area[*rig]
	specs = []Spec[*rig]
)

// New returns the suite.
func New() Suite {
	bind := NewRig[*rig](newRig)
	return Suite{
		Name: name, Section: name, Part: fixture,
		Checks: bind.Checks(name, watchingLateRuns(surface, listing, oneAction, suggestions, search, relaxed, size, usage, execution,
			gate, managed, users, delegation, skills, wording, catalog, nested, outcome)...),
		Probe: bind.Bind(func(ctx SpecContext, r *rig) { r.start(ctx) }),
		Steps: []Step{{
			Name: "registry", Advice: "make the gateway read its registry from {{registry}}, or set copy and plant.",
			Run: bind.Bind(func(ctx SpecContext, r *rig) { r.open(ctx, smallTool) }),
		}, {
			Name: "run", Advice: "make the gateway run a tool's main.py, with the action as its first argument.",
			Run: bind.Bind(func(ctx SpecContext, r *rig) {
				r.open(ctx, smallTool)
				r.showRun(ctx, smallTool.call("ping"))
			}),
		}},
	}
}
