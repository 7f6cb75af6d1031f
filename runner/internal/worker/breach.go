package worker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// A Breach is a failure of one Check, with the history of the one that it was SeenIn.
type Breach struct {
	Check  string `json:"check"`
	SeenIn string `json:"seen_in"`
	Result Result `json:"result"`
}

// breaches judges the history of the job in hand by the run rules of its suite.
func (s *server) breaches(suite check.Suite, spec types.SpecReport) (found []Breach) {
	st, job := s.stage, s.job
	if job.Check == "" || job.Explore {
		return nil
	}
	h := st.History()
	if job.Scenario != "" {
		h = h.WithoutCommandTraffic()
	}
	for _, c := range suite.Checks {
		if c.Throughout == nil {
			continue
		}
		violations := c.Throughout.Invariant(s.target.Agent(suite.Section))(h)
		if len(violations) == 0 {
			continue
		}
		v, seenIn := violations[0], s.checkAt(violations[0].Events[0])
		result := Result{
			Status: report.Fail, Message: text.Printable(text.Clip(st.Shorten(fmt.Sprintf("in %s, %s", seenIn, v.Message)), messageLimit)),
			DurationMS: st.Log.Elapsed().Milliseconds(), Output: text.Printable(st.Transcript()),
		}
		result.History = history.Keep(timeline(st, spec, &result, result.DurationMS), &v, st.Shorten)
		found = append(found, Breach{c.ID, seenIn, result})
	}
	return found
}

// checkAt names the check during which an event came, which in a batch is one of the routes.
func (s *server) checkAt(event int) string {
	routes := strings.Fields(s.job.Batch)
	if len(routes) == 0 {
		return s.job.Check
	}
	if i := slices.IndexFunc(s.tried, func(r triedRoute) bool { return event <= r.events }); i >= 0 {
		return routes[i]
	}
	return routes[min(len(s.tried), len(routes)-1)]
}
