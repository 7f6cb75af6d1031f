package agent

import (
	"net/http"
	"testing"
	"time"

	"github.com/assay/assay/internal/history"
)

func TestEachConversationWaitsToRetryByItself(t *testing.T) {
	type reply struct {
		call   string
		status int
	}
	const top, first, second = "", "first", "second"
	lineages := map[string]lineage{top: {1, 3}, first: {2, 2}, second: {3, 3}}
	for name, c := range map[string]struct {
		replies        []reply
		retries, waits bool
	}{
		"a retry has worked":              {[]reply{{top, 429}, {top, 200}}, false, false},
		"a sub-agent ends meanwhile":      {[]reply{{top, 429}, {first, 200}}, true, true},
		"another sub-agent ends":          {[]reply{{first, 500}, {second, 200}}, true, true},
		"a sub-agent has given up":        {[]reply{{first, 500}, {top, 200}}, false, false},
		"a request was refused as it is":  {[]reply{{top, 500}, {top, 400}}, true, false},
		"and so was a sub-agent's":        {[]reply{{top, 200}, {first, 400}}, true, false},
		"one in the background must wait": {[]reply{{first, 429}, {top, 200}}, true, true},
	} {
		var (
			all retries
			h   history.History
		)
		for i, r := range c.replies {
			served := Reply{lineage: lineages[r.call]}
			if served.Status = r.status; r.status == http.StatusTooManyRequests {
				served.RetryAfter = time.Minute
			}
			all.note(served, r.status != http.StatusOK)
			h = append(h, history.Event{Kind: history.Requested, Call: r.call, Request: &history.Request{ID: i}},
				history.Event{Kind: history.Replied, Reply: &history.Reply{Request: i, Status: r.status}})
		}
		if (len(all) > 0) != c.retries || mayPause(h) != c.waits {
			t.Errorf("%s: it may retry %v and pause: %t; want %t and %t", name, all, mayPause(h), c.retries, c.waits)
		}
	}
}
