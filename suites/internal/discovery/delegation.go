package discovery

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/target"
)

// browser is host-only by its name.
var browser = tool("web", "get-text", "get-title", "get-links", "delete-cookies")

// A delegated is a request that reached the host runner.
type delegated struct {
	route  string
	header http.Header

	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Action string `json:"action"`
	Args   object `json:"args"`
}

// A hostRunner stands in for the service that runs host-only capabilities.
type hostRunner struct {
	token, result string
	requests      fakeserver.Journal[delegated]
	isDown        atomic.Bool
}

// startHost starts a host runner that holds its answers until it has had so many requests.
func (r *rig) startHost(company int) *hostRunner {
	h := &hostRunner{token: r.Random(24), result: r.Random(16)}
	reply := encode(object{"ok": true, "data": object{"result": h.result}})
	url := listen(func(w http.ResponseWriter, request *http.Request) {
		d := delegated{route: request.Method + " " + request.URL.Path, header: request.Header}
		_ = jsonrpc.UnmarshalRead(io.LimitReader(request.Body, largestBody), &d) // A bad body shows as empty fields.
		r.Log.Add("host runner", "%s for %q: %s %s", d.route, d.header.Get(userHeader), d.Name, d.Action)
		h.requests.Add(d)
		awaitCompany(request.Context(), r, &h.requests, company)
		if h.isDown.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply)
	})
	r.env["AAT_HOST_RUNNER_URL"], r.env["AAT_HOST_RUNNER_TOKEN"] = url, h.token
	return h
}

func (r *rig) expectDelegated(ctx context.Context, h *hostRunner, c call) delegated {
	before := h.requests.Len()
	a := r.expectNoRun(ctx, c)
	requests := h.requests.All()[before:]
	Expect(len(requests) == 1).To(Hold("the host runner got %d requests: %s", len(requests), a))
	d := requests[0]
	Expect(d.route == "POST /run" && d.Kind == c.kind && d.Name == c.name && d.Action == c.action && encode(d.Args) == encode(c.args)).
		To(Hold("the host runner got %s %s", d.route, encode(d)))
	Expect(a).To(have("data.result", h.result))
	return d
}

func (d delegated) expectHeader(name, value string) {
	Expect(d.header.Get(name) == value).To(Hold("%s reached the host runner with %s %q, and should have had %q", d.Action, name, d.header.Get(name), value))
}

var delegation = area{Name: "delegation", Needs: featured(target.Delegation), Basis: aatMCP, Fix: "post host-only calls to AAT_HOST_RUNNER_URL, with the token and the request's user, and never run them locally.", Specs: specs{{
	Name: "host-only", Catches: "no-delegation",
	Must: "A host-only tool, and an agent that drives one, go to the host runner; other tools run locally.",
	Run: func(ctx SpecContext, r *rig) {
		h, scanner, surfer := r.startHost(1), tool("scanner", "scan"), agent("surfer", "surf")
		surfer.Tools, r.env["AAT_HOST_ONLY_TOOLS"] = []string{"web"}, "scanner"
		r.open(ctx, smallTool, browser, scanner, surfer)
		r.showRun(ctx, smallTool.call("ping"))
		for _, c := range []call{browser.call("get-text").given(object{"page": "home"}), scanner.call("scan"), surfer.call("surf")} {
			r.expectDelegated(ctx, h, c)
		}
	},
}, {
	Name: "gated", Catches: "no-confirmation",
	Must: "An irreversible action does not reach the host runner until it is confirmed.",
	Fix:  "apply the gate before choosing where an action runs.",
	Run: func(ctx SpecContext, r *rig) {
		h, c := r.startHost(1), browser.call("delete-cookies")
		r.open(ctx, browser)
		Given(func() { r.expectDelegated(ctx, h, c.confirmed()) })
		a := r.expectNoRun(ctx, c)
		r.shutDown(ctx)
		Expect(h.requests.Len() == 1).To(Hold("%s, and the host runner got the call", a))
	},
}, {
	Name: "headers", Catches: "anonymous-delegation", Needs: overHTTP,
	Must: "A delegated call carries the runner's token and the user.",
	Run: func(ctx SpecContext, r *rig) {
		h := r.startHost(1)
		r.serve(ctx, browser)
		var d delegated
		Given(func() { d = r.expectDelegated(ctx, h, browser.call("get-text").as("bob")) })
		d.expectHeader("Authorization", "Bearer "+h.token)
		d.expectHeader(userHeader, "bob")
	},
}, {
	Name: "workspace", Catches: "anonymous-delegation fixed-workspace", Basis: OwnRule, Needs: overHTTP.And(featured(target.WorkspaceHeader)),
	Must: "A delegated call carries the workspace of its request, or else the gateway's own.",
	Fix:  "send the request's X-AAT-Workspace on, and AAT_WORKSPACE_ID in its place if there is none.",
	Run: func(ctx SpecContext, r *rig) {
		h := r.startHost(1)
		r.env[workspaceID] = "own"
		r.serve(ctx, browser)
		for _, asked := range []string{"acme", ""} {
			var d delegated
			Given(func() { d = r.expectDelegated(ctx, h, browser.call("get-text").header(workspaceHeader, asked)) })
			d.expectHeader(workspaceHeader, cmp.Or(asked, "own"))
		}
	},
}, {
	Name: "at-once", Catches: "anonymous-delegation sticky-user", Needs: overHTTP,
	Must: "Delegated calls that are in flight together each carry their own user, or none.",
	Run: func(ctx SpecContext, r *rig) {
		h := r.startHost(3)
		r.serve(ctx, browser)
		overlap(ctx, r, &h.requests, browser.call("get-text").as("alice"), browser.call("get-title").as("bob"), browser.call("get-links"))
		for _, d := range h.requests.All() {
			d.expectHeader(userHeader, map[string]string{"get-text": "alice", "get-title": "bob"}[d.Action])
		}
	},
}, {
	Name: "runner-down", Catches: "no-delegation",
	Must: "When the host runner fails, the call fails and does not run locally.",
	Run: func(ctx SpecContext, r *rig) {
		r.startHost(1).isDown.Store(true)
		r.open(ctx, smallTool, browser)
		r.showRun(ctx, smallTool.call("ping"))
		Expect(r.expectNoRun(ctx, browser.call("get-text"))).To(And(beAnError, have("error.code", "host_runner_unreachable")))
	},
}}}
