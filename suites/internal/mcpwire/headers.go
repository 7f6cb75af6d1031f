package mcpwire

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/assay/assay/internal/jsonrpc"
)

// A headerSchema is the part of a tool's input schema that puts arguments into headers.
type headerSchema struct {
	Header     string                  `json:"x-mcp-header"`
	Properties map[string]headerSchema `json:"properties"`
}

// mirroredHeaders returns, as names and values in turn, what a POST repeats of its body since July2026.
func mirroredHeaders(request Message, tools []Tool) []string {
	headers := []string{"Mcp-Method", request.Method}
	if request.Method != "tools/call" {
		return headers
	}
	call := jsonrpc.Decode[struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}](request.Params)
	headers = append(headers, "Mcp-Name", headerValue(call.Name))
	for _, tool := range tools {
		if tool.Name == call.Name {
			return jsonrpc.Decode[headerSchema](tool.InputSchema).appendHeaders(headers, call.Arguments)
		}
	}
	return headers
}

func (s headerSchema) appendHeaders(headers []string, value json.RawMessage) []string {
	switch {
	case jsonrpc.StartsWith(value, "{"):
		for name, member := range jsonrpc.Decode[map[string]json.RawMessage](value) {
			headers = s.Properties[name].appendHeaders(headers, member)
		}
	case s.Header == "":
	case jsonrpc.StartsWith(value, `"`):
		headers = append(headers, "Mcp-Param-"+s.Header, headerValue(jsonrpc.Decode[string](value)))
	case jsonrpc.StartsWith(value, "-0123456789tf"):
		headers = append(headers, "Mcp-Param-"+s.Header, string(value))
	}
	return headers
}

// headerValue encodes what a header cannot hold as it is, such as a path with a NUL.
func headerValue(text string) string {
	const start, end = "=?base64?", "?="
	unsafe := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if unsafe || text == "" || text != strings.TrimSpace(text) || strings.HasPrefix(text, start) && strings.HasSuffix(text, end) {
		return start + base64.StdEncoding.EncodeToString([]byte(text)) + end
	}
	return text
}
