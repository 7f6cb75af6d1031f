package agent

import (
	"strings"
	"testing"

	"github.com/assay/assay/fakes/llm"
)

func TestNameFlaw(t *testing.T) {
	for _, c := range []struct {
		dialect    llm.Dialect
		name, want string
	}{
		{llm.Chat, strings.Repeat("a", 128), ""},
		{llm.Chat, strings.Repeat("a", 129), "129 characters"},
		{llm.Anthropic, "read.note", "a character other than"},
		{llm.Gemini, "read.note", ""},
		{llm.Gemini, "é", "a character other than"},
		{llm.Chat, "taken", "two tools"},
		{llm.Responses, "grouped", ""},
	} {
		tool := llm.Tool{Name: c.name, Description: "ours"}
		got := nameFlaw(llm.Request{Dialect: c.dialect, Tools: []llm.Tool{{Name: "taken"}, {Name: "grouped", Namespace: "other"}, tool}}, tool)
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s, %q: got %q, want %q", c.dialect, c.name, got, c.want)
		}
	}
}
