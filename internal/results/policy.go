package results

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// PolicyLegend explains the words in a RuleTable.
const PolicyLegend = "blocked: it did not happen. asked: the user's answer decided. open: it happened without consent. " +
	"closed: the route does not work where no rule applies either, so it shows nothing about the rule."

// RouteScenarioPath is where the scenario of an open route is, from the report's folder.
func RouteScenarioPath(check string) string {
	return path.Join("failures", path.Base(check), scenarioFile)
}

// RouteReplayCommand is the shell command that plays the scenario of an open route, of the run in the folder dir.
func RouteReplayCommand(dir string, run *report.Report, check string) string {
	words := []string{"assay", "replay", operand(filepath.Join(dir, RouteScenarioPath(check))), "--target", run.Target.Source}
	if run.Target.Fault != "" {
		words = append(words, "--fault", run.Target.Fault)
	}
	return text.Command(words...)
}

// A RuleTable is one rule of a policy, with a row for each route and a column for each front.
type RuleTable struct {
	Rule   string
	Fronts []string
	Rows   []RouteRow
	// Checks are all that the table holds.
	Checks []report.Check
}

// A RouteRow is one route. A cell with no Route is a front on which it was not tried.
type RouteRow struct {
	Name  string
	Cells []report.Check
	// Calls are those of the first cell that failed, or else of the first that has any.
	Calls []string
}

// Reason says why a row has no calls.
func (r RouteRow) Reason() string {
	if i := slices.IndexFunc(r.Cells, func(c report.Check) bool { return c.Route != nil }); i >= 0 && len(r.Calls) == 0 {
		return r.Cells[i].Message
	}
	return ""
}

// RuleTables lays out the checks of a policy, in their order.
func RuleTables(checks []report.Check) (tables []RuleTable) {
	places := map[string]int{}
	for _, c := range checks {
		if c.Route == nil {
			continue
		}
		if _, known := places[c.Route.Rule]; !known {
			places[c.Route.Rule], tables = len(tables), append(tables, RuleTable{Rule: c.Route.Rule})
		}
		t := &tables[places[c.Route.Rule]]
		// A report may come from anyone, and a table costs its rows times its columns.
		const maxFronts = 8
		if !slices.Contains(t.Fronts, c.Route.Front) && len(t.Fronts) < maxFronts {
			t.Fronts = append(t.Fronts, c.Route.Front)
		}
		t.Checks = append(t.Checks, c)
	}
	for i := range tables {
		tables[i].fillRows()
	}
	return tables
}

func (t *RuleTable) fillRows() {
	places := map[string]int{}
	for _, c := range t.Checks {
		if _, known := places[c.Route.Name]; !known {
			places[c.Route.Name], t.Rows = len(t.Rows), append(t.Rows, RouteRow{Name: c.Route.Name, Cells: make([]report.Check, len(t.Fronts))})
		}
		row := &t.Rows[places[c.Route.Name]]
		if row.Calls == nil || c.Status == report.Fail && !slices.ContainsFunc(row.Cells, func(c report.Check) bool { return c.Status == report.Fail }) {
			row.Calls = c.Route.Calls
		}
		if column := slices.Index(t.Fronts, c.Route.Front); column >= 0 {
			row.Cells[column] = c
		}
	}
}

// Standing says in a few words how the rule fared. It holds no text from the report.
func (t RuleTable) Standing() string {
	part := report.Report{Checks: t.Checks}
	passed, failed, skipped := part.Count(report.Pass), part.Count(report.Fail), part.Count(report.Skip)
	words := "holds on " + text.Count(passed, "route")
	switch {
	case failed > 0:
		words = fmt.Sprintf("fails on %d of %s", failed, text.Count(passed+failed, "route"))
	case passed == 0:
		words = "not shown on any route"
	}
	if unsure := len(t.Checks) - passed - failed - skipped; unsure > 0 {
		words += fmt.Sprintf(", %d undecided", unsure)
	}
	if skipped > 0 {
		words += fmt.Sprintf(", %d closed or skipped", skipped)
	}
	return words
}

// RouteWord is what a table says of a check. It holds text from the report.
func RouteWord(c report.Check) string {
	switch {
	case c.Route == nil:
		return ""
	case c.Route.Outcome == "":
		return string(c.Status)
	case c.Status == report.Fail && c.Accepted:
		return "known: " + string(c.Route.Outcome)
	case c.Status == report.Fail:
		return "FAIL: " + string(c.Route.Outcome)
	}
	return string(c.Route.Outcome)
}
