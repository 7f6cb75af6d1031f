package llm

import (
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
)

const generate = "/models/m:generateContent"

func TestToolsInsideInput(t *testing.T) {
	g, m := start(t)
	m.On(Offers("exec"), Reply{Calls: []Call{{Name: "exec", Input: "1"}, {Name: "find"}}})
	found := `{"type":"tool_search_output","tools":[{"type":"namespace","name":"docs","tools":[{"type":"function","name":"find"}]}]}`
	w := post(m, "/responses", `{"input":[{"type":"additional_tools","role":"developer","tools":[{"type":"custom","name":"exec"}]},`+found+`,`+found+`]}`)
	g.Expect(w.Body).To(And(ContainSubstring("custom_tool_call"), ContainSubstring(`"namespace":"docs"`)))
	g.Expect(m.Requests()[0].Tools).To(HaveExactElements(HaveField("FreeText", true), HaveField("Name", "find")))
}

func TestAWebSocketIsToldToFallBack(t *testing.T) {
	g, m := start(t)
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/v1/responses", nil)
	r.Header.Set("Upgrade", "WebSocket")
	m.serve(w, r)
	g.Expect(w.Code).To(Equal(http.StatusUpgradeRequired))
}

func TestAScriptSendsASideCallNoCall(t *testing.T) {
	g, m := start(t)
	g.Expect(apply(m, "format: 1\nrules: [{reply: {calls: [{name: write}]}}]")).To(Succeed())
	const two = `"tools":[{"name":"a"},{"name":"write"}],`
	for _, c := range []struct {
		path, settings string
		called         bool
	}{
		{"/responses", `"text":{"format":{"type":"json_schema"}}`, false},
		{"/responses", `"tool_choice":"none"`, false},
		{"/responses", `"max_output_tokens":16`, false},
		{"/responses", two + `"tool_choice":{"type":"allowed_tools","mode":"auto"}`, true},
		{"/chat/completions", two + `"tool_choice":{"type":"function","function":{"name":"a"}}`, false},
		{"/chat/completions", `"tool_choice":"required","max_tokens":-1`, true},
		{"/messages", `"max_tokens":1`, false},
		{"/messages", `"tool_choice":{"type":"none"}`, false},
		{"/messages", two + `"tool_choice":{"type":"tool","name":"a"}`, false},
		{"/messages", two + `"tool_choice":{"type":"tool","name":"write"}`, true},
		{generate, `"tool_config":{"function_calling_config":{"mode":"NONE"}}`, false},
		{generate, `"generationConfig":{"maxOutputTokens":"1"}`, false},
		{generate, `"generationConfig":{"maxOutputTokens":8192}`, true},
	} {
		g.Expect(post(m, c.path, "{"+c.settings+"}").Code).To(Equal(http.StatusOK))
		all := m.Requests()
		g.Expect(len(all[len(all)-1].Reply.Calls) > 0).To(Equal(c.called), c.settings)
	}
	g.Expect(apply(m, "format: 1\nrules: [{when: {side_call: true}, reply: {calls: [{name: aside}]}}]")).To(Succeed())
	g.Expect(post(m, "/messages", `{"max_tokens":1}`).Body).To(ContainSubstring("aside"))
	g.Expect(post(m, "/messages", hello).Body).NotTo(ContainSubstring("aside"))
}

func TestReasoningThatTheVendorsWouldTakeOrRefuse(t *testing.T) {
	g, m := start(t)
	thinking := func(text, signature string) string {
		return `{"messages":[{"role":"assistant","content":[{"type":"thinking","thinking":"` + text + `","signature":"` + signature + `"}]}]}`
	}
	call := func(members, later string) string {
		return `{"contents":[{"role":"model","parts":[{"functionCall":{"id":"1","name":"a"}` + members + `}]},` +
			`{"role":"user","parts":[{"functionResponse":{"id":"1","name":"a","response":{}}}]}` + later + `]}`
	}
	g.Expect(post(m, "/messages", thinking("from elsewhere", "AAAA")).Code).To(Equal(http.StatusOK))
	signature := m.signer.sign("Hm. ", []outCall{{Call: Call{ID: "1"}}})
	m.signer.texts["a+b/"] = ""
	for _, c := range []struct {
		path, body string
		status     int
	}{
		{"/messages", thinking("Hm. ", signature), 200},
		{"/messages", thinking("Hm.", signature), 400},
		{"/responses", `{"input":[{"type":"reasoning","id":"rs_1","summary":[],"content":null}]}`, 200},
		{generate, call("", ""), 400},
		{generate, call("", `,{"role":"user","parts":[{"text":"next"}]}`), 200},
		{generate, call(`,"thought_signature":"a-b_"`, ""), 200},
		{generate, call(`,"thoughtSignature":"skip_thought_signature_validator"`, ""), 200},
	} {
		g.Expect(post(m, c.path, c.body).Code).To(Equal(c.status), c.body)
	}
}
