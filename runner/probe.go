package runner

import (
	"context"
	"slices"
	"time"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/worker"
)

// probe returns the suites whose target is alive, and settles the checks of the others.
// All probes run at once, so a dead target is waited for once.
func (s *session) probe(ctx context.Context, suites []check.Suite) (alive []check.Suite) {
	if s.skipProbe {
		return suites
	}
	var probes []task
	for _, suite := range suites {
		probe := task{Job: worker.Job{Suite: suite.Name, Fault: s.opts.Fault, FillsCache: s.repaysCache(suite)}}
		if !slices.ContainsFunc(probes, func(t task) bool { return t.Suite == suite.Name }) {
			probes = append(probes, probe)
		}
	}
	results, versions := map[string]worker.Result{}, map[string]worker.Result{}
	probes = append(probes, s.versionTasks(suites)...)
	s.pool.run(ctx, probes, len(probes), func(job worker.Job, result worker.Result) {
		if job.Step == check.VersionStep {
			versions[job.Suite] = result
		} else {
			results[job.Suite] = result
			s.gather(job, result)
		}
	})
	s.noteVersions(versions)

	for _, suite := range suites {
		result, ended := results[suite.Name]
		switch {
		case !ended:
		case result.Status == report.Pass:
			alive = append(alive, suite)
		default:
			result.Message += s.pool.probeHint(result)
			result.Note = "" // It is advice for assay doctor, and no evidence.
			s.settle(suite, result)
		}
	}
	s.warm = s.tryCaches(ctx, results)
	s.fitJobs(results, len(check.IDs(alive)))
	return alive
}

// fitJobs raises the default for a light target. A heavy one would crowd itself, so it gets more only while its checks wait.
func (s *session) fitJobs(probes map[string]worker.Result, checks int) {
	const light, slowStart = 300 * time.Millisecond, 5 * time.Second
	var most time.Duration
	for _, probe := range probes {
		most = max(most, probe.ChildCPU)
	}
	s.startsSlowly = most > slowStart
	switch {
	case s.jobsGiven || s.pool.box.Mode == sandbox.Container:
	case most <= light:
		s.opts.Jobs = s.pool.lightJobs(s.opts.Jobs, checks)
	case !s.startsSlowly:
		s.pool.spare = min(s.opts.Jobs, maxDefaultJobs-s.opts.Jobs)
	}
}

// lightJobs doubles jobs for a light target, whose checks spend most of their time waiting. More containers would only crowd each other.
func (p pool) lightJobs(jobs, checks int) int {
	// A worker must have this many checks to repay its start.
	const worthAWorker = 8
	if p.box.Mode == sandbox.Container {
		return jobs
	}
	return max(jobs, min(2*jobs, checks/worthAWorker))
}

// settle gives every check of a suite one result. The evidence goes with the first.
func (s *session) settle(suite check.Suite, result worker.Result) {
	for _, c := range suite.Checks {
		s.record(c.ID, 0, result)
		result = worker.Result{Status: result.Status, Message: result.Message, Gap: result.Gap}
	}
}
