package llm

import "testing"

func TestNoDialectTakesANameInAnotherCase(t *testing.T) {
	for body, parse := range map[string]func(*Request) error{
		`{"Messages":[{"role":"user","content":"a"}],"Tools":[{"name":"t"}]}`:                       parseAnthropic,
		`{"Messages":[{"role":"user","content":"a"}],"Tools":[{"function":{"name":"t"}}]}`:          parseChat,
		`{"Input":"a","Tools":[{"type":"function","name":"t"}]}`:                                    parseResponses,
		`{"Contents":[{"parts":[{"text":"a"}]}],"tools":[{"functiondeclarations":[{"name":"t"}]}]}`: parseGemini,
	} {
		q := Request{Body: []byte(body)}
		if err := parse(&q); err != nil || len(q.Tools) > 0 || len(q.Messages) > 0 {
			t.Errorf("%s: got %v, %+v, %+v", body, err, q.Tools, q.Messages)
		}
	}
}

func TestOnlyGeminisOwnNamesAreRespelt(t *testing.T) {
	const body, want = `{"a_b": ["c_d", {"function_call": {"args": {"e_f": 1}, "g_h": "i_j"}}]}`, `{"aB": ["c_d", {"functionCall": {"args": {"e_f": 1}, "gH": "i_j"}}]}`
	if got := string(inCamelCase([]byte(body))); got != want {
		t.Errorf("got %s", got)
	}
}
