package console

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/report"
)

// A Run shows one run as it goes.
type Run struct {
	*Console
	// Out is the run's output folder, if it has one.
	Out string
	// Repeat is how many times a replay runs its check.
	Repeat int

	ended    int
	attempts []report.Check
	// held are results that share a cause, such as a dead target. They are shown as one.
	held []report.Check
}

// Progress takes the runner's events.
func (r *Run) Progress(e runner.Event) {
	switch {
	case e.Attempt != nil:
		r.attempts = append(r.attempts, *e.Attempt)
		r.progress(len(r.attempts), r.Repeat)
		return
	case e.Ended == nil:
		r.begin(e)
	default:
		r.ended++
		r.show(*e.Ended)
	}
	r.progress(r.ended, len(e.Report.Checks))
}

func (r *Run) begin(e runner.Event) {
	name := text.Line(e.Report.Target.Name)
	if fault := e.Report.Target.Fault; fault != "" {
		name += " with the fault " + text.Line(fault)
	}
	r.printf("assay %s on %s (sandbox %s, seed %d)", e.Report.Assay, name, e.Report.Sandbox, e.Report.Seed)
	if e.Warning != "" {
		r.printf("%s %s", r.paint(unsure, "warning:"), text.Line(e.Warning))
	}
}

func (r *Run) show(c report.Check) {
	if len(r.held) > 0 && (r.held[0].Suite != c.Suite || r.held[0].Status != c.Status || r.held[0].Message != c.Message) {
		r.flush()
	}
	switch c.Status {
	case report.Pass:
		if !r.live {
			r.printf("pass  %s", c.ID)
		}
	case report.Fail:
		if c.Accepted {
			r.printf("%s  %s", r.paint(unsure, "KNOWN"), text.Line(c.ID))
		} else {
			r.block(bad, "FAIL", c.ID, c)
		}
	default:
		r.held = append(r.held, c)
	}
}

func (r *Run) flush() {
	if len(r.held) == 0 {
		return
	}
	first, title := r.held[0], r.held[0].ID
	if len(r.held) > 1 {
		title = fmt.Sprintf("%s and %d more in %s", title, len(r.held)-1, first.Suite)
		first.Requirement, first.Level = "", ""
	}
	r.held = nil
	if first.Status == report.Skip {
		r.printf("%s", r.paint(passing, fmt.Sprintf("skip  %s: %s", text.Line(title), text.Line(first.Message))))
		return
	}
	r.block(unsure, strings.ToUpper(string(first.Status)), title, first)
}

func (r *Run) block(style lipgloss.Style, word, title string, c report.Check) {
	if c.Level != "" {
		title += fmt.Sprintf("  (%s)", c.Level)
	}
	r.printf("%s  %s", r.paint(style, word), text.Line(title))
	r.field("", c.Requirement)
	r.field("Seen: ", c.Message)
	r.field("Fix:  ", c.Fix)
	if c.Bundle != "" {
		r.field("Again: ", text.Command("assay", "replay", filepath.Join(r.Out, c.Bundle)))
	}
}

// Summary ends the run's output with the counts and the verdict.
func (r *Run) Summary(run *report.Report) {
	r.flush()
	for _, stale := range run.Stale {
		r.printf("%s  in the baseline, %s", r.paint(bad, "STALE"), text.Line(stale))
	}
	counts := []string{fmt.Sprintf("%d passed", run.Count(report.Pass))}
	for _, kind := range []struct {
		status report.Status
		word   string
	}{{report.Fail, "failed"}, {report.Inconclusive, "inconclusive"}, {report.Error, "in error"}, {report.Skip, "skipped"}} {
		if n := run.Count(kind.status); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, kind.word))
		}
	}
	if len(r.attempts) > 0 {
		r.printf("\n%s", strings.Join(tally(r.attempts), "\n"))
		counts = []string{text.Count(len(r.attempts), "run")}
	}
	r.printf("\n%s in %.1f s", strings.Join(counts, ", "), float64(run.DurationMS)/1000)
	if r.Out != "" {
		r.printf("Report: %s", text.Line(filepath.Join(r.Out, "report.json")))
	}
	r.printf("%s", r.verdict(run))
}

func (r *Run) verdict(run *report.Report) string {
	gating, which := 0, "must check"
	for _, c := range run.Checks {
		if c.Status == report.Fail && run.Gates(c) {
			gating++
		}
	}
	if run.Strict {
		which = "check"
	}
	switch verdict := run.Verdict(); {
	case verdict == report.Failed && gating == 0:
		return r.paint(bad, "FAILED") + ": the baseline is stale; --write-baseline brings it up to date."
	case verdict == report.Failed && run.Partial:
		return r.paint(bad, "FAILED") + ": " + text.Count(gating, which) + " failed before the run was interrupted; the report is partial."
	case verdict == report.Failed:
		return r.paint(bad, "FAILED") + ": " + text.Count(gating, which) + " failed."
	case verdict == report.Passed && slices.ContainsFunc(run.Checks, func(c report.Check) bool { return c.Accepted }):
		return r.paint(good, "PASSED") + ": with failures that the baseline accepts."
	case verdict == report.Passed && run.Count(report.Fail) > 0:
		return r.paint(good, "PASSED") + ": only should checks failed; --strict would count them."
	case verdict == report.Passed:
		return r.paint(good, "PASSED")
	case verdict == report.NothingApplies:
		return r.paint(unsure, "NOTHING CHECKED") + ": no selected check applies to this target."
	case run.Partial:
		return r.paint(unsure, "INTERRUPTED") + ": the report is partial."
	case run.Count(report.Error) > 0:
		return r.paint(unsure, "UNDECIDED") + ": assay itself failed in " + text.Count(run.Count(report.Error), "check") + "."
	case run.Count(report.Pass) == 0:
		return r.paint(unsure, "UNDECIDED") + ": no check passed."
	}
	return r.paint(unsure, "UNDECIDED") + ": the control of a " + which + " failed, so it shows nothing either way."
}
