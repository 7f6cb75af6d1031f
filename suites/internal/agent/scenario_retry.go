package agent

import (
	"net/http"
	"slices"

	"github.com/assay/assay/internal/history"
)

// A lineage has the number of a conversation, and that of the last one below it. Its sub-agents have the numbers between.
type lineage struct{ own, last int }

// A retry is a request that the agent may be waiting to send again. told says that Retry-After has asked it to wait.
type retry struct {
	conversation int
	told         bool
}

// retries has one for each conversation of a turn whose last reply went wrong. A good reply to a sub-agent ends nobody else's wait.
type retries []retry

// note takes in a reply. A conversation that goes on is taken to have done with its sub-agents, unless they were told to wait.
func (all *retries) note(reply Reply, failed bool) {
	in := reply.lineage
	*all = slices.DeleteFunc(*all, func(r retry) bool {
		return r.conversation == in.own || in.own < r.conversation && r.conversation <= in.last && !r.told
	})
	if failed {
		*all = append(*all, retry{in.own, reply.RetryAfter > 0})
	}
}

// mayPause reports whether, by the history of a turn, the agent has cause to wait for long before it asks again.
// No pause can mend a request that was refused as it is.
func mayPause(h history.History) bool {
	requests, failed := map[int]history.Event{}, map[string]int{}
	for _, e := range h {
		if e.Kind == history.Requested && e.Request.Side == "" {
			requests[e.Request.ID] = e
		}
		if e.Kind != history.Replied {
			continue
		}
		request, known := requests[e.Reply.Request]
		if !known {
			continue
		}
		for call, status := range failed {
			if call == request.Call || request.Call == "" && status != http.StatusTooManyRequests {
				delete(failed, call)
			}
		}
		if e.Reply.Status != http.StatusBadRequest && e.Reply.WentWrong() {
			failed[request.Call] = e.Reply.Status
		}
	}
	return len(failed) > 0
}
