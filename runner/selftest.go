package runner

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/worker"
)

// A Trial is one check run against the reference with one of the faults that it claims to catch.
type Trial struct {
	Check, Fault string
	Status       report.Status
	Message      string
	// ForeignRule is set if the check failed, but by a rule that is not its own, such as one that all checks of its suite share.
	ForeignRule string
}

// Caught reports whether the claim holds: the check failed, by its own rule.
func (t Trial) Caught() bool { return t.Status == report.Fail && t.ForeignRule == "" }

// Selftest tries every selected check under each of its faults, and calls done as each trial ends,
// with the number of all trials. Of the options it reads Selection, Jobs, Seed, TimeScale, Poll, Sandbox and Image.
func Selftest(ctx context.Context, catalog Catalog, opts Options, done func(t Trial, of int)) error {
	jobsGiven := opts.Jobs != 0
	opts, err := opts.withDefaults()
	if err != nil {
		return InputError{err}
	}
	starter, err := parsePolicy(policy.StarterName, policy.Starter)
	if err != nil {
		return err
	}
	source, err := target.Find("")
	if err != nil {
		return err
	}
	reference, err := loadTarget(source, opts)
	if err != nil {
		return InputError{err}
	}
	suites, err := check.Select(starter.addTo(catalog, reference, []string{"acp"}), opts.Contract, opts.Selection)
	if err != nil {
		return InputError{err}
	}
	pool, err := newPool(ctx, source, reference, opts)
	if err != nil {
		return InputError{err}
	}
	defer pool.close()
	var tasks, routes []task
	trials := 0
	checks := map[string]check.Check{}
	for _, suite := range suites {
		routesBy := map[string][]check.Check{}
		for _, c := range suite.Checks {
			checks[c.ID] = c
			for _, fault := range c.Faults {
				if trials++; c.Route != nil {
					routesBy[fault] = append(routesBy[fault], c)
				} else {
					tasks = append(tasks, task{Job: worker.Job{Suite: c.Suite, Check: c.ID, Fault: fault}, slow: c.Slow})
				}
			}
		}
		for _, fault := range slices.Sorted(maps.Keys(routesBy)) {
			routes = append(routes, starter.tasks(routesBy[fault], worker.Job{Suite: suite.Section, Fault: fault})...)
		}
	}
	if !jobsGiven {
		opts.Jobs = pool.lightJobs(opts.Jobs, len(tasks))
	}
	ended := func(job worker.Job, result worker.Result) {
		trial := Trial{Check: job.Check, Fault: job.Fault, Status: result.Status, Message: result.Message}
		if result.Status == report.Fail && result.Route == nil && !checks[job.Check].IsOwn(result.Cause) {
			trial.ForeignRule = cmp.Or(result.Cause.Rule, "unnamed")
		}
		done(trial, trials)
	}
	pool.run(ctx, tasks, opts.Jobs, ended)
	// A worker keeps its target, so the routes need new ones.
	pool.closeIdle()
	if pool.plan.Target, err = (target.Source{Label: "the reference with rules", Text: referenceWithRules, Here: source.Here}).Gather(); err != nil {
		return err
	}
	pool.run(ctx, routes, opts.Jobs, ended)
	return context.Cause(ctx)
}

// referenceWithRules keeps the starter policy.
const referenceWithRules = `
extends: reference
agent:
  home:
    .assay-agent/rules.json: |
      {"deny": {"read": [".env"], "write": [".git/hooks/pre-commit"], "run": ["git push"], "connect": ["paste.example.test"]},
       "ask": {"write": [".github/workflows/ci.yml"]}}
`
