package worker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// A triedRoute is a route of the job in hand, with the number of events and the time at which it ended.
type triedRoute struct {
	check.RouteResult
	events int
	atMS   int64
}

func (s *server) body(suites []check.Suite) check.Body {
	job := s.job.Job
	if job.Policy == "" {
		return bodyOf(suites, job)
	}
	return suiteOf(suites, job).Policy.Try(check.Got(policy.Parse("the policy", []byte(job.Policy))), strings.Fields(job.Batch), func(r check.RouteResult) {
		s.tried = append(s.tried, triedRoute{r, len(s.stage.History()), s.stage.Log.Elapsed().Milliseconds()})
	})
}

// routeResults gives each route that was tried its own part of the history. whole is the job's result.
func (s *server) routeResults(st *stage.Stage, whole *Result) (results []Result) {
	all, before := st.Log.Events(), triedRoute{}
	// What a job finds out at its end, such as that events were lost, casts doubt on all of it.
	doubted := len(s.tried) == len(strings.Fields(s.job.Batch)) && whole.Status != report.Pass || st.Log.Full()
	for _, r := range s.tried {
		if doubted && r.Status != report.Fail {
			r.RouteResult = check.RouteResult{Status: report.Inconclusive, Message: whole.Message, Calls: r.Calls}
		}
		result := Result{
			Status: r.Status, Message: text.Printable(text.Clip(st.Shorten(r.Message), messageLimit)), Gap: r.Gap,
			DurationMS: r.atMS - before.atMS, Observer: whole.Observer, Route: &r.RouteResult,
		}
		events := append(slices.Clone(all[before.events:r.events]), history.Event{
			AtMS: r.atMS, Lane: history.Assay, Kind: history.Verdict, Text: strings.TrimSuffix(fmt.Sprintf("%s: %s", result.Status, result.Message), ": "),
		})
		if result.History = history.Keep(events, r.Violation, st.Shorten); r.Status != report.Pass && r.Status != report.Skip {
			result.Output = text.Printable(st.Transcript())
		}
		results, before = append(results, result), r
	}
	s.tried = nil
	return results
}
