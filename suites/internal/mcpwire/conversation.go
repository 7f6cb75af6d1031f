// Package mcpwire is a raw MCP client for the suites, over stdio or Streamable HTTP, with initialize or without.
// Unlike an SDK it can send broken bytes, and it keeps all that comes back.
package mcpwire

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/stage"
)

const (
	// Deadline is for any one answer. It counts only the time in which the server is idle.
	Deadline = 15 * time.Second
	// keptMessages bounds what a server that floods can make the client keep.
	keptMessages = 100_000
	// shownMessage is how much of a message goes into the timeline.
	shownMessage = 700
	// mostRetries bounds how often a server can put one call off.
	mostRetries = 10
)

// A Conversation is what one client does on either transport.
type Conversation struct {
	Server *stage.Process
	// Revision and Greeting are set by Greet or Discover.
	Revision Revision
	Greeting Greeting

	stage *stage.Stage
	// modern is set where there is no initialize, and each request names its revision.
	modern bool
	// ids is shared by the clients of one server, so that ids are equal only where a check makes them so.
	ids *atomic.Int64
	// deliver sends a message, and reports whether an answer came. It waits for none to a notification, whose id is nil.
	deliver func(ctx context.Context, id json.RawMessage, message []byte, deadline time.Duration) (Message, bool)
}

// A Greeting is the result of initialize or of server/discover.
type Greeting struct {
	ProtocolVersion   Revision   `json:"protocolVersion"`
	SupportedVersions []Revision `json:"supportedVersions"`
	Capabilities      struct {
		Tools json.RawMessage `json:"tools"`
	} `json:"capabilities"`
	ServerInfo Implementation `json:"serverInfo"`
	Meta       struct {
		ServerInfo Implementation `json:"io.modelcontextprotocol/serverInfo"`
	} `json:"_meta"`
}

// An Implementation is how a server names itself.
type Implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Ping returns a method that takes the server no work.
func (c *Conversation) Ping() string {
	if c.modern {
		return "server/discover"
	}
	return "ping"
}

// NextID returns an id that no request to the server has had.
func (c *Conversation) NextID() json.RawMessage { return fmt.Append(nil, c.ids.Add(1)) }

// Request encodes a request as the revision has it.
func (c *Conversation) Request(id json.RawMessage, method string, params json.RawMessage) []byte {
	if c.modern {
		params = c.Revision.Stamp(params)
	}
	return jsonrpc.Request(id, method, params)
}

// Try sends a request, and reports whether an answer came. Over HTTP that may be a mere status.
func (c *Conversation) Try(ctx context.Context, method string, params json.RawMessage, deadline time.Duration) (Message, bool) {
	id := c.NextID()
	return c.deliver(ctx, id, c.Request(id, method, params), deadline)
}

// A server's output ends just before its exit is known, and a message should have both.
func (c *Conversation) awaitExitBriefly(ctx context.Context) {
	brief, cancel := c.stage.Within(ctx, 100*time.Millisecond)
	defer cancel()
	c.Server.Wait(brief)
}

// Call sends a request, and expects an answer, which may be an error.
func (c *Conversation) Call(ctx context.Context, method string, params json.RawMessage) Message {
	answer, ok := c.Try(ctx, method, params, Deadline)
	Standing("no-answer", func() { Expect(ok).To(Hold("%s got no answer; the server %s", method, c.Server)) })
	return answer
}

// TryTool is Try for tools/call. It calls again while the server asks for nothing but that.
func (c *Conversation) TryTool(ctx context.Context, params json.RawMessage) (Message, bool) {
	answer, ok := c.Try(ctx, "tools/call", params, Deadline)
	for range mostRetries {
		deferral := jsonrpc.Decode[struct {
			Requests map[string]json.RawMessage `json:"inputRequests"`
			State    json.RawMessage            `json:"requestState"`
		}](answer.Result)
		if !answer.NeedsInput() || len(deferral.Requests) > 0 || deferral.State == nil {
			break
		}
		answer, ok = c.Try(ctx, "tools/call", withMember(params, "requestState", deferral.State), Deadline)
	}
	return answer, ok
}

// Greet opens with initialize, and reports whether the server took that. That it answers at all is a control.
func (c *Conversation) Greet(ctx context.Context) (refusal Message, ok bool) {
	// A server ought to counter with a revision of its own, but some refuse one that they do not know.
	for i, revision := range legacyRevisions {
		var answer Message
		Given(func() { answer = c.Call(ctx, "initialize", revision.Hello()) })
		if i == 0 {
			refusal = answer
		}
		if answer.Error != nil || answer.Status >= http.StatusBadRequest && answer.Status < http.StatusInternalServerError {
			continue
		}
		err := jsonrpc.Unmarshal(answer.Result, &c.Greeting)
		Control(err == nil && c.Greeting.ProtocolVersion != "").To(Hold("initialize was answered with %s", answer))
		if c.Greeting.ProtocolVersion == July2026 {
			return answer, false // It counters with a revision that has no initialize.
		}
		c.Revision = c.Greeting.ProtocolVersion
		return c.finishHandshake(ctx)
	}
	return refusal, false
}

// finishHandshake sees a server that agrees to a revision and then takes nothing in it, as the Go SDK does over HTTP
// when it is limited to July2026. One that refuses only the notification still serves the revision.
func (c *Conversation) finishHandshake(ctx context.Context) (refusal Message, ok bool) {
	answer, _ := c.deliver(ctx, nil, jsonrpc.Request(nil, "notifications/initialized", nil), Deadline)
	if answer.Status == http.StatusBadRequest {
		answer, _ = c.Try(ctx, "tools/list", nil, Deadline)
	}
	return answer, answer.Status != http.StatusBadRequest
}

// Initialize is the control that the server takes initialize.
func (c *Conversation) Initialize(ctx context.Context) {
	refusal, ok := c.Greet(ctx)
	Control(ok).To(Hold("initialize was answered with %s", refusal))
}

// Discover opens with server/discover, and reports whether the server speaks July2026.
// An older server may answer with any error, say nothing or exit.
func (c *Conversation) Discover(ctx context.Context, deadline time.Duration) (refusal Message, ok bool) {
	c.modern, c.Revision = true, July2026
	answer, _ := c.Try(ctx, "server/discover", nil, deadline)
	isModernError := answer.Error != nil && (answer.Error.Code == headerMismatch || answer.Error.Code == missingCapability)
	Control(!isModernError && answer.Status != http.StatusTooManyRequests).To(Hold("server/discover was answered with %s", answer))
	c.Greeting = jsonrpc.Decode[Greeting](answer.Result)
	if c.Greeting.SupportedVersions == nil {
		// A server does not escape its checks by a flawed result. But some older ones answer any method with {}.
		return answer, answer.resultType() != ""
	}
	return answer, slices.Contains(c.Greeting.SupportedVersions, July2026)
}
