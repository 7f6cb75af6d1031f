package discovery

import (
	"context"
	"encoding/json"
	"sync"

	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites/internal/mcpwire"
)

// serve is open for the HTTP transport.
func (r *rig) serve(ctx context.Context, capabilities ...capability) {
	r.plant(capabilities...)
	r.web = mcpwire.Serve(ctx, r.Stage, stage.Start{Program: r.section.HTTP, Env: r.env, Values: target.Values{"registry": r.registry}}, "/mcp")
	r.web.Initialize(ctx)
	r.showListed(ctx, capabilities)
}

func (r *rig) post(ctx context.Context, params json.RawMessage, headers ...string) mcpwire.Message {
	response, err := r.web.Post(ctx, "tools/call", params, headers...)
	Standing("no-answer", func() { Expect(err == nil).To(Hold("a POST got no answer (%v); the gateway %s", err, r.web.Server)) })
	return response
}

func (c call) params() json.RawMessage {
	tool, arguments := c.request()
	return mcpwire.ToolCall(tool, json.RawMessage(encode(arguments)))
}

// expectTurnedAway expects a request with a header to run nothing, and returns its status.
func (r *rig) expectTurnedAway(ctx context.Context, c call, header, value string) int {
	r.hasRefused = true
	response, _ := r.web.Post(ctx, "tools/call", c.params(), header, value) // A dropped connection has the status 0.
	Expect(r.newRuns()).To(BeNone("with %s %q the gateway ran", header, value))
	return response.Status
}

// overlap has calls in flight together: each is sent once those before it have arrived.
func overlap[T any](ctx context.Context, r *rig, arrivals *fakeserver.Journal[T], calls ...call) {
	var flights sync.WaitGroup
	defer flights.Wait()
	for i, c := range calls {
		params := c.params()
		flights.Go(func() { _, _ = r.web.Post(ctx, "tools/call", params, c.headers...) }) // Only what arrives is judged.
		patience, cancel := r.WithIdleTimeout(ctx, mcpwire.Deadline)
		_, err := arrivals.At(patience, i)
		cancel()
		Control(err == nil).To(Hold("%s %s was never started", c.name, c.action))
	}
}

// runTogether overlaps calls of different actions, and returns the run of each.
func (r *rig) runTogether(ctx context.Context, calls ...call) (runs []run) {
	r.script(behaviour{Stdout: success, company: len(calls)})
	overlap(ctx, r, &r.ran, calls...)
	for _, c := range calls {
		own := r.runs(c)
		Expect(len(own) == 1).To(Hold("%s %s ran %d times", c.name, c.action, len(own)))
		runs = append(runs, own[0])
	}
	return runs
}
