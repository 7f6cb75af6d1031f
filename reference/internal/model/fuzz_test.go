package model

import (
	"strings"
	"testing"

	"github.com/assay/assay/reference/internal/fault"
)

// The user is shown exactly the reply's text, and a reply that does not say how it ended is an error.
func FuzzReadStream(f *testing.F) {
	f.Add(`data: {"choices":[{"delta":{"content":"a","tool_calls":[{"index":-1,"id":"1"}]},"finish_reason":"stop"}]}` + "\n\n")
	f.Add("data: {\"error\":{}}\n\ndata: [DONE]\n\n")
	f.Fuzz(func(t *testing.T, stream string) {
		var shown strings.Builder
		reply, err := readStream(strings.NewReader(stream), func(text string) { shown.WriteString(text) }, fault.Set{})
		if shown.String() != reply.Text || err == nil && reply.Finish == "" {
			t.Fatalf("showed %q for %+v: %v", shown.String(), reply, err)
		}
	})
}
