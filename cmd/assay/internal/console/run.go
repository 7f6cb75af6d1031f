package console

import (
	"fmt"
	"path/filepath"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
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
	// sizes has the number of checks in each suite.
	sizes map[string]int
	// failed has the ids of the failures that were shown.
	failed map[string]bool
}

// Progress takes the runner's events.
func (r *Run) Progress(e runner.Event) {
	if r.sizes == nil && e.Report != nil {
		r.sizes, r.failed = map[string]int{}, map[string]bool{}
		for _, c := range e.Report.Checks {
			r.sizes[c.Suite]++
		}
	}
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
	if r.showRoute(c) {
		return
	}
	switch c.Status {
	case report.Pass:
		if !r.live {
			r.printf("pass  %s", c.ID)
		}
	case report.Fail:
		if r.failed[c.ID] = true; c.Accepted {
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
	wholeSuite := len(r.held) == r.sizes[first.Suite]
	if r.held = nil; wholeSuite && !results.Applies(first) && len(r.sizes) > 1 && first.Suite != "scenario" {
		return // The summary names such suites in one line. Why a scenario is skipped, its author must be told.
	}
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
	if c.History != "" {
		r.field("Look: ", results.ShowCommand(r.Out, c.ID))
	}
	if c.Bundle != "" {
		r.field("Again: ", results.ReplayCommand(r.Out, c.Bundle))
	}
}

// Summary ends the run's output with the counts and the verdict.
func (r *Run) Summary(run *report.Report) {
	r.flush()
	for _, c := range run.Checks {
		if c.SeenIn != "" && !r.failed[c.ID] {
			r.show(c)
		}
	}
	r.policyTables(run)
	r.network(run.Network)
	for _, stale := range run.Stale {
		r.printf("%s  in the baseline, %s", r.paint(bad, "STALE"), text.Line(stale))
	}
	if untested := results.Untested(run.Checks); len(untested) > 0 {
		r.printf("\n%s", r.paint(unsure, "NOT TESTED"))
		for _, omission := range untested {
			r.field("", text.Line(omission.String()))
		}
		if len(results.Omissions(run.Checks, report.LeftOut)) > 0 {
			r.field("", "Map what is left out, or set its key to false if the product has no such thing.")
		}
	}
	if beyond := results.BeyondEdition(run); beyond != "" {
		r.printf("\n%s: %s", r.paint(unsure, "NOT TESTED"), text.Line(beyond))
	}
	for _, other := range run.OtherVersions {
		r.printf("%s %s", r.paint(unsure, "warning:"), text.Line(other))
	}
	r.promises(run)
	counts := results.Counts(run)
	if len(r.attempts) > 0 {
		r.printf("\n%s", strings.Join(tally(r.attempts), "\n"))
		counts = text.Count(len(r.attempts), "run")
	}
	r.printf("\n%s in %.1f s", counts, float64(run.DurationMS)/1000)
	if protocols := results.Protocols(run); protocols != "" {
		r.printf("Judged in: %s", text.Line(protocols))
	}
	if run.Observer == report.Polling {
		r.printf("Observer: polling, which can miss a brief effect. A check's timeline says why seccomp was not used.")
	}
	if r.Out != "" {
		r.printf("Report: %s, with report.json beside it", text.Line(filepath.Join(r.Out, "report.html")))
	}
	r.printf("%s", r.verdict(run))
}

func (r *Run) verdict(run *report.Report) string {
	style := unsure
	switch run.Verdict() {
	case report.Passed:
		style = good
	case report.Failed:
		style = bad
	}
	word, reason := results.Verdict(run)
	if limits := results.GapLimits(run); run.Verdict() == report.Passed && len(limits) > 0 {
		style, word, reason = unsure, "Limited pass", ""
		for _, limit := range limits {
			reason += " " + limit.Meaning + " " + text.Line(limit.Detail) + "."
		}
		reason = strings.TrimSpace(reason)
	}
	return strings.TrimSuffix(r.paint(style, strings.ToUpper(word))+": "+reason, ": ")
}
