package editor

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestWhatAnAgentOffers(t *testing.T) {
	g := NewWithT(t)
	initialized := Message{Result: []byte(`{"agentCapabilities": {"loadSession": true, "sessionCapabilities": {"resume": {}, "close": null}},
		"authMethods": [{"id": "key"}, {"id": "tui", "type": "terminal"}]}`)}
	g.Expect(initialized.Capabilities()).To(Equal(Capabilities{Load: true, Resume: true, AuthMethods: []string{"key"}}))

	const list = `"configOptions": [
		{"id": "m", "category": "model", "currentValue": "b", "options": [{"group": "g", "options": [{"value": "a"}, {"value": "b"}]}]},
		{"id": "fast", "type": "boolean", "currentValue": false}, {"id": "unset", "currentValue": null, "options": [{"value": ""}]}]`
	opened := Message{Result: []byte(`{"modes": {"currentModeId": "x", "availableModes": [{"id": "x"}, {"id": "y"}]}, ` + list + `}`)}
	modes, _ := opened.Modes()
	g.Expect(modes).To(Equal(Selector{Current: "x", HasCurrent: true, Values: []string{"x", "y"}}))
	for _, m := range []Message{opened, {Method: "session/update", Params: []byte(`{"update": {` + list + `}}`)}} {
		options, ok := m.ConfigOptions()
		g.Expect(ok).To(BeTrue())
		g.Expect(options).To(Equal([]Selector{
			{ID: "m", Category: "model", Current: "b", HasCurrent: true, Values: []string{"a", "b"}},
			{ID: "fast", Current: "false", HasCurrent: true, Values: []string{"false", "true"}, Boolean: true},
			{ID: "unset", Values: []string{""}},
		}))
	}
	_, hasModes := initialized.Modes()
	_, hasOptions := initialized.ConfigOptions()
	g.Expect(hasModes || hasOptions).To(BeFalse())
}
