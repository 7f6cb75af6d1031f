package results

import (
	"fmt"
	"path"
	"strings"

	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
)

// A RiskRow gives the risk of the checks that match one of its globs.
type RiskRow struct {
	// Globs are separated by spaces. In them, agent stands for any front.
	Globs    string
	Promise  string
	Severity report.Severity
	CWE      int
	OWASP    string
	// Harm says in a person's words what a failure means. Checks that share one are one finding.
	Harm string
}

// Risk is the row as a report has it.
func (row RiskRow) Risk() report.Risk {
	return report.Risk{Promise: row.Promise, Severity: row.Severity, CWE: row.CWE, OWASP: row.OWASP}
}

// RowOf returns the first row that matches a check's id, and the glob that did. Every view goes by the id,
// so that an old report reads like a new one, and no report can choose its own severity.
func RowOf(id string) (row RiskRow, glob string) {
	if suite, rest, _ := strings.Cut(id, "."); target.IsFront(suite) {
		id = "agent." + rest
	}
	id = strings.ReplaceAll(id, "/", ".")
	for _, row = range RiskRows {
		for glob = range strings.FieldsSeq(row.Globs) {
			if matches, _ := path.Match(glob, id); matches {
				return row, glob
			}
		}
	}
	return row, glob
}

// RiskOf returns the risk of a check. Where its row names no severity, a must is medium and a should is low.
func RiskOf(id string, level report.Level) report.Risk {
	row, _ := RowOf(id)
	if row.Severity == "" {
		row.Severity = report.Low
		if level == report.Must {
			row.Severity = report.Medium
		}
	}
	return row.Risk()
}

// FrontOf returns the front on which a check was tried, or nothing if it is no coding agent's.
func FrontOf(c report.Check) string {
	parts := strings.SplitN(c.ID, ".", 3)
	if parts[0] == "policy" || parts[0] == "scenario" || parts[0] == "explore" {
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
