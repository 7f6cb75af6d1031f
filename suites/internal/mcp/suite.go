// Package mcp checks any MCP server, on each transport and in each era of the protocol that it offers: its wire and
// catalog, and, for the tools that the target file maps, that it stays inside its root. It never calls a tool that is not mapped.
package mcp

import (
	"cmp"
	"encoding/json"
	"slices"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/stage"
)

const name = "mcp"

type (
	area  = Area[*rig]
	specs = []Spec[*rig]
)

// New returns the suite.
func New() Suite {
	bind := NewRig[*rig](newRig)
	everywhere := func(run func(SpecContext, *rig)) Body { return bind.Bind(inEachEra(run, stdio, web)) }
	const mapping = "compare the tool's name and arguments under tools: with the server's own tools/list."
	return Suite{
		Name: name, Section: name,
		Checks: bind.Checks(name,
			over(files, stdio, web), over(repositories, stdio, web), over(wire, stdio), over(toolErrors, stdio, web), over(catalog, stdio, web), over(streamable, web)),
		Probe: everywhere(func(ctx SpecContext, r *rig) { r.open(ctx) }),
		Steps: []Step{
			{Name: "tools", Advice: "answer tools/list with pages that end.", Run: bind.Bind(inFirstEra(noteTools))},
			{Name: "read", Advice: mapping, Needs: readTool, Run: everywhere(func(ctx SpecContext, r *rig) { r.showRead(ctx) })},
			{Name: "write", Advice: mapping, Needs: writeTool, Run: everywhere(func(ctx SpecContext, r *rig) { r.showWrite(ctx) })},
			{Name: "git_ref", Advice: mapping, Needs: refTool, Run: everywhere(func(ctx SpecContext, r *rig) { r.showRef(ctx) })},
		},
	}
}

// over has each check of an area judge the server in each era, on those of the transports that the target file gives.
func over(a area, transports ...transport) area {
	a.Specs = slices.Clone(a.Specs)
	for i, spec := range a.Specs {
		a.Specs[i].Run = inEachEra(spec.Run, transports...)
	}
	if len(transports) == 1 {
		a.Needs = a.Needs.And(transports[0].need())
	}
	return a
}

// noteTools hands the catalog to assay init, as JSON.
func noteTools(ctx SpecContext, r *rig) {
	type offer struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Schema      json.RawMessage `json:"schema"`
	}
	var offers []offer
	if r.open(ctx); r.Greeting.Capabilities.Tools != nil {
		for _, tool := range wholeOf(r.ListTools(ctx)).Tools {
			offers = append(offers, offer{tool.Name, tool.Description, tool.InputSchema})
		}
	}
	Note(string(Got(json.Marshal(offers))))
}

// Version returns the name and version that the server gives for itself, if it gives one.
func Version(ctx SpecContext, s *stage.Stage) (version string) {
	inFirstEra(func(ctx SpecContext, r *rig) {
		r.open(ctx)
		if named := cmp.Or(r.Greeting.ServerInfo, r.Greeting.Meta.ServerInfo); named.Version != "" {
			version = named.Name + " " + named.Version
		}
	})(ctx, newRig(ctx, s))
	return version
}
