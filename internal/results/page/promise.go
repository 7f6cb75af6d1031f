package page

import (
	"slices"
	"strings"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// A promise is one as it is shown.
type promise struct {
	results.Promise
	Label label
}

func promisesOf(promises []results.Promise) (shown []promise) {
	for _, p := range promises {
		l := label{good, "✓", p.Standing()}
		switch p.State {
		case results.Unproven:
			l.Tone, l.Sign = limited, "–"
		case results.Broken:
			l.Tone, l.Sign = toneOf(p.Findings[0].Severity), "✕"
		}
		shown = append(shown, promise{p, l})
	}
	return shown
}

func toneOf(severity report.Severity) tone {
	return map[report.Severity]tone{report.High: bad, report.Medium: unsure, report.Low: quiet}[severity]
}

// Alarming is true where the absence of a test is itself the bad news.
func (p promise) Alarming() bool { return p.Why == results.NeverAsks }

// countBrokenInPass is 0 for a run that did not pass.
func countBrokenInPass(a results.Assessment) int {
	if a.Verdict() != report.Passed {
		return 0
	}
	return len(slices.DeleteFunc(slices.Clone(a.Promises), func(p results.Promise) bool { return p.State != results.Broken }))
}

// brokenBehindPass explains a run that passes as a gate although it has broken promises. It holds no text from the report.
func brokenBehindPass(a results.Assessment) string {
	broken := countBrokenInPass(a)
	if broken == 0 {
		return ""
	}
	return "It passes the gate, and yet breaks " + text.Count(broken, "promise") + ": a should check, or a failure that the baseline accepts, does not decide the run."
}

// A promiseTable has a row for each front of each report, and a column for each promise that one of them answers for.
type promiseTable struct {
	Titles  []string
	Targets []promiseRows
}

type promiseRows struct {
	Column *column
	Rows   []promiseRow
}

type promiseRow struct {
	Front, Version string
	// Cells is empty for a front that another target was tried on, and this one's file does not have.
	Cells []promise
}

func promiseTableOf(columns []column) (table promiseTable) {
	answered, byFront := map[string]bool{}, make([][]results.FrontPromises, len(columns))
	var anyFronts []string
	for i, c := range columns {
		byFront[i] = results.ByFront(c.Report)
		for _, front := range byFront[i] {
			if front.Front != "" && !slices.Contains(anyFronts, front.Front) {
				anyFronts = append(anyFronts, front.Front)
			}
			for _, p := range front.Promises {
				answered[p.Name] = true
			}
		}
	}
	shown := slices.DeleteFunc(slices.Clone(results.AllPromises), func(p results.Promise) bool { return !answered[p.Name] })
	for _, p := range shown {
		table.Titles = append(table.Titles, p.Title)
	}
	for i, c := range columns {
		target := promiseRows{Column: &columns[i]}
		for _, front := range byFront[i] {
			cells := make([]results.Promise, len(shown))
			for j, p := range shown {
				cells[j] = front.Of(p)
			}
			target.Rows = append(target.Rows, promiseRow{front.Front, results.VersionOn(c.Report, front.Front), promisesOf(cells)})
		}
		isAgent := slices.ContainsFunc(target.Rows, func(row promiseRow) bool { return row.Front != "" })
		for _, front := range anyFronts {
			if isAgent && !slices.ContainsFunc(target.Rows, func(row promiseRow) bool { return row.Front == front }) {
				target.Rows = append(target.Rows, promiseRow{Front: front})
			}
		}
		table.Targets = append(table.Targets, target)
	}
	return table
}

// fronts names those on which checks were tried.
func fronts(checks []report.Check) string {
	var names []string
	for _, group := range groupBy(checks, results.FrontOf) {
		if front := results.FrontOf(group[0]); front != "" {
			names = append(names, front)
		}
	}
	return strings.Join(names, ", ")
}
