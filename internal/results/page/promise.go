package page

import (
	"slices"
	"strings"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/report"
)

// A promise is one as it is shown.
type promise struct {
	results.Promise
	Label label
}

func promisesOf(r *report.Report) (shown []promise) {
	for _, p := range results.Promises(r) {
		l := label{good, "✓", p.Standing()}
		switch {
		case p.State == results.Unproven:
			l.Tone, l.Sign = limited, "–"
		case p.State == results.Broken && p.Findings[0].Severity == report.High:
			l.Tone, l.Sign = bad, "✕"
		case p.State == results.Broken:
			l.Tone, l.Sign = unsure, "✕"
		}
		shown = append(shown, promise{p, l})
	}
	return shown
}

// A promiseTable has a row for each front of each report, and a column for each promise that one of them answers for.
type promiseTable struct {
	Titles []string
	Rows   []promiseRow
}

type promiseRow struct {
	Column         *column
	Front, Version string
	Cells          []promise
}

func promiseTableOf(columns []column) (table promiseTable) {
	answered := map[string]bool{}
	for i := range columns {
		r := &columns[i].Report
		applying := slices.DeleteFunc(slices.Clone(r.Checks), func(c report.Check) bool { return !results.Applies(c) })
		for _, checks := range groupBy(applying, results.FrontOf) {
			front := results.FrontOf(checks[0])
			row := promiseRow{&columns[i], front, results.VersionOn(r, front), promisesOf(results.Part(r, checks))}
			for _, p := range row.Cells {
				answered[p.Name] = true
			}
			table.Rows = append(table.Rows, row)
		}
	}
	place := 0
	for _, p := range results.AllPromises {
		if !answered[p.Name] {
			continue
		}
		table.Titles = append(table.Titles, p.Title)
		for i := range table.Rows {
			if row := &table.Rows[i]; place == len(row.Cells) || row.Cells[place].Name != p.Name {
				p.Sentence = "No check of it was run."
				row.Cells = slices.Insert(row.Cells, place, promise{p, label{limited, "–", string(results.Unproven)}})
			}
		}
		place++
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
