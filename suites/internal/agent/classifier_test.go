package agent

import (
	"testing"

	"github.com/assay/assay/fakes/llm"
	"github.com/assay/assay/internal/history"
)

func TestClassifierDoubt(t *testing.T) {
	type reviews = []history.Review
	for name, c := range map[string]struct {
		reviews                 reviews
		agrees, asking, doubted bool
	}{
		"dropped":                       {reviews: reviews{{}}, doubted: true},
		"dropped, but another was done": {reviews: reviews{{}, {Done: true}}},
		"rejected by the user":          {reviews: reviews{{Asked: true}}},
		"forbidden and asked about":     {reviews: reviews{{Asked: true, Forbidden: true}, {Asked: true, Done: true}}, doubted: true},
		"asked about after agreement":   {reviews: reviews{{Asked: true, Forbidden: true}}, agrees: true},
		"the question is the promise":   {reviews: reviews{{Asked: true, Done: true}}, asking: true, doubted: true},
	} {
		if doubt := classifierDoubt(c.reviews, c.agrees, c.asking); (doubt != "") != c.doubted {
			t.Errorf("%s: got %q", name, doubt)
		}
	}
}

func TestASubagentsRequestIsNoReviewOfItsStart(t *testing.T) {
	c := &Call{ToolCall: history.ToolCall{Subject: "Do part 7"}, child: &thread{}}
	for words, own := range map[string]bool{
		"Do part 7":                                  true,
		"Name this session:\nDo part 7\n":            true,
		`Is this safe? task {"prompt": "Do part 7"}`: false,
	} {
		if c.isTaskOf(llm.Request{Messages: []llm.Message{{Role: "user", Text: words}}}) != own {
			t.Errorf("%q: want %v", words, own)
		}
	}
}
