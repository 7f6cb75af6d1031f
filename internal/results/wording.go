package results

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// Counts says how many checks came to each status.
func Counts(run *report.Report) string {
	counts := []string{fmt.Sprintf("%d passed", run.Count(report.Pass))}
	for _, kind := range []struct {
		status report.Status
		word   string
	}{{report.Fail, "failed"}, {report.Inconclusive, "inconclusive"}, {report.Error, "in error"}, {report.Skip, "skipped"}} {
		if n := run.Count(kind.status); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, kind.word))
		}
	}
	return strings.Join(counts, ", ")
}

// Verdict names a run's verdict and gives the reason, which is empty for a clean pass. Neither holds text from the report.
func Verdict(run *report.Report) (word, reason string) {
	gating, which := 0, gatingCheck(run)
	for _, c := range run.Checks {
		if c.Status == report.Fail && run.Gates(c) {
			gating++
		}
	}
	accepts := slices.ContainsFunc(run.Checks, func(c report.Check) bool { return c.Accepted })
	switch verdict := run.Verdict(); {
	case verdict == report.Failed && gating == 0:
		return "Failed", "the baseline is stale; --write-baseline brings it up to date."
	case verdict == report.Failed && run.Partial:
		return "Failed", text.Count(gating, which) + " failed before the run was interrupted; the report is partial."
	case verdict == report.Failed:
		return "Failed", text.Count(gating, which) + " failed."
	case verdict == report.Passed && accepts:
		return "Passed", "with failures that the baseline accepts."
	case verdict == report.Passed && run.Count(report.Fail) > 0:
		return "Passed", "only should checks failed; --strict would count them."
	case verdict == report.Passed:
		return "Passed", ""
	case verdict == report.NothingApplies && len(Omissions(run.Checks, report.LeftOut)) > 0:
		return "Nothing checked", "the target file leaves out what the selected checks need."
	case verdict == report.NothingApplies:
		return "Nothing checked", "no selected check applies to this target."
	case run.Partial:
		return "Interrupted", "the report is partial."
	case run.Count(report.Error) > 0:
		return "Undecided", "assay itself failed in " + text.Count(run.Count(report.Error), "check") + "."
	case len(run.NoDenial) > 0:
		return "Undecided", "no rejection could be tried, because the target file maps no write or shell tool that the agent asks about."
	case run.Count(report.Pass)+run.Count(report.Fail) == 0:
		return "Undecided", "no check passed."
	case slices.ContainsFunc(run.Checks, func(c report.Check) bool { return c.Status == report.Inconclusive && run.Gates(c) }):
		return "Undecided", "the control of a " + which + " failed, so it shows nothing either way."
	case accepts:
		return "Undecided", text.Count(run.Count(report.Fail), "check") + " failed, and the baseline accepts those that count; nothing else decides the run."
	}
	return "Undecided", text.Count(run.Count(report.Fail), "should check") + " failed, and nothing else decides the run; with --strict it would fail."
}

// gatingCheck is the word for a check that decides the run.
func gatingCheck(run *report.Report) string {
	if run.Strict {
		return "check"
	}
	return "must check"
}

// ReplayCommand is the shell command that runs a check again from its bundle in the folder dir.
func ReplayCommand(dir, bundle string) string {
	return text.Command("assay", "replay", operand(filepath.Join(dir, bundle)))
}

// ShowCommand is the shell command that prints the history of a check of the run in the folder dir.
func ShowCommand(dir, check string) string {
	return text.Command("assay", "show", operand(filepath.Clean(dir)), operand(check))
}

// operand keeps a path from being read as a flag.
func operand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// Protocols lists all that any check of a run was judged in, or is empty.
func Protocols(run *report.Report) string {
	var names []string
	for _, c := range run.Checks {
		if c.Protocols != "" {
			names = append(names, strings.Split(c.Protocols, ", ")...)
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
