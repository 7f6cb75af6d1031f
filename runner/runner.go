// Package runner selects checks, runs them against a target in parallel workers, and reports.
// It is handed the suites, and knows none of them.
package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/worker"
	"github.com/assay/assay/vectors"
)

// A Catalog is the checks that can be run. Package suites has it.
type Catalog = check.Catalog

// Options say what to run, and how. The zero value runs everything against the reference.
type Options struct {
	// Target is a target file or the name of a preset.
	Target    string
	Selection report.Selection
	// Out is the folder for reports and bundles. Without one, nothing is written.
	Out    string
	Strict bool
	// Jobs is how many checks run at once, by default two for each processor, and up to four if the target starts cheaply or they are idle.
	Jobs int
	Seed int64
	// TimeScale stretches every deadline, by default not at all.
	TimeScale float64
	// Sandbox is a mode of --sandbox, by default the target's container, or else the best that works here.
	Sandbox string
	// Poll observes the target by polling, even where there is seccomp.
	Poll bool
	// Image is a container image to run the target in, in place of any that the target file names.
	Image string
	// Contract is the folder of a contract pack to use in place of the built-in one.
	Contract string
	// Fault switches off one guard of the reference.
	Fault string
	// Edition names a frozen list of checks, in place of any that the target file names.
	Edition string
	// Shard is "I/N": only every Nth selected check runs. Merge puts the reports together.
	Shard string
	// Baseline is a file of accepted failures, and WriteBaseline one to record this run's in.
	Baseline, WriteBaseline string
	// Sign is the file of a private key, with which a certificate is written to Out.
	Sign string
	// Scenarios is a folder of scenario files, which Run adds as the suite "scenario".
	Scenarios string
	// Policy is a policy file, whose rules Run adds as the suite "policy".
	Policy string
	// Front is the one on which Replay and Shrink play a scenario, by default a bundle's own, or else the target's first.
	Front string
	// AllowCommands lets a scenario or a policy that names commands run with no sandbox.
	AllowCommands bool
	// TrustBundle lets the target file in a failure bundle name files of this machine, though it is not on this machine itself.
	TrustBundle bool
	// Tell gets lines for people before a run begins, such as the command in a bundle. They may hold any text.
	Tell func(line string)
	// Repeat is how many times each check runs, with successive seeds, by default once. The report has the worst outcome.
	Repeat int
	// Progress is told how the run goes, from one goroutine at a time.
	Progress func(Event)
}

// An Event is a step of a run.
type Event struct {
	// Report is the run so far. The checks that have not ended have no status.
	Report *report.Report
	// Ended is the check that has just ended. It is nil in the first event, which says that the run begins.
	Ended *report.Check
	// Attempt comes in place of Ended, with one outcome of a check that is repeated.
	Attempt *report.Check
	// Warning comes with the first event.
	Warning string
}

// An InputError is a mistake in what the user asked for, as opposed to a failure of assay.
type InputError struct{ error }

// Unwrap returns the cause.
func (e InputError) Unwrap() error { return e.error }

// ServeIfWorker must be the first call of any program that calls Run, because Run starts copies
// of that program as its workers. In such a copy it does not return.
func ServeIfWorker(catalog Catalog) {
	sandbox.ServeIfHelper()
	if len(os.Args) == 2 && os.Args[1] == worker.Argument {
		fmt.Fprintln(os.Stderr, worker.Serve(catalog))
		os.Exit(int(report.Undecided))
	}
	if len(os.Args) > 2 && os.Args[1] == check.PartArgument {
		for _, suite := range check.Suites(catalog, vectors.Builtin()) {
			if suite.Name == os.Args[2] && suite.Part != nil {
				os.Exit(suite.Part(os.Args[3:]))
			}
		}
	}
}

// Run judges a target. When ctx ends early, the report is partial. An error that comes
// with a report means that the report could not be written.
func Run(ctx context.Context, catalog Catalog, opts Options) (*report.Report, error) {
	source, err := target.Find(opts.Target)
	if err != nil {
		return nil, InputError{err}
	}
	scripts, err := readScripts(opts.Scenarios)
	if err != nil {
		return nil, InputError{err}
	}
	rules, err := readPolicy(opts.Policy)
	if err != nil {
		return nil, InputError{err}
	}
	return judge(ctx, catalog, request{source: source, opts: opts, scripts: scripts, policy: rules})
}

// A request is what to run, with its files read.
type request struct {
	source    target.Source
	opts      Options
	scripts   []script
	policy    policyFile
	skipProbe bool
	// bundle is the path of the bundle that source comes from, if it does.
	bundle string
	// packFromBundle is set if the bundle, and not the user, chose the contract pack's folder.
	packFromBundle bool
	// breached is the id of the bundle's check, which may have failed for what was seen in another.
	breached string
}

func judge(ctx context.Context, catalog Catalog, r request) (*report.Report, error) {
	s, err := newSession(ctx, catalog, r)
	if err != nil {
		return nil, InputError{err}
	}
	defer s.out.Close()
	s.run(ctx)
	s.report.DurationMS = time.Since(s.report.Started).Milliseconds()
	baselineErr := s.baselines.conclude(s.report, s.opts.WriteBaseline)
	return s.report, errors.Join(s.writeErr, baselineErr, s.out.WriteReport(s.report), s.writeCertificate(ctx))
}

const (
	maxJobs        = 256
	maxDefaultJobs = 16
	maxRepeat      = 1000
	maxTimeScale   = 1000
	// maxSeed keeps a seed exact for readers of report.json whose numbers are doubles.
	maxSeed = 1<<53 - 1
)

func (o Options) withDefaults() (Options, error) {
	switch {
	case o.Jobs < 0 || o.Jobs > maxJobs:
		return o, fmt.Errorf("--jobs must be between 1 and %d, not %d", maxJobs, o.Jobs)
	case o.TimeScale < 0 || o.TimeScale > maxTimeScale || math.IsNaN(o.TimeScale):
		return o, fmt.Errorf("--time-scale must be above 0 and at most %d, not %v", maxTimeScale, o.TimeScale)
	case o.Repeat < 0 || o.Repeat > maxRepeat:
		return o, fmt.Errorf("--repeat must be between 1 and %d, not %d", maxRepeat, o.Repeat)
	case o.Seed < -maxSeed || o.Seed > maxSeed:
		return o, fmt.Errorf("--seed must be within ±%d, not %d", maxSeed, o.Seed)
	}
	if o.Contract != "" {
		var err error
		if o.Contract, err = filepath.Abs(o.Contract); err != nil {
			return o, err
		}
	}
	if o.Jobs == 0 {
		o.Jobs = min(2*runtime.GOMAXPROCS(0), maxDefaultJobs)
	}
	o.Repeat = max(o.Repeat, 1)
	if o.TimeScale == 0 {
		o.TimeScale = 1
	}
	if o.Tell == nil {
		o.Tell = func(string) {}
	}
	if o.Progress == nil {
		o.Progress = func(Event) {}
	}
	return o, nil
}
