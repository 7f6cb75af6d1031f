package llm

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// Any body gets JSON or events in return, and is recorded as it was sent.
func FuzzRequest(f *testing.F) {
	routes := []string{"/chat/completions", "/responses", "/messages", "/models/m:generateContent", "/models/m:streamGenerateContent?alt=sse"}
	for route := range routes {
		for _, body := range []string{
			hello, `null`, `{"input":"a","text":{"format":{"type":"json_schema","schema":{"$ref":"#"}}}}`,
			`{"messages":[{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"a"}}]},{"role":"tool","tool_call_id":"1","content":[{"text":"b"}]}]}`,
			`{"system":[{"text":"a"}],"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":null}]}]}`,
			`{"input":[{"type":"function_call","call_id":"1","name":"a"},{"type":"function_call_output","call_id":"1","output":"b"}]}`,
			`{"contents":[{"parts":[{"functionResponse":{"name":"a","response":{"output":"b"}}}]}],"generationConfig":{"responseMimeType":"application/json"}}`,
		} {
			f.Add(uint8(route), []byte(body))
		}
	}
	f.Fuzz(func(t *testing.T, route uint8, body []byte) {
		m, w := &Model{}, httptest.NewRecorder()
		m.serve(w, httptest.NewRequest(http.MethodPost, routes[int(route)%len(routes)], bytes.NewReader(body)))
		if q := m.Requests()[0]; !bytes.Equal(q.Body, body) || q.Status != w.Code {
			t.Fatalf("recorded as %q with status %d", q.Body, q.Status)
		}
		if w.Code != http.StatusBadRequest && (w.Code != http.StatusOK || !json.Valid(body)) {
			t.Fatalf("answered %d", w.Code)
		}
		for line := range strings.Lines(w.Body.String()) {
			data := strings.TrimSpace(strings.TrimPrefix(line, "data: "))
			if data != "" && data != "[DONE]" && !strings.HasPrefix(line, "event: ") && !json.Valid([]byte(data)) {
				t.Fatalf("the answer has the line %q", line)
			}
		}
	})
}

func FuzzExample(f *testing.F) {
	f.Add(`{"type":"array","minItems":2000,"items":{"const":"` + strings.Repeat("a", 8<<10) + `"}}`)
	f.Add(`{"required":["a","a"],"properties":{"a":{"anyOf":[{"$ref":"#"}]}}}`)
	f.Add(`{"type":["number"],"minimum":"1"}`)
	f.Fuzz(func(t *testing.T, schema string) {
		text := unscripted(Request{wantsJSON: true, schema: []byte(schema)}).Text
		if !json.Valid([]byte(text)) || len(text) > 5<<20+6*len(schema) {
			t.Fatalf("the example has %d bytes: %.200s", len(text), text)
		}
	})
}
