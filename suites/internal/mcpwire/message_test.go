package mcpwire

import (
	"strings"
	"testing"
)

var flaws = map[string]string{
	`{"jsonrpc":"2.0","id":1,"result":{}}`:                           "",
	`{"jsonrpc":"2.0","id":"a","error":{"code":-1,"message":""}}`:    "",
	`{"jsonrpc":"2.0","method":"notifications/message","params":{}}`: "",
	`{"jsonrpc":"2.0","id":0,"method":"ping"}`:                       "",

	`null`:                                   "not a JSON object",
	`[{"jsonrpc":"2.0","id":1,"result":{}}]`: "not a JSON object",
	"{\"a\":\"\xff\"}":                       "UTF-8",
	`{"JSONRPC":"2.0","ID":1,"Result":{}}`:   "jsonrpc",
	`{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"a notification was answered"}}`: "no id",
	`{"jsonrpc":"2.0","id":null,"method":"ping"}`:                                                 "no id",
	`{"jsonrpc":"2.0","method":1}`:                                                                "method",
	`{"jsonrpc":"2.0","method":"a","params":[]}`:                                                  "params",
	`{"jsonrpc":"2.0","id":1,"result":{},"error":null}`:                                           "exactly one",
	`{"jsonrpc":"2.0","id":1,"result":null}`:                                                      "result that is not",
	`{"jsonrpc":"2.0","id":1,"error":{"message":"a"}}`:                                            "integer code",
}

func TestFlaw(t *testing.T) {
	for line, want := range flaws {
		if got := Parse([]byte(line)).Flaw(); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

const stream = ": hello\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/progress\"}\r\n\r\n" +
	"event: message\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata:\"id\":7,\"result\":{}}\r\n\r\n"

func responseEvent(text string) (data []byte, err error) {
	err = new(eventStream).read(strings.NewReader(text), func(event []byte) bool {
		data = event
		return Parse(event).IsResponse()
	})
	return data, err
}

func TestTheResponseIsFoundAmongEvents(t *testing.T) {
	if data, err := responseEvent(stream); err != nil || string(Parse(data).ID) != "7" {
		t.Errorf("got %q, %v", data, err)
	}
	if data, err := responseEvent(strings.TrimSpace(stream)); err == nil {
		t.Errorf("an event that never ended gave %q", data)
	}
}

func TestArgumentsAreMirroredIntoHeaders(t *testing.T) {
	tools := []Tool{{Name: "größe", InputSchema: []byte(`{"properties":{"a":{"properties":{"b":{"x-mcp-header":"B"}}},"c":true,"d":{"x-mcp-header":"D"}}}`)}}
	for args, want := range map[string]string{
		`{"a":{"b":"/x y"},"c":"z"}`: " Mcp-Param-B /x y",
		`{"d":"a\u0000"}`:            " Mcp-Param-D =?base64?YQA=?=",
		`{"d":-7}`:                   " Mcp-Param-D -7",
		`{"d":null}`:                 "",
	} {
		got := mirroredHeaders(Parse([]byte(`{"method":"tools/call","params":{"name":"größe","arguments":`+args+`}}`)), tools)
		if want = "Mcp-Method tools/call Mcp-Name =?base64?Z3LDtsOfZQ==?=" + want; strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", args, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(stream)
	for line := range flaws {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, input string) {
		m := Parse([]byte(input))
		if m.Flaw() == "" && !strings.Contains(input, `"2.0"`) {
			t.Errorf("%q has no flaw", input)
		}
		if strings.ContainsAny(m.String(), "\n\x1b") {
			t.Errorf("%q is not shown as one line of text", m)
		}
		if data, err := responseEvent(input); err == nil && !Parse(data).IsResponse() {
			t.Errorf("the event %q is not a response", data)
		}
	})
}
