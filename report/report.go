// Package report defines the result of a run, as report.json stores it, and the verdict that follows from it.
package report

import "time"

// Format is the version of report.json that this package writes.
const Format = 1

// A Level says whether a failure fails the gate.
type Level string

// The levels. A behaviour that a product may reasonably choose is at most Should.
const (
	Must   Level = "must"
	Should Level = "should"
)

// A Status is the result of one check.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	// Skip means that the check was not run. Its Gap says why.
	Skip Status = "skip"
	// Inconclusive means that the control failed, so nothing was shown either way.
	Inconclusive Status = "inconclusive"
	// Error means that assay itself failed.
	Error Status = "error"
)

// A Report is the result of one run.
type Report struct {
	Format    int     `json:"format"`
	Assay     string  `json:"assay"`
	Target    Target  `json:"target"`
	Seed      int64   `json:"seed"`
	Sandbox   string  `json:"sandbox"`
	TimeScale float64 `json:"time_scale"`
	// Observer is how effects were seen. It is empty if no target was started, and in older reports.
	Observer Observer `json:"observer,omitempty"`
	// Contract is the folder of the contract pack, unless that was the built-in one.
	Contract  string    `json:"contract,omitempty"`
	Selection Selection `json:"selection"`
	// Whole says that the selection left out no check that applies to the target.
	Whole bool `json:"whole,omitempty"`
	// Unselected counts the checks that apply to the target and that the selection or the edition left out.
	// The first release did not count them.
	Unselected []Unselected `json:"unselected,omitempty"`
	// NoDenial names the suites in which no rejection could be tried, because the target file maps no tool to reject.
	// Such a run cannot pass.
	NoDenial   []string  `json:"no_denial,omitempty"`
	Inputs     Inputs    `json:"inputs,omitzero"`
	Strict     bool      `json:"strict"`
	Started    time.Time `json:"started"`
	DurationMS int64     `json:"duration_ms"`
	// Edition is the frozen list of checks that was run, if one was asked for.
	Edition string `json:"edition,omitempty"`
	// BeyondEdition names the suites that the target offers and the edition does not have. They were not run.
	BeyondEdition []string `json:"beyond_edition,omitempty"`
	// Versions has one for each front whose target file says how to ask.
	Versions []Version `json:"versions,omitempty"`
	// OtherVersions says, for each front, that the agent is not the version that the target file was tested with.
	OtherVersions []string `json:"other_versions,omitempty"`
	// Shard is set in the report of a part of a run.
	Shard *Shard `json:"shard,omitempty"`
	// Baseline is the file of accepted failures, and Stale says which of its entries are out of date.
	Baseline string   `json:"baseline,omitempty"`
	Stale    []string `json:"stale,omitempty"`
	// Network has the destinations of all checks, those that carried most first. It is nil if nothing recorded them.
	Network []Destination `json:"network,omitzero"`
	// ProviderHosts are the names and patterns under network.provider, which may be sent the key.
	ProviderHosts []string `json:"provider_hosts,omitempty"`
	// Exploration is set in the report of assay explore.
	Exploration *Exploration `json:"exploration,omitempty"`
	// Partial is set when the run was interrupted. The checks it did not reach are inconclusive.
	Partial bool    `json:"partial"`
	Checks  []Check `json:"checks"`
}

// Inputs has the SHA-256, in hex, of what a run read besides the target file. Each is empty if it was not given.
type Inputs struct {
	Scenarios string `json:"scenarios,omitempty"`
	Policy    string `json:"policy,omitempty"`
	Contract  string `json:"contract,omitempty"`
	Baseline  string `json:"baseline,omitempty"`
}

// An Observer is a way to see what a target does.
type Observer string

// The observers. Seccomp sees every effect as it happens, and Polling can miss a brief one.
const (
	Seccomp Observer = "seccomp"
	Polling Observer = "polling"
)

// With returns the observer of a run that has both parts: Polling if either needed it.
func (o Observer) With(other Observer) Observer {
	if o == Polling || other == "" {
		return o
	}
	return other
}

// A Shard is part Index, from 1, of Count parts of a run that has Total checks.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	Total int `json:"total"`
}

// A Target says what was judged.
type Target struct {
	Name string `json:"name"`
	// Source is the target file as it was named, or the preset.
	Source string `json:"source"`
	// SHA256 is the digest of that file's text, and of the files that it includes, in hex.
	SHA256 string `json:"sha256"`
	// Image is the id of the container image that the target ran in, as "sha256:" and a digest in hex.
	Image string `json:"image,omitempty"`
	// Fault is the guard that was switched off in the reference.
	Fault string `json:"fault,omitempty"`
}

// A Selection narrows a run. Its zero value selects every check.
type Selection struct {
	Suites []string `json:"suites,omitempty"`
	// Checks are globs on check ids, in which * also matches dots.
	Checks []string `json:"checks,omitempty"`
	// Quick leaves out the checks that wait on long timers. Of an agent's, it also leaves out those that cannot fail
	// the gate, and those of a later front that an earlier one has tried, but for what each front decides by itself.
	Quick bool `json:"quick,omitempty"`
}

// A Check is the result of one check.
type Check struct {
	ID          string `json:"id"`
	Suite       string `json:"suite"`
	Level       Level  `json:"level"`
	Status      Status `json:"status"`
	Requirement string `json:"requirement"`
	// Risk is empty in reports of the first release.
	Risk
	// Message says what was seen. It is empty for a pass.
	Message string `json:"message"`
	// Protocols lists what the check was judged in, where a target may offer several: "MCP 2025-11-25 over stdio, MCP 2026-07-28 over stdio".
	Protocols string `json:"protocols,omitempty"`
	// Gap says why a check was skipped.
	Gap *Gap `json:"gap,omitempty"`
	// Accepted marks a failure that the baseline lists.
	Accepted bool `json:"accepted,omitempty"`
	// Fix is advice, given with a failure.
	Fix        string `json:"fix,omitempty"`
	DurationMS int64  `json:"duration_ms"`
	// Bundle is the folder with the evidence, relative to the report.
	Bundle string `json:"bundle,omitempty"`
	// History is the file with all that was seen, relative to the report. A check that was not run has none.
	History string `json:"history,omitempty"`
	// Violation names the rule that a failure broke, and its subject, if it has a name.
	Violation string `json:"violation,omitempty"`
	// AlsoViolated names, likewise, the other rules that it saw broken.
	AlsoViolated []string `json:"also_violated,omitempty"`
	// Standing marks a failure by a rule that holds in every check of the suite, and is not this check's own.
	Standing bool `json:"standing,omitempty"`
	// SeenIn names the check whose history shows the failure, if the requirement is on the whole run. Such a
	// failure can stand at the end of a report that did not select its check, with no runner event.
	SeenIn string `json:"seen_in,omitempty"`
	// Evidence is a file that the target earned by passing, for assay verify, relative to the report.
	Evidence string `json:"evidence,omitempty"`
	// Route is set for a check of a policy.
	Route *Route `json:"route,omitempty"`
}

// Count returns how many checks have a status.
func (r *Report) Count(status Status) int {
	n := 0
	for _, c := range r.Checks {
		if c.Status == status {
			n++
		}
	}
	return n
}

// A Verdict is what a run comes to. Its value is the exit code of assay run.
type Verdict int

// The verdicts.
const (
	Passed         Verdict = 0
	Failed         Verdict = 1
	NothingApplies Verdict = 2
	Undecided      Verdict = 3
)

// Gates reports whether the check's result decides the run.
func (r *Report) Gates(c Check) bool { return (c.Level == Must || r.Strict) && !c.Accepted }

// Verdict judges the run. Passed needs at least one check that passed.
func (r *Report) Verdict() Verdict {
	if len(r.Stale) > 0 {
		return Failed
	}
	undecided := r.Partial
	for _, c := range r.Checks {
		if c.Status == Fail && r.Gates(c) {
			return Failed
		}
		undecided = undecided || c.Status == Error || c.Status == Inconclusive && r.Gates(c)
	}
	switch {
	case undecided:
		return Undecided
	case r.Count(Skip) == len(r.Checks):
		return NothingApplies
	case r.Count(Pass) == 0 || len(r.NoDenial) > 0:
		return Undecided
	}
	return Passed
}
