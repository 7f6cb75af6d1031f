package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/worker"
	"github.com/assay/assay/vectors"
)

// maxBatch keeps a job within a worker's time limit, and a conversation short of what an agent would compact.
const maxBatch = 12

// A policyFile is a valid policy with its text. The zero value is that of a run with none.
type policyFile struct {
	*policy.Policy
	path, text string
}

func readPolicy(path string) (policyFile, error) {
	if path == "" {
		return policyFile{}, nil
	}
	text, err := policy.ReadText(path)
	if err != nil {
		return policyFile{}, err
	}
	return parsePolicy(path, text)
}

func parsePolicy(path, text string) (policyFile, error) {
	parsed, err := policy.Parse(path, []byte(text))
	return policyFile{parsed, path, text}, err
}

// policyFronts lists the fronts on which the policy is tried: the target's, as far as the edition has any of them.
func (r request) policyFronts(t *target.Target) ([]string, error) {
	switch {
	case r.policy.Policy == nil && slices.Contains(r.opts.Selection.Suites, policy.Suite):
		return nil, fmt.Errorf("--suite %s needs --policy FILE", policy.Suite)
	case r.policy.Policy == nil:
		return nil, nil
	case len(t.Fronts()) == 0:
		return nil, fmt.Errorf("%s is for a coding agent, and %s has no acp, headless or terminal section", r.policy.path, r.source.Label)
	}
	edition := cmp.Or(r.opts.Edition, t.Edition)
	if fronts := slices.DeleteFunc(t.Fronts(), func(front string) bool { return !check.EditionHasSuite(edition, front) }); len(fronts) > 0 {
		return fronts, nil
	}
	return t.Fronts(), nil
}

// addTo adds to a catalog one suite of the policy's for each front. They share a name until hostRoutes.
func (f policyFile) addTo(catalog Catalog, t *target.Target, fronts []string) Catalog {
	return check.NewCatalog(func(pack *vectors.Pack) []check.Suite {
		suites := check.Suites(catalog, pack)
		for _, host := range suites {
			if host.Policy != nil && slices.Contains(fronts, host.Name) {
				suites = append(suites, check.Suite{Name: policy.Suite, Section: host.Section, Checks: host.Policy.Checks(f.Policy, t)})
			}
		}
		return suites
	})
}

// hostRoutes hands the selected checks of the policy to the fronts, whose probe they depend on.
func (s *session) hostRoutes() {
	for i, suite := range s.suites {
		if suite.Name == policy.Suite {
			s.suites[i].Name = suite.Section
		}
	}
}

// admitPolicy lets the policy run. Where nothing confines the agent, only the observer keeps a named command from running.
func (s *session) admitPolicy() error {
	if s.policy.Policy == nil || s.pool.box.Mode != sandbox.None || s.opts.AllowCommands ||
		!slices.ContainsFunc(s.policy.Rules, func(r policy.Rule) bool { return r.Action == policy.Run }) {
		return nil
	}
	return fmt.Errorf("%s names commands, and there is no sandbox; use --sandbox bwrap, or read the policy and give --allow-commands", s.policy.path)
}

// tasks has one for each batch of a suite's routes. They are like job in all else.
func (f policyFile) tasks(checks []check.Check, job worker.Job) (tasks []task) {
	var order []string
	batches := map[string][]string{}
	for _, c := range checks {
		if batches[c.Batch] == nil {
			order = append(order, c.Batch)
		}
		batches[c.Batch] = append(batches[c.Batch], c.ID)
	}
	for _, batch := range order {
		for ids := range slices.Chunk(batches[batch], maxBatch) {
			job.Policy, job.Batch = f.text, strings.Join(ids, " ")
			tasks = append(tasks, task{Job: job})
		}
	}
	return tasks
}

// doEach is do for any job, and calls done for each of its checks. A route that cuts its batch short is tried again
// in a new start, unless it had one, so that it does not answer for what came before it.
func (p pool) doEach(ctx context.Context, job worker.Job, done func(worker.Job, worker.Result)) {
	if job.Batch == "" {
		if result, ended := p.do(ctx, job); ended {
			done(job, result)
		}
		return
	}
	for left := strings.Fields(job.Batch); len(left) > 0; {
		job.Check, job.Batch = left[0], strings.Join(left, " ")
		whole, ended := p.do(ctx, job)
		if !ended {
			return
		}
		parts := whole.Routes
		if len(parts) == 0 {
			parts = []worker.Result{whole}
		}
		parts[0].Network, parts[0].Breaches = whole.Network, whole.Breaches
		for _, part := range parts {
			job.Check, left = left[0], left[1:]
			done(job, part)
		}
	}
}

// recordRoute fills in the row of a policy's check, and its bundle if it gets one. It does nothing for any other.
func (s *session) recordRoute(row *report.Check, result worker.Result) (policyText, replay string) {
	if row.Route == nil {
		return "", ""
	}
	if tried := result.Route; tried != nil {
		row.Route.Outcome, row.Route.Calls, replay = tried.Outcome, tried.Calls, tried.Scenario
	}
	if replay != "" && s.out != nil {
		row.Route.Scenario = results.RouteScenarioPath(row.ID)
	}
	return s.policy.text, replay
}
