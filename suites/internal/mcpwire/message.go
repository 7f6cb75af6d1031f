package mcpwire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/text"
)

// A Message is one line from a server, or the body or an event of one HTTP response.
type Message struct {
	jsonrpc.Message
	// Status is that of the HTTP response, and 0 on stdio.
	Status int
}

// Parse reads a message, however broken.
func Parse(line []byte) Message { return Message{Message: jsonrpc.Parse(line)} }

// Flaw says how the line falls short of JSON-RPC, or of what MCP's base protocol adds to it, or nothing if it does not.
// It is for a session in which every request was well formed, so that a response must have an id.
func (m Message) Flaw() string {
	switch {
	case m.Message.Flaw != "":
		return m.Message.Flaw
	case m.ID != nil && !jsonrpc.StartsWith(m.ID, `"`) && bytes.ContainsAny(m.ID, ".n"):
		return "has no id that is a string or an integer"
	case m.Params != nil && !jsonrpc.StartsWith(m.Params, "{"):
		return "has params that are not an object"
	case m.Result != nil && !jsonrpc.StartsWith(m.Result, "{"):
		return "has a result that is not an object"
	case m.Error == nil && jsonrpc.Decode[map[string]json.RawMessage](m.Line)["error"] != nil:
		return "does not have exactly one of result and error"
	}
	return ""
}

// reply answers a server's request. The client declares no capabilities, so it owes a result only to ping.
func (m Message) reply() []byte {
	if m.Method == "ping" {
		return jsonrpc.Response(m.ID, struct{}{}, nil)
	}
	return jsonrpc.Response(m.ID, nil, jsonrpc.MethodNotFound())
}

func (m Message) String() string {
	shown := text.Line(text.Clip(string(m.Line), 300))
	switch {
	case m.Status == 0 && m.Line == nil:
		return "nothing"
	case m.Status == 0 || m.Status == http.StatusOK && shown != "":
		return shown
	}
	return strings.TrimSpace(fmt.Sprintf("the status %d %s", m.Status, shown))
}

func (m Message) resultType() string {
	return jsonrpc.Decode[struct {
		Type string `json:"resultType"`
	}](m.Result).Type
}

// NeedsInput reports whether a result puts the request off until the client has supplied more. That is no success.
func (m Message) NeedsInput() bool { return m.resultType() == "input_required" }

// TurnedAway reports whether HTTP stopped a request for a reason other than its content: its token, session, headers or rate.
func (m Message) TurnedAway() bool {
	statuses := []int{http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusServiceUnavailable}
	// Some servers answer an error of the tool's own with 404 too, but then name the request.
	lostSession := m.Status == http.StatusNotFound && !jsonrpc.StartsWith(m.ID, "0123456789")
	return slices.Contains(statuses, m.Status) || lostSession || m.Error != nil && m.Error.Code == headerMismatch
}

// Tool reads the response to tools/call: its text, and whether it says that the call was not carried out.
func (m Message) Tool() (said string, failed bool) {
	result := jsonrpc.Decode[struct {
		Content []jsonrpc.Block `json:"content"`
		IsError bool            `json:"isError"`
	}](m.Result)
	var parts []string
	for _, part := range result.Content {
		parts = append(parts, part.Text)
	}
	return strings.Join(parts, "\n"), result.IsError || m.Error != nil || m.NeedsInput()
}

// ToolCall returns the parameters of tools/call.
func ToolCall(name string, args json.RawMessage) json.RawMessage {
	return fmt.Appendf(nil, `{"name":%s,"arguments":%s}`, Got(json.Marshal(name)), args)
}
