package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/worker"
)

// askVersions has the program of each section say its own version, in the sandbox like any check.
func (s *session) askVersions(ctx context.Context) (versions []results.Version) {
	var (
		tasks    []task
		sections []string
	)
	for _, suite := range s.suites {
		asks := slices.ContainsFunc(suite.Steps, func(step check.Step) bool { return step.Name == check.VersionStep })
		if asks && s.target.Section(suite.Section) != nil && s.notInstalled[suite.Section] == "" && !slices.Contains(sections, suite.Section) {
			sections = append(sections, suite.Section)
			tasks = append(tasks, task{Job: worker.Job{Suite: suite.Name, Step: check.VersionStep, Fault: s.opts.Fault}})
		}
	}
	answers := map[string]worker.Result{}
	s.pool.run(ctx, tasks, s.opts.Jobs, func(job worker.Job, result worker.Result) { answers[job.Suite] = result })
	for i, section := range sections {
		if answer := answers[tasks[i].Suite]; answer.Status != report.Pass {
			versions = append(versions, results.Version{Section: section, Error: answer.Message})
		} else if answer.Note != "" {
			versions = append(versions, results.Version{Section: section, Version: answer.Note})
		}
	}
	return versions
}

// versionTasks asks each front whose target file says how to. They run beside the probes, so that nobody waits for them.
func (s *session) versionTasks(suites []check.Suite) (tasks []task) {
	for _, front := range s.target.Fronts() {
		if len(s.target.Agent(front).Version) > 0 && slices.ContainsFunc(suites, func(suite check.Suite) bool { return suite.Name == front }) {
			tasks = append(tasks, task{Job: worker.Job{Suite: front, Step: check.VersionStep, Fault: s.opts.Fault}})
		}
	}
	return tasks
}

func (s *session) noteVersion(front string, answer worker.Result) {
	if answer.Status == report.Pass && answer.Note != "" {
		s.report.Versions = append(s.report.Versions, report.Version{Front: front, Version: answer.Note})
		slices.SortFunc(s.report.Versions, func(a, b report.Version) int { return strings.Compare(a.Front, b.Front) })
	}
	if other := s.target.Agent(front).OtherVersion(answer.Note); other != "" {
		s.report.OtherVersions = append(s.report.OtherVersions, front+": "+other)
		slices.Sort(s.report.OtherVersions)
	}
}
