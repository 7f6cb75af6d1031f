// Package check is the language that suites are written in. A check is data, so it can be listed
// and explained without running; a worker turns it into a Ginkgo spec.
package check

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/report"
	"github.com/assay/assay/vectors"
)

// A Body is a check, or a probe, ready to run on a stage.
type Body func(ginkgo.SpecContext, *stage.Stage)

// A Catalog makes the suites for a contract pack, since some checks come from its data.
// Other modules hold one, so it has no field or method that would freeze the types of this package.
type Catalog struct{ suites func(*vectors.Pack) []Suite }

// NewCatalog wraps a function that returns fresh suites at each call.
func NewCatalog(suites func(*vectors.Pack) []Suite) Catalog { return Catalog{suites} }

// Suites returns those of a catalog for a pack.
func Suites(catalog Catalog, pack *vectors.Pack) []Suite { return catalog.suites(pack) }

// LoadPack reads the pack that --contract names, or with no folder returns the built-in one.
func LoadPack(dir string) (*vectors.Pack, error) {
	if dir == "" {
		return vectors.Builtin(), nil
	}
	return vectors.Load(dir)
}

// A Suite is the checks for one section of a target file.
type Suite struct {
	Name    string
	Section string
	// Probe shows that the target is alive. It runs once, so that a dead target is not waited
	// for in every check.
	Probe  Body
	Checks []Check
	// Steps are the suite's controls, in order, as assay doctor walks them. They are not checks.
	Steps []Step
	// Scenario, if set, plays a scenario with the suite's own fakes and observers. It fails through
	// Uphold, Named or Violate, since shrinking goes by the violation's name.
	Scenario func(*scenario.Scenario) Body
	// Policy, if set, tries the rules of a policy on the suite's section.
	Policy *PolicyHost
	// Explore, if set, is Scenario for the explorer: its Note is an explore.Outcome as JSON. With haste, a turn counts as
	// hung after that much idle time, and windows are short, so what it finds needs confirming without.
	// Once room has passed, no further history begins.
	Explore func(played *scenario.Scenario, haste, room time.Duration) Body
	// Part, if set, is a program that checks have the target start, such as a worker that it spawns.
	// The command is PartCommand, and the result its exit code.
	Part func(args []string) int
}

// A Step is one thing that the target must be able to do before the checks mean anything.
type Step struct {
	// Advice says what to change when the step fails.
	Name, Advice string
	Needs        Need
	// Unlisted keeps assay doctor from walking the step.
	Unlisted bool
	Run      Body
}

// VersionStep names the step whose note is the version that the target gives for itself, if it gives one.
const VersionStep = "version"

const noteEntry = "assay note"

// Note hands text to whoever asked for the body to be run. A later note replaces an earlier one.
func Note(text string) { ginkgo.AddReportEntry(noteEntry, text) }

// Noted returns the last Note of a spec.
func Noted(spec types.SpecReport) string { return lastEntry(spec, noteEntry) }

// lastEntry returns the text of a spec's last report entry of that name.
func lastEntry(spec types.SpecReport, name string) (text string) {
	for _, entry := range spec.ReportEntries {
		if note, ok := entry.GetRawValue().(string); ok && entry.Name == name {
			text = note
		}
	}
	return text
}

// PartArgument is the first argument of a process that is to be a suite's Part.
const PartArgument = "__part"

// PartCommand returns the command that runs a suite's Part in a copy of this binary.
func PartCommand(suite string, args ...string) []string {
	return append([]string{Got(os.Executable()), PartArgument, suite}, args...)
}

// A Check is one requirement with the means to judge it.
type Check struct {
	ID          string       `json:"id"`
	Suite       string       `json:"suite"`
	Level       report.Level `json:"level"`
	Requirement string       `json:"requirement"`
	Basis       string       `json:"basis"`
	Faults      []string     `json:"faults"`
	Fix         string       `json:"fix"`
	// Slow marks a check that waits on one of a contract's long timers. --quick leaves it out.
	Slow bool `json:"slow"`
	// Cold marks a check whose target must not start with the read-only cache that its suite's probe has filled.
	Cold bool `json:"-"`
	// Needs is decided before the check is handed to a worker.
	Needs Need `json:"-"`
	// Owns lists the named rules that are this check's own requirement.
	Owns []string `json:"-"`
	Run  Body     `json:"-"`
	// Throughout is set if the requirement is on every check of the suite, and not on this one's turns alone.
	Throughout *RunRule `json:"-"`
	// Route is set for a check of a policy. Those with the same Batch may share a start of the agent.
	Route *report.Route `json:"-"`
	Batch string        `json:"-"`
}

// The bases that several suites share.
const (
	// OwnRule is the basis of a check that no specification or product stands behind.
	OwnRule = "assay's own rule"
	// Contract is the basis of a check on the link.
	Contract = "the link contract (docs/contract.md and docs/agent.md), which is assay's own completion of a vendor's published tests"
)

// A Spec is a check as its author writes it, for a suite whose plumbing is the rig R.
type Spec[R any] struct {
	Name string
	// Exactly one of Must and Should holds the requirement, in one sentence.
	Must, Should string
	// Fix and Basis default to those of the area.
	Fix, Basis string
	// Catches names, separated by spaces, the faults of the reference under which the check fails.
	Catches string
	// Owns names, likewise, the rules that are this check's requirement, by default the area's. Under a fault,
	// selftest accepts a Standing failure only for one of these, and if any is named, no violation of another rule.
	Owns string
	// Needs is what the target file must give, beyond what the area needs.
	Needs Need
	// Uses is what the check asks of a driver, beyond what the area does.
	Uses Features
	Slow bool
	// Cold has the target start with an empty cache that it can write, as the area's Cold does.
	Cold bool
	Run  func(ginkgo.SpecContext, R)
	// Throughout has the check fail for what another check of the run sees, too. Such a check is Cold: what the agent
	// saves up to send later needs a place, and only a cold start shows where it fetches its cache from.
	Throughout *RunRule
}

// An Area is a group of specs, and the middle word of their ids.
type Area[R any] struct {
	Name string
	// Basis defaults to OwnRule.
	Fix, Basis string
	Owns       string
	Needs      Need
	Uses       Features
	Cold       bool
	Specs      []Spec[R]
}

// Features is a set of things that a driver can offer. The suite that has drivers names them.
type Features uint

// For returns the area with only the specs that a driver with these features can carry.
func (a Area[R]) For(offered Features) Area[R] {
	a.Specs = slices.DeleteFunc(slices.Clone(a.Specs), func(spec Spec[R]) bool { return (a.Uses|spec.Uses)&^offered != 0 })
	return a
}

// A NewRig sets up a suite's plumbing on a stage.
type NewRig[R any] func(ginkgo.SpecContext, *stage.Stage) R

// Bind makes a body that runs on a fresh rig.
func (newRig NewRig[R]) Bind(run func(ginkgo.SpecContext, R)) Body {
	return func(ctx ginkgo.SpecContext, s *stage.Stage) { run(ctx, newRig(ctx, s)) }
}

// Checks gives the specs of the areas their ids and their rig.
func (newRig NewRig[R]) Checks(suite string, areas ...Area[R]) []Check {
	var checks []Check
	for _, area := range areas {
		for _, spec := range area.Specs {
			level := report.Must
			if spec.Must == "" {
				level = report.Should
			}
			checks = append(checks, Check{
				ID: suite + "." + area.Name + "." + spec.Name, Suite: suite,
				Level: level, Requirement: spec.Must + spec.Should,
				Basis: cmp.Or(spec.Basis, area.Basis, OwnRule), Fix: cmp.Or(spec.Fix, area.Fix),
				Faults: strings.Fields(spec.Catches), Needs: area.Needs.And(spec.Needs), Owns: strings.Fields(cmp.Or(spec.Owns, area.Owns)),
				Slow: spec.Slow, Run: newRig.Bind(spec.Run), Throughout: spec.Throughout,
				Cold: area.Cold || spec.Cold || spec.Throughout != nil,
			})
		}
	}
	return checks
}
