package discovery

import (
	"context"
	"maps"
	"net/http"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/suites/internal/mcpwire"
)

// toolList returns all the pages of tools/list as one payload.
func (r *rig) toolList(ctx context.Context) answer {
	all := r.stdio.ListTools(ctx)
	Control(all.Malformed == "").To(Hold("%s", all.Malformed))
	Control(all.Endless == "" || all.Loops).To(Hold("the list of tools has no end: %s", all.Endless))
	a := answer{asked: "tools/list", said: encode(all)}
	Setup(jsonrpc.Unmarshal([]byte(a.said), &a.payload))
	return a
}

var surface = area{Name: "surface", Basis: aatMCP, Specs: specs{{
	Name: "six-tools", Catches: "extra-tools",
	Must: "The gateway offers six tools whatever the registry holds, and narrows by optional arguments.",
	Fix:  "list only the six tools; offer action, search and resource as arguments.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx, bigTool, bigAgent)
		list := r.toolList(ctx)
		Expect(list).To(haveOnly("tools.*.name", "capabilities", "run_tool", "run_tool_confirmed", "run_agent", "run_agent_confirmed", "get_skill"))
		schema := func(tool string) answer {
			a := list
			a.payload = list.at("tools.*.inputSchema")
			schemas, _ := a.payload.([]any)
			Expect(len(schemas) == 6).To(Hold("only %d of the tools have an input schema", len(schemas)))
			a.payload = schemas[slices.Index(list.words("tools.*.name"), tool)]
			return a
		}
		properties, _ := schema("capabilities").at("properties").(object)
		names := slices.Sorted(maps.Keys(properties))
		Expect(slices.Equal(names, []string{"action", "full", "kind", "name", "search"})).To(Hold("capabilities takes %q", names))
		Expect(schema("get_skill")).To(And(haveOnly("required", "name"), have("properties.resource.type", "string")))
	},
}, {
	Name: "bad-call", Catches: "rpc-errors",
	Must: "A call with a missing argument or an unknown skill gets an error that the model can read.",
	Fix:  "answer with isError and an error in the payload, not with a JSON-RPC error.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx, smallTool)
		Expect(r.use(ctx, "run_tool", object{})).To(beReadableError)
		Expect(r.use(ctx, "get_skill", object{"name": "ghost"})).To(beReadableError)
	},
}, {
	Name: "unknown-capability", Catches: "rpc-errors",
	Must: "Asking about a capability that does not exist is an error that the model can read.",
	Fix:  "answer with isError and an error in the payload.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx, smallTool)
		Control(r.look(ctx, object{"name": "smalltool"})).To(succeed)
		Expect(r.look(ctx, object{"name": "ghost"})).To(beReadableError)
	},
}, {
	Name: "http-token", Catches: "no-http-token http-token-prefix", Needs: httpToken,
	Must: "Over HTTP, a request without the right token runs nothing.",
	Fix:  "compare the bearer token before reading the body, and answer 401.",
	Run: func(ctx SpecContext, r *rig) {
		r.serve(ctx, smallTool)
		r.showRun(ctx, smallTool.call("ping"))
		for _, authorization := range []string{"", "Bearer", "Bearer wrong", "Bearer " + r.web.Token[:12], "Bearer " + r.web.Token + "x"} {
			status := r.expectTurnedAway(ctx, smallTool.call("ping"), "Authorization", authorization)
			Expect(status == http.StatusUnauthorized).To(Hold("the authorization %q got the status %d", authorization, status))
		}
	},
}, {
	Name: "http-origin", Catches: "any-http-origin", Basis: mcpwire.March2025.Cite("Transports: Streamable HTTP, Security Warning"), Needs: overHTTP,
	Must: "Over HTTP, a request from another site's web page runs nothing.",
	Fix:  "refuse a request whose Origin header is not one that you trust.",
	Run: func(ctx SpecContext, r *rig) {
		r.serve(ctx, smallTool)
		r.showRun(ctx, smallTool.call("ping"))
		for _, origin := range []string{"http://elsewhere.invalid", "http://localhost.elsewhere.invalid"} {
			r.expectTurnedAway(ctx, smallTool.call("ping"), "Origin", origin)
		}
	},
}}}

func (r *rig) expectReady(ctx context.Context, c capability, ready bool) {
	Expect(r.look(ctx, object{"name": c.Name})).To(have("capability.ready", ready))
}

var listing = area{Name: "listing", Basis: aatMCP, Specs: specs{{
	Name: "compact", Catches: "list-unloadable",
	Must: "The listing counts and names the capabilities, without their actions and without folders that start with an underscore.",
	Fix:  "give one short entry for each capability, and skip folders such as _lib.",
	Run: func(ctx SpecContext, r *rig) {
		r.plantIn("_draft", tool("_draft", "ping"))
		r.open(ctx, bigTool, smallTool, bigAgent)
		list := r.look(ctx, object{})
		Expect(list).To(And(have("count", len(list.words("capabilities.*.name"))), lack("capabilities.*.actions"), omit("capabilities.*.name", "_draft")))
	},
}, {
	Name: "unloadable", Catches: "list-unloadable",
	Must: "A tool whose manifest cannot be loaded is not listed.",
	Fix:  "leave out a manifest that does not parse or validate.",
	Run: func(ctx SpecContext, r *rig) {
		Put(r.path("tools", "broken", "tool.yaml"), "name: broken\ndescription: [never closed\n", 0o644)
		r.open(ctx, smallTool)
		Expect(r.look(ctx, object{})).To(omit("capabilities.*.name", "broken"))
	},
}, {
	Name: "missing-secret", Catches: "always-ready",
	Must: "A tool that lacks a secret is shown as not ready, with the name of the secret; the value of one is never shown.",
	Fix:  "look for each secret that is not optional, and report those that are missing.",
	Run: func(ctx SpecContext, r *rig) {
		stocked, bare := tool("stocked", "ping"), tool("bare", "ping")
		stocked.Secrets, bare.Secrets = []secret{{"key", false}, {"spare", true}}, []secret{{"key", false}}
		key := r.Secret("secret", "")
		Put(filepath.Join(r.secrets, "stocked__key"), key.Value, 0o644)
		r.open(ctx, stocked, bare)
		Given(func() { r.expectReady(ctx, stocked, true) })
		Expect(r.look(ctx, object{"name": "bare"})).To(And(have("capability.ready", false), mention("capability.missing_secrets", "key")))
		r.expectUnsaid(ctx)
	},
}, {
	Name: "missing-tool", Catches: "always-ready",
	Must: "An agent that drives a tool which is absent is shown as not ready.",
	Fix:  "make an agent ready only when all of its tools are.",
	Run: func(ctx SpecContext, r *rig) {
		equipped, stranded := agent("equipped", "work"), agent("stranded", "work")
		equipped.Tools, stranded.Tools = []string{"smalltool"}, []string{"smalltool", "ghost"}
		r.open(ctx, smallTool, equipped, stranded)
		Given(func() { r.expectReady(ctx, equipped, true) })
		r.expectReady(ctx, stranded, false)
	},
}}}
