package runner

import (
	"testing"
	"time"

	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/worker"
)

func TestTheCostliestProbeDecidesHowManyStartAtOnce(t *testing.T) {
	for _, c := range []struct {
		cost        time.Duration
		given       bool
		jobs, spare int
		slowly      bool
	}{
		{100 * time.Millisecond, false, 8, 0, false}, {2 * time.Second, false, 4, 4, false}, {8 * time.Second, false, 4, 0, true},
		{100 * time.Millisecond, true, 4, 0, false}, {2 * time.Second, true, 4, 0, false},
	} {
		s := session{pool: pool{box: &sandbox.Sandbox{}}, jobsGiven: c.given}
		s.opts.Jobs = 4
		s.fitJobs(map[string]worker.Result{"acp": {ChildCPU: c.cost}, "mcp": {ChildCPU: time.Millisecond}}, 100)
		if s.opts.Jobs != c.jobs || s.pool.spare != c.spare || s.startsSlowly != c.slowly {
			t.Errorf("%d jobs, %d spare, starts slowly %t; want %+v", s.opts.Jobs, s.pool.spare, s.startsSlowly, c)
		}
	}
}
