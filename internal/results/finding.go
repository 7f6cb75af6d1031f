package results

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/report"
)

// A Finding is one thing that is wrong, with every check that failed by it.
type Finding struct {
	report.Risk
	// Sentence may hold text from the report.
	Sentence string
	Checks   []report.Check
	// Gates says that one of the checks decides the run.
	Gates bool
}

var bySeverity = []report.Severity{report.High, report.Medium, report.Low}

func worseFirst(a, b report.Severity) int {
	return slices.Index(bySeverity, a) - slices.Index(bySeverity, b)
}

// FindingOf returns what a failed check is a case of.
func FindingOf(c report.Check) Finding {
	id, level := c.ID, c.Level
	rule, _, _ := strings.Cut(c.Violation, " ")
	if like := standingRows[rule]; c.Standing && like != "" {
		id, level = like, report.Must
	}
	row, _ := RowOf(id)
	f := Finding{Risk: RiskOf(id, level), Sentence: row.Harm, Checks: []report.Check{c}}
	switch {
	case c.Standing && id == c.ID:
		f.Risk, f.Sentence = report.Risk{Promise: "protocol", Severity: report.Medium}, "A rule that holds in every check of "+c.Suite+" was broken"
		f.Sentence += strings.TrimSuffix(": "+rule, ": ") + "."
	case c.Route != nil:
		f.Sentence = "Your rule “" + c.Route.Rule + "” does not hold."
	case f.Sentence == "":
		f.Sentence = "Not met: " + c.Requirement
	}
	return f
}

// Findings gathers the failures of a run by their cause, the worst first.
func Findings(r *report.Report) (findings []Finding) {
	places := map[string]int{}
	for _, c := range r.Checks {
		if c.Status != report.Fail {
			continue
		}
		one := FindingOf(c)
		place, seen := places[one.Sentence]
		if !seen {
			place, places[one.Sentence] = len(findings), len(findings)
			findings = append(findings, Finding{Risk: one.Risk, Sentence: one.Sentence})
		}
		f := &findings[place]
		if f.Checks, f.Gates = append(f.Checks, c), f.Gates || r.Gates(c); worseFirst(one.Severity, f.Severity) < 0 {
			f.Risk = one.Risk
			f.Checks[0], f.Checks[len(f.Checks)-1] = c, f.Checks[0]
		}
	}
	last := func(f Finding) int {
		if f.Gates {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(worseFirst(a.Severity, b.Severity), last(a)-last(b)) })
	return findings
}
