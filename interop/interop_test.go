//go:build interop

// Package interop runs assay on other people's programs, and compares its verdicts with those in expected/.
package interop

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
)

// cache holds what the tests build and install, and their reports. make interop builds assay there.
var cache, _ = filepath.Abs("../.cache/interop")

func run(t *testing.T, dir string, command ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", command, err, out)
	}
}

// judge runs assay in the sandbox, with bin in front of PATH.
func judge(t *testing.T, name, bin string, args ...string) report.Report {
	t.Helper()
	testenv.NeedBubblewrap(t)
	out := filepath.Join(cache, "out", name)
	_ = os.Remove(filepath.Join(out, "report.json"))
	cmd := exec.CommandContext(t.Context(), filepath.Join(cache, "assay"), append([]string{"run", "--sandbox", "bwrap", "--out", out}, args...)...)
	if bin != "" {
		cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	said, _ := cmd.CombinedOutput()
	var result report.Report
	data, err := os.ReadFile(filepath.Join(out, "report.json"))
	if err != nil || json.Unmarshal(data, &result) != nil {
		t.Fatalf("no report:\n%s", said)
	}
	t.Logf("%d passed, %d failed in %.1f s; evidence in %s", result.Count(report.Pass), result.Count(report.Fail), float64(result.DurationMS)/1000, out)
	return result
}

// expect compares a report with expected/NAME.txt, which lists each check that does not pass, with its status.
func expect(t *testing.T, name string, result report.Report) {
	t.Helper()
	update(t, name, slices.DeleteFunc(slices.Clone(result.Checks), func(c report.Check) bool { return c.Status == report.Pass }))
	compare(t, name, result)
}

// update writes expected/NAME.txt anew, if that was asked for.
func update(t *testing.T, name string, checks []report.Check) {
	t.Helper()
	if os.Getenv("ASSAY_UPDATE") != "1" {
		return
	}
	var lines strings.Builder
	for _, c := range checks {
		fmt.Fprintf(&lines, "%s %s", c.ID, c.Status)
		if c.Gap != nil && c.Gap.Cause != report.Absent {
			fmt.Fprintf(&lines, " %s", c.Gap.Cause)
		} else if results.HasOwnRow(c.Violation) {
			fmt.Fprintf(&lines, " %s", c.Violation)
		}
		lines.WriteString("\n")
	}
	if err := os.WriteFile(filepath.Join("expected", name+".txt"), []byte(lines.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}

func compare(t *testing.T, name string, result report.Report) {
	t.Helper()
	expected := readExpected(t, name)
	for _, c := range result.Checks {
		if want := expected.of(c.ID); c.Status != want {
			t.Errorf("%s: %s, want %s. %s", c.ID, c.Status, want, c.Message)
		}
	}
}

type verdicts map[string]report.Status

func (v verdicts) of(id string) report.Status {
	if status, listed := v[id]; listed {
		return status
	}
	return report.Pass
}

func readExpected(t *testing.T, name string) verdicts {
	t.Helper()
	expected := verdicts{}
	for id, o := range readOutcomes(t, name) {
		expected[id] = o.status
	}
	return expected
}

// An outcome is a line of a recording, after the id. A skip has its cause, unless that is that the product lacks something.
// A failure has its violation, if that decides which promises it breaks.
type outcome struct {
	status    report.Status
	cause     report.Cause
	violation string
}

func readOutcomes(t *testing.T, name string) map[string]outcome {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("expected", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	outcomes := map[string]outcome{}
	for line := range strings.Lines(string(data)) {
		id, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		status, cause, _ := strings.Cut(rest, " ")
		o := outcome{status: report.Status(status), cause: report.Cause(cause)}
		if o.status == report.Fail {
			o.cause, o.violation = "", cause
		}
		outcomes[id] = o
	}
	return outcomes
}
