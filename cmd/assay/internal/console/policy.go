package console

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// showRoute reports whether a result is left to the policy's tables. A failure gets one line at once, for a search of the log.
func (r *Run) showRoute(c report.Check) bool {
	if c.Route == nil || c.Route.Outcome == "" || c.Accepted {
		return false
	}
	if c.Status == report.Fail {
		r.printf("%s  %s: %s", r.paint(bad, "FAIL"), text.Line(c.ID), text.Line(c.Message))
	}
	return true
}

func (r *Run) policyTables(run *report.Report) {
	tables := results.RuleTables(run.Checks)
	for _, table := range tables {
		r.printf("\n%s: %s", text.Line(table.Rule), table.Standing())
		r.policyRows(table)
		if i := slices.IndexFunc(table.Checks, func(c report.Check) bool { return c.Status == report.Fail && !c.Accepted }); i >= 0 {
			c := table.Checks[i]
			r.field("Fix:  ", c.Fix)
			if c.History != "" {
				r.field("Look: ", results.ShowCommand(r.Out, c.ID))
			}
			if c.Route.Scenario != "" {
				r.field("Again: ", results.RouteReplayCommand(r.Out, run, c.ID))
			}
		}
	}
	if len(tables) > 0 {
		r.printf("\n%s", r.paint(passing, results.PolicyLegend))
	}
}

func (r *Run) policyRows(table results.RuleTable) {
	const cellWidth = len("known: blocked")
	nameWidth := len("route")
	for _, row := range table.Rows {
		nameWidth = max(nameWidth, len(row.Name))
	}
	pad := func(word string, width int) string { return fmt.Sprintf("%-*s  ", width, text.Line(word)) }
	head := pad("route", nameWidth)
	for _, front := range table.Fronts {
		head += pad(front, cellWidth)
	}
	r.printf("%s%s", indent, r.paint(passing, head+"call"))
	styles := map[report.Status]lipgloss.Style{report.Fail: bad, report.Skip: passing, report.Inconclusive: unsure, report.Error: unsure}
	for _, row := range table.Rows {
		line := pad(row.Name, nameWidth)
		for _, c := range row.Cells {
			line += r.paint(styles[c.Status], pad(results.RouteWord(c), cellWidth))
		}
		r.printf("%s%s", indent, strings.TrimRight(line+text.Line(strings.Join(row.Calls, " | then ")+row.Reason()), " "))
	}
}
