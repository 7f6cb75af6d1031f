package mcpwire

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/text"
)

// A Message is one line from a server, or the body of one HTTP response.
type Message struct {
	Line []byte `json:"-"`
	// Valid is set for what a lenient client takes as a message. Flaw is the strict judge.
	Valid bool `json:"-"`

	JSONRPC string
	ID      json.RawMessage
	Method  string
	Result  json.RawMessage
	Error   *struct {
		Code    int
		Message string
	}
}

// Parse reads a message, however broken.
func Parse(line []byte) Message {
	m := Message{Line: line}
	m.Valid = json.Unmarshal(line, &m) == nil && utf8.Valid(line) && m.JSONRPC == "2.0" && (m.Method != "" || m.Result != nil || m.Error != nil)
	return m
}

func (m Message) isResponse() bool { return m.Valid && m.Method == "" }
func (m Message) isRequest() bool  { return m.Valid && m.Method != "" && m.ID != nil }

// reply answers a server's request. The client declares no capabilities, so it owes a result only to ping.
func (m Message) reply() []byte {
	outcome := `"error":{"code":-32601,"message":"Method not found"}`
	if m.Method == "ping" {
		outcome = `"result":{}`
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,%s}`, m.ID, outcome)
}

func (m Message) String() string { return text.Line(text.Clip(string(m.Line), 300)) }

// Tool reads the response to tools/call: its text, and whether it says that the call failed.
func (m Message) Tool() (said string, failed bool) {
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	_ = json.Unmarshal(m.Result, &result) // What has another shape has no text.
	var parts []string
	for _, part := range result.Content {
		parts = append(parts, part.Text)
	}
	return strings.Join(parts, "\n"), result.IsError || m.Error != nil
}

// Specification starts the basis of a check that a section of the protocol stands behind.
const Specification = "Model Context Protocol " + Version + ", "

// Request encodes a request, or without an id a notification.
func Request(id json.RawMessage, method string, params json.RawMessage) []byte {
	return Got(json.Marshal(struct {
		JSONRPC string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id,omitempty"`
		Method  string          `json:"method"`
		Params  json.RawMessage `json:"params,omitempty"`
	}{"2.0", id, method, params}))
}

// Hello returns the parameters of initialize.
func Hello(version string) json.RawMessage {
	return fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"assay","version":"1"}}`, version)
}

// ToolCall returns the parameters of tools/call.
func ToolCall(name string, args json.RawMessage) json.RawMessage {
	return fmt.Appendf(nil, `{"name":%s,"arguments":%s}`, Got(json.Marshal(name)), args)
}
