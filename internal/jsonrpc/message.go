// Package jsonrpc is JSON-RPC 2.0 on lines, for the editor, the MCP client and the recorder.
// Unlike an SDK it keeps a broken line, and says what is wrong with it. Its [Unmarshal] reads
// the JSON of every protocol, since member names are case-sensitive in all of them.
package jsonrpc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

const version = "2.0"

// A Message is one line. Its members are those that could be read, whatever its Flaw.
type Message struct {
	Line []byte
	// Flaw says how the line falls short of sections 4 and 5 of JSON-RPC 2.0. It is empty for a valid message.
	Flaw               string
	Version, Method    string
	ID, Params, Result json.RawMessage
	Error              *Error
}

// An Error is the error member of a response.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// MethodNotFound answers a request that is not served.
func MethodNotFound() *Error { return &Error{-32601, "Method not found"} }

type envelope struct {
	Version json.RawMessage `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  json.RawMessage `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

// Parse reads a line, however broken.
func Parse(line []byte) Message {
	var e *envelope
	if Unmarshal(line, &e) != nil || e == nil {
		return Message{Line: line, Flaw: "is not a JSON object in UTF-8"}
	}
	m := Message{Line: line, Version: Decode[string](e.Version), Method: Decode[string](e.Method), ID: e.ID, Params: e.Params, Result: e.Result}
	if given(e.Error) {
		m.Error = new(Decode[Error](e.Error))
	}
	switch {
	case !utf8.Valid(line):
		m.Flaw = "is not a JSON object in UTF-8"
	case m.Version != version:
		m.Flaw = `lacks "jsonrpc": "2.0"`
	case given(e.Method) && !StartsWith(e.Method, `"`):
		m.Flaw = "has a method that is not a string"
	case m.Method == "" && m.ID == nil, given(m.ID) && !StartsWith(m.ID, `"-0123456789`):
		m.Flaw = "has no id that is a string or a number"
	case m.Method != "" && (given(m.Result) || m.Error != nil):
		m.Flaw = "has a method, and a result or an error too"
	case m.Method != "" && given(m.Params) && !StartsWith(m.Params, "{["):
		m.Flaw = "has params that are not an object or an array"
	case m.Method == "" && m.Error == nil && m.Result == nil, m.Error != nil && given(m.Result):
		m.Flaw = "does not have exactly one of result and error"
	case m.Error != nil && !isError(e.Error):
		m.Flaw = "has an error without an integer code and a message"
	}
	return m
}

// given lets null stand for a member that is left out, as many serializers write it.
func given(member json.RawMessage) bool { return member != nil && string(member) != "null" }

func isError(member json.RawMessage) bool {
	var parts struct {
		Code    *int    `json:"code"`
		Message *string `json:"message"`
	}
	return Unmarshal(member, &parts) == nil && parts.Code != nil && parts.Message != nil
}

// StartsWith tells the type of a JSON value by its first byte.
func StartsWith(value json.RawMessage, anyOf string) bool {
	return len(value) > 0 && bytes.ContainsAny(value[:1], anyOf)
}

// IsResponse reports whether a lenient client takes the line for a response, which may have a Flaw.
func (m Message) IsResponse() bool {
	return m.Version == version && m.Method == "" && (m.Result != nil || m.Error != nil)
}

// IsRequest is IsResponse for a request. A notification is none.
func (m Message) IsRequest() bool { return m.Version == version && m.Method != "" && m.ID != nil }

// Request encodes a request, or with no id a notification. It panics if params cannot be encoded.
func Request(id json.RawMessage, method string, params any) []byte {
	e := envelope{Version: encode(version), ID: id, Method: encode(method)}
	if raw := encode(params); given(raw) {
		e.Params = raw
	}
	return encode(e)
}

// Response encodes a failure, or with none the result. It panics if the result cannot be encoded.
func Response(id json.RawMessage, result any, failure *Error) []byte {
	if failure != nil {
		return encode(envelope{Version: encode(version), ID: id, Error: encode(failure)})
	}
	return encode(envelope{Version: encode(version), ID: id, Result: encode(result)})
}

func encode(value any) []byte {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("jsonrpc: a message is not JSON: %v", err))
	}
	return raw
}
