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
	// Valid is set for a JSON-RPC 2.0 message in UTF-8.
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
