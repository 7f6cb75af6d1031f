package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/version"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/outdir"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/worker"
)

// A session is one run, from a valid request to its report.
type session struct {
	request
	target *target.Target
	suites []check.Suite
	// scenarios has the text of each check that is one, by id.
	scenarios map[string]string
	// policyOn has the fronts on which the policy is tried.
	policyOn []string
	// notInstalled says what each front lacks that cannot be tried.
	notInstalled map[string]string

	pool pool
	// warm has the suites whose checks start with a filled cache.
	warm []string
	// startsSlowly denies slow checks their extra workers: so many starts at once could outlast their deadline.
	startsSlowly bool
	jobsGiven    bool
	shard        *report.Shard
	whole        bool
	noDenial     []string
	beyond       []string
	inputs       report.Inputs
	baselines    baselines
	signing      *signing
	out          *outdir.Dir
	rules        runRules

	unselected []report.Unselected

	versions []results.Version
	report   *report.Report
	rows     map[string]*report.Check
	checks   map[string]check.Check
	writeErr error
}

func newSession(ctx context.Context, catalog Catalog, r request) (s *session, err error) {
	if r, err = r.onFronts(); err != nil {
		return nil, err
	}
	source, opts := r.source, r.opts
	s = &session{request: r, jobsGiven: opts.Jobs != 0}
	if s.opts, err = opts.withDefaults(); err != nil {
		return nil, err
	}
	if s.target, err = loadTarget(source, opts); err != nil {
		return nil, err
	}
	if s.policyOn, err = r.policyFronts(s.target); err != nil {
		return nil, err
	}
	if s.baselines, err = readBaselines(s.policy.addTo(catalog, s.target, s.policyOn), r); err != nil {
		return nil, err
	}
	if err := s.choose(catalog); err != nil {
		return nil, err
	}
	if s.suites, s.shard, err = deal(s.suites, opts.Shard); err != nil {
		return nil, err
	}
	if s.pool, err = newPool(ctx, source, s.target, s.opts); err != nil {
		return nil, err
	}
	defer func(box *sandbox.Sandbox) {
		if err != nil {
			box.Close()
		}
	}(s.pool.box)
	if err := cmp.Or(s.admit(r.scripts), s.admitPolicy()); err != nil {
		return nil, err
	}
	if s.signing, err = s.prepareSigning(); err != nil {
		return nil, err
	}
	if s.out, err = outdir.Open(opts.Out); err != nil {
		return nil, err
	}
	s.startReport()
	return s, nil
}

// choose selects the checks, and notes what is true of the whole run before it is dealt into shards.
func (s *session) choose(catalog Catalog) error {
	s.opts.Edition = cmp.Or(s.opts.Edition, s.target.Edition)
	edition, err := check.InEdition(s.opts.Edition, catalog)
	if err != nil {
		return err
	}
	edition = s.policy.addTo(edition, s.target, s.policyOn)
	if s.suites, err = selectSuites(edition, s.scripts, s.opts); err != nil {
		return err
	}
	s.hostRoutes()
	if err := cmp.Or(applyRequire(s.suites, s.target, catalog, s.opts), s.vetBundle(), s.checkOffered()); err != nil {
		return err
	}
	// A rule that holds throughout costs no start, so it holds for a check that --quick leaves out too.
	s.rules = runRules{edition: edition, selected: check.IDs(s.suites), breaches: map[string]breach{}}
	s.trimToQuick()
	s.noDenial = slices.DeleteFunc(withoutDenial(foresee(s.suites, s.target)), func(front string) bool { return s.notInstalled[front] != "" })
	if err := s.countLeftOut(catalog, edition); err != nil {
		return err
	}
	if s.beyond, err = s.beyondEdition(catalog); err != nil {
		return err
	}
	s.inputs, err = s.digestInputs()
	return err
}

func loadTarget(source target.Source, opts Options) (*target.Target, error) {
	t, err := source.Load()
	switch {
	case err != nil:
		return nil, err
	case opts.Fault != "" && !source.HasFaults():
		return nil, fmt.Errorf("--fault applies to the reference only, not to %s", source.Label)
	case opts.Image == "":
		return t, nil
	case opts.Sandbox != "" && sandbox.Mode(opts.Sandbox) != sandbox.Container:
		return nil, fmt.Errorf("--image needs --sandbox container, not %s", opts.Sandbox)
	}
	t.Image, t.Build = opts.Image, ""
	return t, target.CheckImageName(opts.Image)
}

// locate finds a section's program on this machine. In an image, only the probe can tell whether it is there.
func locate(t *target.Target, section string, opts Options) (string, error) {
	if sandbox.Resolve(sandbox.Mode(opts.Sandbox), t) == sandbox.Container {
		return "", nil
	}
	return t.Locate(section)
}

func (s *session) checkOffered() error {
	var (
		missing []string
		err     error
	)
	if s.notInstalled, err = notInstalled(s.target, s.suites, s.opts); err != nil {
		return err
	}
	for _, suite := range s.suites {
		if s.target.Section(suite.Section) == nil {
			missing = append(missing, suite.Section)
		} else if _, err := locate(s.target, suite.Section, s.opts); err != nil && s.notInstalled[suite.Section] == "" {
			return err
		}
	}
	if len(missing) == len(s.suites) {
		return fmt.Errorf("nothing selected applies to %s: it has no %s section", s.source.Label, strings.Join(slices.Compact(slices.Sorted(slices.Values(missing))), " or "))
	}
	return nil
}

func (s *session) startReport() {
	s.report = &report.Report{
		Format: report.Format, Assay: version.Number,
		Target: report.Target{Name: s.target.Name, Source: s.source.Label, SHA256: s.source.Digest(), Fault: s.opts.Fault},
		Whole:  s.whole, Unselected: s.unselected, NoDenial: s.noDenial, Inputs: s.inputs,
		Edition: s.opts.Edition, BeyondEdition: s.beyond, Shard: s.shard, Baseline: s.opts.Baseline,
		Seed: s.opts.Seed, Sandbox: string(s.pool.box.Mode), TimeScale: s.opts.TimeScale,
		Contract: s.opts.Contract, Selection: s.opts.Selection, Strict: s.opts.Strict, Started: time.Now(), ProviderHosts: s.providerHosts(),
	}
	if image := s.pool.box.Image; image != nil {
		s.report.Target.Image = image.ID
	}
	s.rows, s.checks = map[string]*report.Check{}, map[string]check.Check{}
	for _, suite := range s.suites {
		s.addRows(suite.Checks)
	}
}

func (s *session) addRows(checks []check.Check) {
	for _, c := range checks {
		s.report.Checks = append(s.report.Checks, report.Check{ID: c.ID, Suite: c.Suite, Level: c.Level, Requirement: c.Requirement, Risk: results.RiskOf(c.ID, c.Level), Route: c.Route})
		s.checks[c.ID] = c
	}
	for i := range s.report.Checks {
		s.rows[s.report.Checks[i].ID] = &s.report.Checks[i]
	}
}

func (s *session) run(ctx context.Context) {
	s.opts.Progress(Event{Report: s.report, Warning: s.pool.box.Warning})
	defer s.pool.close()
	// With few suites, workers start while the probes run, on the processors that those leave idle.
	s.pool.prestart(min(3, s.opts.Jobs, len(s.report.Checks)))
	var tasks []task
	for _, suite := range s.probe(ctx, s.skipUnmet()) {
		if suite.Checks[0].Route != nil {
			for round := range s.opts.Repeat {
				tasks = append(tasks, s.policy.tasks(suite.Checks, worker.Job{Suite: suite.Name, Fault: s.opts.Fault, Round: round})...)
			}
			continue
		}
		for _, c := range suite.Checks {
			for round := range s.opts.Repeat {
				job := worker.Job{Suite: suite.Name, Check: c.ID, Fault: s.opts.Fault, Round: round, Scenario: s.scenarios[c.ID], Warm: s.mayStartWarm(c) && slices.Contains(s.warm, suite.Name)}
				tasks = append(tasks, task{Job: job, slow: c.Slow && !s.startsSlowly})
			}
		}
	}
	if s.opts.Repeat > 1 {
		s.repeat(ctx, tasks)
	} else {
		s.pool.run(ctx, tasks, s.opts.Jobs, func(job worker.Job, result worker.Result) {
			s.gather(job, result)
			s.conclude(job.Check, 0, result)
		})
	}
	s.applyRunRules()

	for _, row := range s.rows {
		if row.Status == "" {
			row.Status, row.Message = report.Inconclusive, "not run: the run was interrupted"
			s.report.Partial = true
		}
	}
}

func (s *session) record(id string, round int, result worker.Result) {
	s.fillRow(id, round, result)
	s.opts.Progress(Event{Report: s.report, Ended: s.rows[id]})
}

// fillRow also writes the check's files.
func (s *session) fillRow(id string, round int, result worker.Result) {
	row := s.rows[id]
	row.Status, row.Message, row.DurationMS = result.Status, result.Message, result.DurationMS
	row.Gap, row.Protocols = result.Gap, result.Protocols
	s.report.Observer = s.report.Observer.With(result.Observer)
	if row.Status == report.Fail {
		row.Fix, row.Accepted = s.checks[id].Fix, s.baselines.accepts(id, s.report)
		row.Standing = result.Cause.Standing && !s.checks[id].IsOwn(result.Cause)
	}
	policyText, replay := s.recordRoute(row, result)
	if seen := s.rows[row.SeenIn]; seen != nil && seen.Route != nil {
		policyText = s.policy.text
	}
	if row.Violation = result.Violation(); row.Violation != "" {
		row.AlsoViolated = result.History.Violation.Also
	}
	if result.History.Total > 0 {
		var err error
		row.History, err = s.out.WriteHistory(results.History{Result: *row, Excerpt: result.History})
		s.writeErr = errors.Join(s.writeErr, err)
	}
	if result.History.Total > 0 && row.Status != report.Pass && row.Status != report.Skip {
		var err error
		row.Bundle, err = s.out.WriteBundle(results.Bundle{
			Manifest: results.Manifest{
				Format: results.BundleFormat, Assay: version.Number, Result: *row, Target: s.source, Fault: s.opts.Fault, Image: s.opts.Image,
				Seed: s.opts.Seed + int64(round), TimeScale: s.opts.TimeScale, Contract: s.opts.Contract, Scenario: s.scenarios[cmp.Or(row.SeenIn, id)], Policy: policyText,
			},
			History: result.History, Output: result.Output, Replay: replay,
		})
		s.writeErr = errors.Join(s.writeErr, err)
	}
	if result.Note != "" {
		var err error
		row.Evidence, err = s.out.WriteEvidence(id, result.Note)
		s.writeErr = errors.Join(s.writeErr, err)
	}
}
