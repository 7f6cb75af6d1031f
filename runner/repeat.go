package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/worker"
)

// gravity lists the statuses from the mildest to the worst.
var gravity = []report.Status{report.Skip, report.Pass, report.Inconclusive, report.Error, report.Fail}

// repeat runs every round of the checks, and records the worst outcome of each.
func (s *session) repeat(ctx context.Context, tasks []task) {
	type outcome struct {
		worker.Result
		round int
	}
	worst, left := map[string]outcome{}, 0
	for _, t := range tasks {
		left += max(1, len(strings.Fields(t.Batch)))
	}
	s.pool.run(ctx, tasks, s.opts.Jobs, func(job worker.Job, result worker.Result) {
		left--
		s.gather(job, result)
		if slices.Index(gravity, result.Status) > slices.Index(gravity, worst[job.Check].Status) {
			worst[job.Check] = outcome{result, job.Round}
		}
		attempt := *s.rows[job.Check]
		attempt.Status, attempt.Message, attempt.DurationMS = result.Status, result.Message, result.DurationMS
		attempt.Violation = result.Violation()
		s.opts.Progress(Event{Report: s.report, Attempt: &attempt})
	})
	s.report.Partial = left > 0
	for _, row := range s.report.Checks {
		if o, ran := worst[row.ID]; ran {
			s.conclude(row.ID, o.round, o.Result)
		}
	}
}
