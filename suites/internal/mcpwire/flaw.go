package mcpwire

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"
)

// members keeps the case of names, which decoding into a struct ignores and the protocol does not.
type members map[string]json.RawMessage

func (m members) starts(name, anyOf string) bool {
	return len(m[name]) > 0 && bytes.ContainsAny(m[name][:1], anyOf)
}

func (m members) isInteger(name string) bool {
	return m.starts(name, "-0123456789") && !bytes.Contains(m[name], []byte("."))
}

// Flaw says how the line falls short of a message as the base protocol defines it, or nothing if it does not.
// It is for a session in which every request was well formed, so that a response must have an id.
func (m Message) Flaw() string {
	var top, failure members
	if !utf8.Valid(m.Line) || json.Unmarshal(m.Line, &top) != nil || top == nil {
		return "is not a JSON object in UTF-8"
	}
	_ = json.Unmarshal(top["error"], &failure) // What is not an object has no code.
	isResponse := top["method"] == nil
	switch {
	case string(top["jsonrpc"]) != `"2.0"`:
		return `lacks "jsonrpc": "2.0"`
	case (isResponse || top["id"] != nil) && !top.starts("id", `"`) && !top.isInteger("id"):
		return "has no id that is a string or an integer"
	case !isResponse && !top.starts("method", `"`):
		return "has a method that is not a string"
	case top["params"] != nil && !top.starts("params", "{"):
		return "has params that are not an object"
	case isResponse && (top["result"] == nil) == (top["error"] == nil):
		return "does not have exactly one of result and error"
	case top["result"] != nil && !top.starts("result", "{"):
		return "has a result that is not an object"
	case top["error"] != nil && (!failure.isInteger("code") || !failure.starts("message", `"`)):
		return "has an error without an integer code and a message"
	}
	return ""
}
