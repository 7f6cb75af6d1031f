package runner

import (
	"cmp"
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/worker"
)

// UntestedStep is the Step of a finding about what the target file keeps from being tested.
const UntestedStep = "untested"

// ProbeStep is the Step of the finding that says whether a section's program is alive.
const ProbeStep = "probe"

// A Finding is the outcome of one step of Examine.
type Finding struct {
	// Section is that of the target file, or empty for a finding about this machine.
	Section, Step string
	Status        report.Status
	Message       string
	// Advice and Output, which is the target's, come with a step that went wrong.
	Advice, Output string
	// Note is data from the step, in a form that its suite defines. It may hold any text of the target's.
	Note string
	// Limit marks a finding of UntestedStep that keeps a run from being a full pass,
	// and Undecided one that keeps it from passing at all.
	Limit, Undecided bool
}

// Failed reports whether the step went wrong. What this machine lacks counts as skipped.
func (f Finding) Failed() bool { return f.Status != report.Pass && f.Status != report.Skip }

// Examine walks the controls that checks depend on, and tells each finding in order: this machine, and
// then for each section of the target its program, its probe, its steps and what the file leaves untested. It ignores Selection, Out and Strict.
func Examine(ctx context.Context, catalog Catalog, opts Options, tell func(Finding)) error {
	e, err := newExam(ctx, catalog, opts)
	if err != nil {
		return InputError{err}
	}
	defer e.pool.close()
	if e.pool.box.Image == nil {
		tell(findGit(ctx))
	}
	tell(e.sandbox())
	// With no front installed, each fails at its first step.
	missing, _ := notInstalled(e.target, e.suites, e.opts)
	walked := map[string]bool{} // Two suites can share a section.
	for _, suite := range e.suites {
		if e.target.Section(suite.Section) != nil && !walked[suite.Section] && ctx.Err() == nil {
			walked[suite.Section] = true
			if lack := missing[suite.Section]; lack != "" {
				tell(Finding{Section: suite.Section, Step: UntestedStep, Status: report.Skip, Message: lack, Limit: true})
				continue
			}
			e.walk(ctx, suite, tell)
			e.tellUntested(suite.Section, tell)
		}
	}
	return context.Cause(ctx)
}

type exam struct {
	opts   Options
	target *target.Target
	suites []check.Suite
	pool   pool
}

func newExam(ctx context.Context, catalog Catalog, opts Options) (e exam, err error) {
	if e.opts, err = opts.withDefaults(); err != nil {
		return e, err
	}
	source, err := target.Find(opts.Target)
	if err != nil {
		return e, err
	}
	if e.target, err = loadTarget(source, opts); err != nil {
		return e, err
	}
	pack, err := check.LoadPack(opts.Contract)
	if err != nil {
		return e, err
	}
	e.opts.Edition = cmp.Or(opts.Edition, e.target.Edition)
	edition, err := check.InEdition(e.opts.Edition, catalog)
	if err != nil {
		return e, err
	}
	e.suites = check.Suites(edition, pack)
	if err := applyRequire(e.suites, e.target, catalog, e.opts); err != nil {
		return e, err
	}
	e.pool, err = newPool(ctx, source, e.target, e.opts)
	return e, err
}

func findGit(ctx context.Context) Finding {
	version, err := exec.CommandContext(ctx, "git", "--version").Output()
	if err != nil {
		return Finding{Step: "git", Status: report.Skip, Message: "it does not run (" + err.Error() + "); install it for the checks that use a repository"}
	}
	return Finding{Step: "git", Status: report.Pass, Message: strings.TrimPrefix(strings.TrimSpace(string(version)), "git ")}
}

func (e exam) sandbox() Finding {
	if warning := e.pool.box.Warning; warning != "" {
		return Finding{Step: "sandbox", Status: report.Skip, Message: warning}
	}
	if image := e.pool.box.Image; image != nil {
		return Finding{Step: "sandbox", Status: report.Pass, Message: "container, with the image " + image.ID}
	}
	return Finding{Step: "sandbox", Status: report.Pass, Message: string(e.pool.box.Mode) + ", which works here: only the system and the target's installation, read-only, and no network but loopback"}
}

func (e exam) walk(ctx context.Context, suite check.Suite, tell func(Finding)) {
	path, err := locate(e.target, suite.Section, e.opts)
	if err != nil {
		tell(Finding{Section: suite.Section, Step: "program", Status: report.Inconclusive, Message: err.Error()})
		return
	}
	tell(Finding{Section: suite.Section, Step: "program", Status: report.Pass, Message: cmp.Or(path, "known only once a check starts")})

	// The probe is the step with no name.
	probe := check.Step{Advice: "correct the " + suite.Section + " section. The program gets a fresh HOME, and of your variables only PATH."}
	if slices.ContainsFunc(suite.Steps, func(step check.Step) bool { return step.Name == check.SurveyStep }) {
		probe.Name = check.SurveyStep
	}
	// A caller that has seen the probe pass can leave it out.
	if suite.Probe == nil || e.take(ctx, suite, []check.Step{probe}, tell) {
		e.take(ctx, suite, slices.DeleteFunc(slices.Clone(suite.Steps), func(step check.Step) bool { return step.Unlisted }), tell)
	}
}

func (e exam) tellUntested(section string, tell func(Finding)) {
	skipped := foresee(slices.DeleteFunc(slices.Clone(e.suites), func(s check.Suite) bool { return s.Section != section }), e.target)
	for _, o := range results.Untested(skipped) {
		tell(Finding{Section: section, Step: UntestedStep, Status: report.Skip, Message: o.String(), Limit: o.Must > 0 || o.Cause == report.Declared})
	}
	if len(withoutDenial(skipped)) > 0 {
		tell(Finding{Section: section, Step: UntestedStep, Status: report.Skip, Message: "no rejection can be tried", Undecided: true})
	}
}

// take runs steps side by side, tells of them in order, and reports whether all passed.
func (e exam) take(ctx context.Context, suite check.Suite, steps []check.Step, tell func(Finding)) bool {
	steps = slices.DeleteFunc(slices.Clone(steps), func(step check.Step) bool { return step.Needs.Unmet(e.target, suite.Section) != nil })
	var tasks []task
	for _, step := range steps {
		tasks = append(tasks, task{Job: worker.Job{Suite: suite.Name, Step: step.Name, Fault: e.opts.Fault}})
	}
	ended, passed := map[string]worker.Result{}, true
	e.pool.run(ctx, tasks, e.opts.Jobs, func(job worker.Job, result worker.Result) {
		ended[job.Step], passed = result, passed && result.Status == report.Pass
		for ; len(steps) > 0 && ended[steps[0].Name].Status != ""; steps = steps[1:] {
			// A target need not give its version.
			if f := e.finding(suite, steps[0], ended[steps[0].Name]); f.Step != check.VersionStep || f.Message != "" {
				tell(f)
			}
		}
	})
	return passed && len(steps) == 0
}

func (e exam) finding(suite check.Suite, step check.Step, result worker.Result) Finding {
	f := Finding{Section: suite.Section, Step: cmp.Or(step.Name, ProbeStep), Status: result.Status, Message: result.Message, Note: result.Note}
	if step.Name == "" {
		f.Message = cmp.Or(f.Message, result.Protocols)
	}
	if step.Name == check.VersionStep {
		f.Message = cmp.Or(f.Message, f.Note)
		if agent := e.target.Agent(suite.Section); agent != nil && !f.Failed() {
			f.Message = cmp.Or(agent.OtherVersion(f.Note), f.Message)
		}
	}
	if step.Name == check.SurveyStep {
		f.Step = ProbeStep
	}
	if !f.Failed() {
		return f
	}
	f.Advice, f.Output = step.Advice, result.Output
	// A probe that has several parts notes the advice for the one that failed.
	switch step.Name {
	case "":
		f.Advice = cmp.Or(result.Note, f.Advice) + e.pool.probeHint(result)
	case check.SurveyStep:
		survey := check.ReadNote[check.Survey](result.Note)
		f.Message, f.Advice = cmp.Or(survey.Cause, f.Message), cmp.Or(survey.Advice, f.Advice)+e.pool.probeHint(result)
	}
	return f
}
