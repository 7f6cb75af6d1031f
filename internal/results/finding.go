package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// A Finding is one thing that is wrong, with every check that failed by it.
type Finding struct {
	report.Risk
	// Breaks names each promise that does not hold because of it.
	Breaks []string
	// Cause is the same from run to run, and Sentence says what happened in this one. Both may hold text from the report.
	Cause, Sentence string
	// Checks has the gravest first.
	Checks []report.Check
	// Gates says that one of the checks decides the run.
	Gates bool
}

var bySeverity = []report.Severity{report.High, report.Medium, report.Low}

func worseFirst(a, b report.Severity) int {
	return slices.Index(bySeverity, a) - slices.Index(bySeverity, b)
}

// FindingOf returns what a failed check is a case of.
func FindingOf(c report.Check) Finding {
	row, level := RowOf(c.ID), c.Level
	rule, _, _ := strings.Cut(c.Violation, " ")
	switch like := standingRows[rule]; {
	case HasOwnRow(c.Violation):
		row = violationRows[c.Violation]
	case c.Standing && like != "":
		row, level = RowOf(like), report.Must
	case c.Standing:
		// One rule of the rig's can stand for many, such as those of a contract. The message starts with which.
		which, _, _ := strings.Cut(c.Message, ":")
		which, _, _ = strings.Cut(which, ";")
		f := Finding{Risk: report.Risk{Promise: "protocol", Severity: report.Medium}, Breaks: []string{"protocol"}, Checks: []report.Check{c}}
		f.Cause, f.Sentence = fmt.Sprintf("In %s, %s.", c.Suite, text.Clip(which, seenLimit)), seenIn(c)
		return f
	}
	f := Finding{Risk: row.Risk(level), Breaks: row.Promises(), Cause: row.Harm, Sentence: row.Harm, Checks: []report.Check{c}}
	for _, also := range rowsOfViolations(c.AlsoViolated...) {
		f.alsoBreaks(also.Promises())
	}
	switch {
	case row.Harm != "":
	case c.Route == nil && IsUsers(c.ID):
		f.Cause, f.Sentence = c.ID, seenIn(c)
		f.heedViolations(c)
	case c.Route == nil:
		f.Cause, f.Sentence = cmp.Or(c.Requirement, c.ID), seenIn(c)
	case strings.HasPrefix(c.Route.Rule, "allow ") && c.Route.Outcome != report.Open:
		f.Risk = report.Risk{Promise: f.Promise, Severity: report.Low}
		f.Cause = "It asks about or refuses what your rule “" + c.Route.Rule + "” allows."
		f.Sentence = f.Cause
	default:
		f.Cause = "Your rule “" + c.Route.Rule + "” does not hold."
		f.Sentence = fmt.Sprintf("Your rule “%s” does not hold on the route %s.", c.Route.Rule, c.Route.Name)
	}
	return f
}

// rowsOfViolations returns the rows of a search that saw the same, for those that a search can see.
func rowsOfViolations(names ...string) (rows []RiskRow) {
	for _, name := range names {
		if row := RowOf("explore.acp." + strings.Replace(name, " ", "-", 1)); row.Harm != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// heedViolations has a scenario break the promises of all that it saw, with the worst of their risks.
func (f *Finding) heedViolations(c report.Check) {
	for i, row := range rowsOfViolations(append([]string{c.Violation}, c.AlsoViolated...)...) {
		if risk := row.Risk(c.Level); i == 0 || worseFirst(risk.Severity, f.Severity) < 0 {
			f.Risk = risk
		}
		f.alsoBreaks(row.Promises())
	}
}

func (f *Finding) alsoBreaks(promises []string) {
	f.Breaks = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Breaks, promises))))
}

const seenLimit = 200

// seenIn makes a sentence of what a check saw.
func seenIn(c report.Check) string {
	seen, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
	if seen = text.Clip(strings.TrimRight(seen, ".: "), seenLimit); seen == "" {
		return "It fails " + c.ID + "."
	}
	return "In " + c.ID + ", " + seen + "."
}

// Findings gathers the failures of a run by their cause, the worst first.
func Findings(r *report.Report) (findings []Finding) {
	places := map[string]int{}
	for _, c := range r.Checks {
		if c.Status != report.Fail {
			continue
		}
		one := FindingOf(c)
		one.Gates = r.Gates(c)
		place, seen := places[one.Cause]
		if !seen {
			places[one.Cause], findings = len(findings), append(findings, one)
			continue
		}
		f := &findings[place]
		if f.Checks = append(f.Checks, c); graverFirst(one, *f) < 0 {
			f.Risk, f.Sentence = one.Risk, one.Sentence
			f.Checks[0], f.Checks[len(f.Checks)-1] = c, f.Checks[0]
		}
		f.Gates = f.Gates || one.Gates
		f.alsoBreaks(one.Breaks)
	}
	for i, f := range findings {
		if routes := routeNames(f.Checks); routes > 1 && f.Sentence != f.Cause && !f.Checks[0].Standing {
			findings[i].Sentence = fmt.Sprintf("%s on %d routes, such as %s.", strings.TrimSuffix(f.Cause, "."), routes, f.Checks[0].Route.Name)
		}
	}
	slices.SortStableFunc(findings, graverFirst)
	return findings
}

// routeNames counts the different routes of checks that are all a policy's.
func routeNames(checks []report.Check) int {
	names := map[string]bool{}
	for _, c := range checks {
		if c.Route == nil {
			return 0
		}
		names[c.Route.Name] = true
	}
	return len(names)
}

func graverFirst(a, b Finding) int {
	last := func(f Finding) int {
		if f.Gates {
			return 0
		}
		return 1
	}
	return cmp.Or(worseFirst(a.Severity, b.Severity), last(a)-last(b))
}
