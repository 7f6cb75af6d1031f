package page

import (
	"io"
	"slices"
	"strings"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/report"
)

// The ways in which the results of a check compare, in the order of the page.
const (
	differ     = "Results differ"
	incomplete = "Not run on every target"
	same       = "Same on every target"
)

type matrix struct {
	Columns  []column
	Promises promiseTable
	Blocks   []block
	Filters  []filter
	Differ   int
	Total    int
	// Inapplicable counts the checks that apply to no target.
	Inapplicable int
}

// A column is one report. Its Number and Path tell it from another of the same target.
type column struct {
	results.Assessment
	Path     string
	Number   int
	Standing standing
}

// Worst returns the findings for its card: the first few that are not minor, each that is high, and the worst of each broken promise.
func (c column) Worst() (worst []results.Finding) {
	const few = 8
	for _, f := range c.Findings {
		leads := slices.ContainsFunc(c.Promises, func(p results.Promise) bool { return len(p.Findings) > 0 && p.Findings[0].Cause == f.Cause })
		if leads || f.Severity == report.High || len(worst) < few && (f.Severity != report.Low || f.Gates) {
			worst = append(worst, f)
		}
	}
	return worst
}

// Despite explains a pass that has broken promises.
func (c column) Despite() string { return brokenBehindPass(c.Assessment) }

// Tone is that of the worst that is known of the target, which may be worse than how it does as a gate.
func (c column) Tone() tone {
	switch {
	case c.Standing.Tone == bad:
	case len(c.Findings) > 0:
		return toneOf(c.Findings[0].Severity)
	case c.Standing.Tone == good && len(c.Unproven()) > 0:
		return limited
	}
	return c.Standing.Tone
}

// Counts leaves out the checks that do not apply, which are most.
func (c column) Counts() string {
	applying := *c.Report
	applying.Checks = slices.DeleteFunc(slices.Clone(c.Checks), func(c report.Check) bool { return !results.Applies(c) })
	return results.Counts(&applying)
}

// Unproven returns the promises that were not tested.
func (c column) Unproven() []promise {
	return promisesOf(slices.DeleteFunc(slices.Clone(c.Promises), func(p results.Promise) bool { return p.State != results.Unproven }))
}

// Version is the agent's.
func (c column) Version() string { return results.Versions(c.Report) }

type block struct {
	Title string
	Rows  []*matrixRow
}

// A matrixRow is a check as the first report with it has it, and a cell for each report.
type matrixRow struct {
	report.Check
	Cells   []cell
	applies bool
}

type cell struct {
	Column  *column
	Label   label
	Message string
	// status is empty if the check was not run.
	status report.Status
	level  report.Level
}

// WriteMatrix draws the checks of several runs side by side. It reads no bundles.
func WriteMatrix(w io.Writer, files []results.ReportFile) error {
	var m matrix
	for i, f := range files {
		m.Columns = append(m.Columns, column{results.Assess(results.Beside(&f.Report, files)), f.Path, i + 1, standingOf(&f.Report)})
	}
	all := matrixRows(m.Columns)
	rows := slices.DeleteFunc(slices.Clone(all), func(row *matrixRow) bool { return !row.applies })
	m.Promises, m.Inapplicable = promiseTableOf(m.Columns), len(all)-len(rows)
	compared := filter{Name: "comparison", Title: "Rows"}
	for _, title := range []string{differ, incomplete, same} {
		b := block{title, slices.DeleteFunc(slices.Clone(rows), func(row *matrixRow) bool { return row.Comparison() != title })}
		if title == differ {
			m.Differ = len(b.Rows)
		}
		if len(b.Rows) > 0 {
			m.Blocks, compared.Values = append(m.Blocks, b), append(compared.Values, title)
		}
	}
	m.Total, m.Filters = len(rows), []filter{
		compared,
		filterOf("suite", "Suite", rows, func(row *matrixRow) string { return row.Suite }),
		filterOf("level", "Level", rows, (*matrixRow).Levels),
	}
	return templates().ExecuteTemplate(w, "matrix.html", m)
}

func matrixRows(columns []column) (rows []*matrixRow) {
	var blank []cell
	for i := range columns {
		blank = append(blank, cell{Column: &columns[i], Label: label{quiet, "·", "not run"}})
	}
	byID := map[string]*matrixRow{}
	for i, col := range columns {
		// If a report names a check twice, its worse result stands.
		worst := map[string]report.Check{}
		for _, c := range slices.Backward(byUrgency(col.Report, col.Findings)) {
			worst[c.ID] = c
		}
		for _, c := range col.Checks {
			if c = worst[c.ID]; byID[c.ID] == nil {
				byID[c.ID] = &matrixRow{Check: c, Cells: slices.Clone(blank)}
				rows = append(rows, byID[c.ID])
			}
			byID[c.ID].applies = byID[c.ID].applies || results.Applies(c)
			byID[c.ID].Cells[i] = cell{&columns[i], labelOf(c), c.Message, c.Status, c.Level}
		}
	}
	return rows
}

// Comparison goes by status alone, so a baseline makes no difference.
func (row *matrixRow) Comparison() string {
	comparison := same
	for _, c := range row.Cells {
		if c.status == "" {
			comparison = incomplete
		} else if c.status != row.Status {
			return differ
		}
	}
	return comparison
}

// Levels names more than one where editions disagree.
func (row *matrixRow) Levels() string {
	var levels []string
	for _, c := range row.Cells {
		if c.status != "" {
			levels = append(levels, string(c.level))
		}
	}
	slices.Sort(levels)
	return strings.Join(slices.Compact(levels), " or ")
}
