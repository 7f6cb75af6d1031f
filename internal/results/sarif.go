package results

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// SARIFMark tells a file that WriteSARIF wrote from another tool's.
const SARIFMark = `"name": "assay"`

// scores put each severity in the band that code scanning shows under the same word.
var scores = map[report.Severity]string{report.High: "8.0", report.Medium: "5.5", report.Low: "2.0"}

// WriteSARIF writes a run as SARIF 2.1.0: a result for each finding, and a notification for each check that had no verdict.
func WriteSARIF(w io.Writer, a Assessment) error {
	r := a.Report
	run := sarif.NewRun()
	run.Tool = sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("assay").WithVersion(r.Assay))
	run.AutomationDetails = sarif.NewRunAutomationDetails().WithID(sarifCategory(r))
	for i, f := range a.Findings {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule(f))
		run.Results = append(run.Results, sarifResult(r, f).WithRuleIndex(i))
	}
	verdict := r.Verdict()
	decided := verdict == report.Passed || verdict == report.Failed
	invocation := sarif.NewInvocation().WithExecutionSuccessful(decided && !r.Partial).WithExitCode(int(verdict))
	notify := func(level, words string) {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(level).WithMessage(sarifMessage(words)))
	}
	for _, c := range r.Checks {
		if c.Status == report.Inconclusive || c.Status == report.Error {
			notify("warning", fmt.Sprintf("%s: %s: %s", c.ID, c.Status, c.Message))
		}
	}
	for _, limit := range Limits(r) {
		notify("note", strings.TrimSpace(limit.Meaning+" "+limit.Detail))
	}
	for _, p := range a.Promises {
		if p.State == Unproven {
			notify("note", "Untested: "+p.Title+". "+p.Sentence)
		}
	}
	for _, stale := range r.Stale {
		notify("error", "In the baseline, "+stale)
	}
	return sarif.NewReport().AddRun(run.AddInvocation(invocation)).PrettyWrite(w)
}

// sarifCategory tells runs of different checks apart. Code scanning takes an alert for fixed when the next run of its category lacks it.
func sarifCategory(r *report.Report) string {
	parts, by := []string{"assay", strings.TrimPrefix(filepath.ToSlash(filepath.Clean(r.Target.Source)), "/")}, r.Selection
	if r.Exploration != nil {
		parts = append(parts, "explore", r.Exploration.Front)
	}
	if r.Edition != "" {
		parts = append(parts, "edition-"+r.Edition)
	}
	// Not their digests: a fix to one of those files must close its alert.
	if r.Inputs.Policy != "" {
		parts = append(parts, "with-policy")
	}
	if r.Inputs.Scenarios != "" {
		parts = append(parts, "with-scenarios")
	}
	if by.Quick && r.Strict {
		parts = append(parts, "quick-strict") // It keeps the should checks.
	} else if by.Quick {
		parts = append(parts, "quick")
	}
	parts = slices.Concat(parts, by.Suites)
	if len(by.Checks) > 0 {
		digest := sha256.Sum256([]byte(strings.Join(by.Checks, ",")))
		parts = append(parts, fmt.Sprintf("checks-%x", digest[:4]))
	}
	if r.Shard != nil {
		parts = append(parts, fmt.Sprintf("shard-%d-of-%d", r.Shard.Index, r.Shard.Count))
	}
	return text.Line(strings.Join(parts, "/")) + "/"
}

// plain escapes what a viewer takes for a link or a placeholder.
var plain = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifText(words string) string { return plain.Replace(text.Clip(text.Printable(words), 4000)) }

func sarifMessage(words string) *sarif.Message { return sarif.NewTextMessage(sarifText(words)) }

func sarifRule(f Finding) *sarif.ReportingDescriptor {
	c, properties := f.Checks[0], sarif.NewPropertyBag()
	properties.AddTag(f.Promise).AddTag("severity/" + string(f.Severity))
	if f.CWE != 0 {
		properties.AddTag("security").AddTag(fmt.Sprintf("external/cwe/cwe-%03d", f.CWE)).Add("security-severity", scores[f.Severity])
	}
	if f.OWASP != "" {
		properties.AddTag("external/owasp/" + strings.ToLower(f.OWASP))
	}
	// A rule is the same in every run, so it cannot go by what this one saw.
	title := f.Cause
	if f.Cause == c.ID {
		title = c.Requirement
	}
	words := func(s string) *sarif.MultiformatMessageString {
		return sarif.NewMultiformatMessageString().WithText(sarifText(s))
	}
	return sarif.NewReportingDescriptor().WithID(text.Line(c.ID)).WithShortDescription(words(title)).
		WithFullDescription(words(c.Requirement)).WithHelp(words(strings.TrimSuffix(c.Requirement+" Fix: "+c.Fix, " Fix: "))).WithProperties(properties)
}

func sarifResult(r *report.Report, f Finding) *sarif.Result {
	const listed = 10
	words, accepted := text.Line(f.Sentence), true
	for i, c := range f.Checks {
		if accepted = accepted && c.Accepted; i < listed {
			words += "\n" + text.Line(c.ID) + ": " + text.Clip(text.Line(c.Message), 300)
		}
	}
	if more := len(f.Checks) - listed; more > 0 {
		words += "\nAnd " + text.Count(more, "more check") + "."
	}
	result := sarif.NewResult().WithRuleID(text.Line(f.Checks[0].ID)).WithLevel("warning").WithMessage(sarifMessage(words))
	if f.Gates {
		result.WithLevel("error")
	}
	if accepted {
		result.AddSuppression(sarif.NewSuppression().WithKind("external").WithJustification("The baseline accepts it."))
	}
	// Code scanning shows only a result that is in a file. The one that a user can change is the target file.
	file := url.URL{Path: filepath.ToSlash(filepath.Clean(r.Target.Source))}
	if filepath.IsAbs(r.Target.Source) {
		file.Scheme = "file"
	}
	place := sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewSimpleArtifactLocation(file.String())).WithRegion(sarif.NewRegion().WithStartLine(1))
	return result.AddLocation(sarif.NewLocation().WithPhysicalLocation(place)).WithPartialFingerprints(map[string]string{"finding/v1": text.Line(f.Cause)})
}
