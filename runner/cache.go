package runner

import (
	"context"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/worker"
)

// repaysCache reports whether a suite has enough starts to come to be worth keeping what its probe leaves in {{cache}}.
func (s *session) repaysCache(suite check.Suite) bool {
	const worthACache = 6
	starts := 0
	for _, c := range suite.Checks {
		if s.mayStartWarm(c) {
			starts += s.opts.Repeat
		}
	}
	return starts >= worthACache && s.pool.box.HasCache(suite.Section)
}

// mayStartWarm leaves out a user's scenarios and rules, which may be about the cache itself.
func (s *session) mayStartWarm(c check.Check) bool {
	return !c.Cold && s.target.Agent(c.Suite) != nil
}

// tryCaches probes again with each cache that was filled, and returns the suites that passed.
// A target that cannot do with a read-only cache then starts cold, and does not fail every check.
func (s *session) tryCaches(ctx context.Context, probes map[string]worker.Result) (warm []string) {
	var again []task
	for suite, probe := range probes {
		if probe.Cached {
			again = append(again, task{Job: worker.Job{Suite: suite, Fault: s.opts.Fault, Warm: true}})
		}
	}
	s.pool.run(ctx, again, len(again), func(job worker.Job, result worker.Result) {
		if result.Status == report.Pass {
			warm = append(warm, job.Suite)
		}
	})
	return warm
}
