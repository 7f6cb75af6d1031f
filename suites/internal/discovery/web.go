package discovery

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/loopback"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/suites/internal/mcpwire"
)

const largestBody = 4 << 20

// A webGateway is the gateway on its HTTP transport.
type webGateway struct {
	stage          *stage.Stage
	server         *stage.Process
	address, token string
}

// serve is open for the HTTP transport.
func (r *rig) serve(ctx context.Context, capabilities ...capability) {
	if r.section.HTTP == nil {
		NotOffered("the target file has no http command")
	}
	r.plant(capabilities...)
	port := strconv.Itoa(Got(loopback.FreePort()))
	w := &webGateway{stage: r.Stage, address: net.JoinHostPort("127.0.0.1", port), token: r.Random(24)}
	w.server = Launch(r.Stage, stage.Start{Program: r.section.HTTP, Env: r.env, Values: target.Values{"registry": r.registry, "port": port, "token": w.token}})
	settled := r.Until(ctx, mcpwire.Deadline, func() bool { return !w.server.Running() || w.listens(ctx) })
	Control(settled && w.server.Running()).To(Hold("nothing listens on port %s; the gateway %s", port, w.server))
	r.web = w
	r.showListed(ctx, capabilities)
}

func (w *webGateway) listens(ctx context.Context) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", w.address)
	return err == nil && conn.Close() == nil
}

// post sends tools/call. It asserts nothing, so any goroutine may use it.
func (w *webGateway) post(ctx context.Context, params json.RawMessage, headers []string) (status int, body []byte, err error) {
	ctx, cancel := w.stage.Patiently(ctx, mcpwire.Deadline)
	defer cancel()
	w.stage.Log.Add("client", "POST %q %s", headers, text.Clip(string(params), 700))
	message := mcpwire.Request(json.RawMessage("1"), "tools/call", params)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+w.address+"/mcp", bytes.NewReader(message))
	if err != nil {
		return 0, nil, err
	}
	usual := []string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Authorization", "Bearer " + w.token}
	for pair := range slices.Chunk(slices.Concat(usual, headers), 2) {
		if request.Header.Set(pair[0], pair[1]); pair[1] == "" {
			request.Header.Del(pair[0])
		}
	}
	// A bare transport follows no redirect and uses no proxy.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(io.LimitReader(response.Body, largestBody))
	w.stage.Log.Add(timeline.Target, "%d %s", response.StatusCode, text.Clip(string(body), 700))
	return response.StatusCode, body, err
}

func (w *webGateway) call(ctx context.Context, params json.RawMessage, headers []string) mcpwire.Message {
	_, body, err := w.post(ctx, params, headers)
	Expect(err == nil).To(Hold("a POST got no answer (%v); the gateway %s", err, w.server))
	return mcpwire.Parse(body)
}

func (c call) params() json.RawMessage {
	tool, arguments := c.request()
	return mcpwire.ToolCall(tool, json.RawMessage(encode(arguments)))
}

// overlap has calls in flight together: each is sent once arrived counts those before it.
func (r *rig) overlap(ctx context.Context, arrived func() int, calls ...call) {
	var flights sync.WaitGroup
	defer flights.Wait()
	for i, c := range calls {
		params := c.params()
		flights.Go(func() { _, _, _ = r.web.post(ctx, params, c.headers) }) // Only what arrives is judged.
		came := r.Until(ctx, 5*time.Second, func() bool { return arrived() > i })
		Control(came).To(Hold("%s %s was never started", c.name, c.action))
	}
}

// runTogether overlaps calls of different actions, and returns the run of each.
func (r *rig) runTogether(ctx context.Context, calls ...call) (runs []run) {
	r.script(behaviour{Stdout: success, Company: len(calls)})
	r.overlap(ctx, func() int { return len(r.allRuns()) }, calls...)
	for _, c := range calls {
		own := r.runs(c)
		Expect(len(own) == 1).To(Hold("%s %s ran %d times", c.name, c.action, len(own)))
		runs = append(runs, own[0])
	}
	return runs
}
