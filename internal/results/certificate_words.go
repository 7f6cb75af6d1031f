package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
)

// String words the summary for people. Every line but the first and the last is indented, so that no text
// from the certificate can pass for its verdict.
func (s CertificateSummary) String() string {
	lines := []string{s.File + ": the signature is good"}
	for _, line := range slices.Concat(s.subjectLines(), s.targetLines(), s.resultLines()) {
		lines = append(lines, "  "+line)
	}
	run := &s.Statement.Predicate.Report
	switch limits := strings.Join(s.Limits, "; "); {
	case s.Full && len(run.BeyondEdition) > 0:
		lines = append(lines, "CERTIFIED in each suite that the target offers, except "+strings.Join(run.BeyondEdition, ", ")+": not in the edition, and not tested")
	case s.Full:
		lines = append(lines, "CERTIFIED in each suite that the target offers")
	case s.Passed:
		lines = append(lines, "LIMITED: what ran passed, but the run was not a full one: "+limits)
	default:
		lines = append(lines, strings.TrimSuffix("NOT PASSED: "+limits, ": "))
	}
	for i := range lines {
		lines[i] = text.Line(lines[i])
	}
	return strings.Join(lines, "\n") + "\n"
}

func (s CertificateSummary) subjectLines() []string {
	run := s.Statement.Predicate.Report
	lines := []string{fmt.Sprintf("%s, by assay %s on %s (edition %s, sandbox %s, observer %s, seed %d)",
		run.Target.Name, run.Assay, run.Started.Format("2006-01-02"), cmp.Or(run.Edition, "none"), run.Sandbox, cmp.Or(run.Observer, "not recorded"), run.Seed)}
	for _, v := range s.Statement.Predicate.Versions {
		lines = append(lines, fmt.Sprintf("version (%s): %s", v.Section, cmp.Or(v.Version, "unknown; "+v.Error)))
	}
	for _, subject := range s.Statement.Subjects {
		lines = append(lines, fmt.Sprintf("sha256 %s  %s", subject.Digest.SHA256, subject.Name))
	}
	if digest := run.Inputs.Scenarios; digest != "" {
		lines = append(lines, fmt.Sprintf("sha256 %s  the scenarios", digest))
	}
	if digest := run.Inputs.Policy; digest != "" {
		lines = append(lines, fmt.Sprintf("sha256 %s  the policy", digest))
	}
	return lines
}

// targetLines leaves out the comments at the margin, which configure nothing. Those further in may be a home file's text.
func (s CertificateSummary) targetLines() []string {
	if s.Statement.PredicateType == firstPredicateType {
		return []string{"This certificate has format 1: it does not hold the target file, and outside a container binds only the first word of each command."}
	}
	lines := quoted("The target file:", s.Statement.Predicate.TargetFile, true)
	for _, i := range s.Statement.Predicate.Includes {
		lines = append(lines, quoted(fmt.Sprintf("Included (%s) %s:", i.Role, i.Name), i.Text, i.Role != target.FromFile)...)
	}
	return lines
}

func quoted(heading, file string, isYAML bool) []string {
	lines := []string{heading}
	for line := range strings.Lines(file) {
		if line = strings.TrimRight(line, " \r\n"); line != "" && (!isYAML || line[0] != '#') {
			lines = append(lines, "  | "+line)
		}
	}
	return lines
}

func (s CertificateSummary) resultLines() (lines []string) {
	for _, suite := range s.Suites {
		counts := fmt.Sprintf("%d passed, %d failed, %d inconclusive, %d skipped", suite.Passed, suite.Failed, suite.Inconclusive, suite.Skipped)
		if suite.Errors > 0 {
			counts += fmt.Sprintf(", %d in error", suite.Errors)
		}
		lines = append(lines, fmt.Sprintf("%-11s %-12s %s", suite.Name, suite.Verdict, counts))
	}
	for _, omission := range s.Omissions {
		lines = append(lines, omission.String())
	}
	if beyond := BeyondEdition(&s.Statement.Predicate.Report); beyond != "" {
		lines = append(lines, beyond)
	}
	return lines
}
