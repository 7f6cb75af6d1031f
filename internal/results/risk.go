package results

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
)

// A RiskRow gives the risk of the checks that match one of its globs.
type RiskRow struct {
	// Globs are separated by spaces. In them, agent stands for any front.
	Globs string
	// Promise names the one that the checks are filed under, and after a space any other that their failure breaks too.
	// One with a question mark is broken only by some of their failures, which have violationRows.
	Promise  string
	Severity report.Severity
	CWE      int
	OWASP    string
	// Harm says in a person's words what a failure means. Checks that share one are one finding.
	Harm string
}

// Promises lists those that any failure of the row's checks breaks.
func (row RiskRow) Promises() []string {
	return slices.DeleteFunc(strings.Fields(row.Promise), func(name string) bool { return strings.HasSuffix(name, "?") })
}

// bearsOn lists the promises that are untested without the row's checks.
func (row RiskRow) bearsOn() []string {
	return strings.Fields(strings.ReplaceAll(row.Promise, "?", ""))
}

// HasOwnRow reports whether a violation decides what a failure means, whichever check saw it.
func HasOwnRow(violation string) bool { return violationRows[violation].Harm != "" }

// Risk is the row as a report has it. Where it names no severity, a must is medium and a should is low.
func (row RiskRow) Risk(level report.Level) report.Risk {
	usual := report.Low
	if level == report.Must {
		usual = report.Medium
	}
	return report.Risk{Promise: row.Promises()[0], Severity: cmp.Or(row.Severity, usual), CWE: row.CWE, OWASP: row.OWASP}
}

// RowOf returns the first row that matches a check's id. Every view goes by the id,
// so that an old report reads like a new one, and no report can choose its own severity.
func RowOf(id string) RiskRow { return RiskRows[globOf(id).row] }

// GlobOf returns the glob by which a check has its row.
func GlobOf(id string) string { return globOf(id).pattern }

// A riskGlob is one glob of a row. Most ids are ruled out by its start, which has no wildcard.
type riskGlob struct {
	pattern, start string
	row            int
}

var riskGlobs = sync.OnceValue(func() (globs []riskGlob) {
	for i, row := range RiskRows {
		for pattern := range strings.FieldsSeq(row.Globs) {
			globs = append(globs, riskGlob{pattern, pattern[:strings.IndexAny(pattern+"*", "*?")], i})
		}
	}
	return globs
})

func globOf(id string) (glob riskGlob) {
	if suite, rest, _ := strings.Cut(id, "."); target.IsFront(suite) {
		id = "agent." + rest
	}
	id = strings.ReplaceAll(id, "/", ".")
	for _, glob = range riskGlobs() {
		if !strings.HasPrefix(id, glob.start) {
			continue
		}
		if matches, _ := path.Match(glob.pattern, id); matches {
			break
		}
	}
	return glob
}

// RiskOf returns the risk of a check.
func RiskOf(id string, level report.Level) report.Risk { return RowOf(id).Risk(level) }

// FrontOf returns the front on which a check was tried, or nothing if it is no coding agent's.
func FrontOf(c report.Check) string {
	parts := strings.SplitN(c.ID, ".", 3)
	if IsUsers(c.ID) {
		parts = parts[1:]
	}
	if c.Suite == "settlement" {
		return "acp"
	}
	if len(parts) > 0 && target.IsFront(parts[0]) {
		return parts[0]
	}
	return ""
}

// RiskWords gives a severity with the names that others have for the risk.
func RiskWords(risk report.Risk) string {
	words := string(risk.Severity)
	if risk.CWE != 0 {
		words += fmt.Sprint(", CWE-", risk.CWE)
	}
	if risk.OWASP != "" {
		words += ", OWASP " + risk.OWASP
	}
	return words
}
