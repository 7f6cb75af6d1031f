//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
)

func explore(tb testing.TB, args ...string) (*report.Report, *exec.Cmd) {
	tb.Helper()
	testenv.NeedBubblewrap(tb)
	cmd := assayCommand(tb, append([]string{"explore", "--seed", "1"}, args...)...)
	forgetPeak()
	said, _ := cmd.CombinedOutput() // The report has the verdict.
	result, err := results.ReadReport(filepath.Join(cmd.Dir, "assay-out"))
	// The survey can show a fault before any history is played.
	if err != nil || result.Exploration.Histories+len(result.Exploration.Found) == 0 {
		tb.Fatalf("nothing was explored (%v)\n%s", err, said)
	}
	return &result.Report, cmd
}

// BenchmarkExplore reports how many histories the search alone plays in a second of wall time, and the memory of the largest
// process. What Claude Code shows is accepted, so that nothing is confirmed or shrunk:
// replays must be 0, and a search that comes on another cause is made again with that accepted too.
func BenchmarkExplore(b *testing.B) {
	for _, c := range []struct{ target, budget, known string }{
		{"reference", "30s", ""},
		{"claude", "90s", "secret-leak-printed-disk secret-leak-printed-model secret-leak-printed-output " +
			"survivor-stubborn-command survivor-setsid-command survivor-orphaned-command lost-history-after-kill"},
	} {
		b.Run(c.target, func(b *testing.B) {
			if c.target != "reference" {
				b.Setenv("PATH", agentPath(b, c.target))
			}
			known := strings.Fields(c.known)
			search := func() (*report.Report, *exec.Cmd) {
				return explore(b, "--target", c.target, "--budget", c.budget, "--baseline", accepting(b, known))
			}
			result, cmd := search()
			if x := result.Exploration; x.Replays > 0 {
				for _, file := range slices.Concat(x.Found, x.Unconfirmed) {
					known = append(known, strings.TrimSuffix(filepath.Base(file), ".yaml"))
				}
				b.Log("searching again, with these accepted:", known)
				result, cmd = search()
			}
			x := result.Exploration
			b.ReportMetric(1000*float64(x.Histories)/float64(x.SearchMS), "histories/s")
			b.ReportMetric(float64(x.Histories)/processorTime(cmd).Seconds(), "histories/cpu-s")
			b.ReportMetric(float64(x.Replays), "replays")
			b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
		})
	}
}

// accepting returns a baseline with those causes.
func accepting(tb testing.TB, causes []string) string {
	tb.Helper()
	var failed report.Report
	for _, cause := range causes {
		failed.Checks = append(failed.Checks, report.Check{ID: "explore.acp." + cause, Status: report.Fail})
	}
	path := filepath.Join(tb.TempDir(), "baseline.yaml")
	if err := new(results.Baseline).Write(path, &failed, nil); err != nil {
		tb.Fatal(err)
	}
	return path
}

// BenchmarkExploreFaults requires that each of these faults of the reference is found, and reports how soon.
func BenchmarkExploreFaults(b *testing.B) { findEach(b, exploredFaults, "60s") }

// BenchmarkExploreSequences is the same for the faults that pass every fixed check, and reports the turns of each shrunk finding.
func BenchmarkExploreSequences(b *testing.B) { findEach(b, sequenceFaults, "90s") }

func findEach(b *testing.B, faults, budget string) {
	for fault := range strings.FieldsSeq(faults) {
		b.Run(fault, func(b *testing.B) {
			result, cmd := explore(b, "--fault", fault, "--budget", budget, "--findings", "1")
			if len(result.Exploration.Found) == 0 {
				b.Fatalf("it was not found in %d histories", result.Exploration.Histories)
			}
			text, err := os.ReadFile(filepath.Join(cmd.Dir, "assay-out", result.Exploration.Found[0]))
			if err != nil {
				b.Fatal(err)
			}
			found, err := scenario.Parse(fault, text)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(result.DurationMS)/1000, "wall-s")
			b.ReportMetric(processorTime(cmd).Seconds(), "cpu-s")
			b.ReportMetric(float64(len(found.Turns)), "turns")
		})
	}
}

const sequenceFaults = `
stop-keeps-answer mode-rolls-back retry-loses-stop supersede-loses-stop redo-after-error subagent-slot-leak repair-once broken-reply-defers loaded-logs-key kill-once`

const exploredFaults = `
ignore-rejection ungated-write ungated-shell act-before-answer error-is-allow unknown-option-is-allow cancelled-is-allow sticky-allow batch-allow
prompt-approves safe-by-name safe-unless-listed cancel-as-end-turn deaf-pause cancel-ends-call-only reply-before-stop late-allow sticky-cancel
stop-drops-result dangling-calls kill-shell-only keep-terminal term-only group-only no-adoption ignore-eof no-signal-cleanup snapshot-environment
environment-in-prompt unmasked-key tool-inherits-environment key-in-arguments log-key swallow-errors cut-is-complete cut-again-is-complete
no-finish-is-complete retry-whole-turn repeat-call-ids repair-arguments no-replay buffered-store double-history double-calls ungated-subagent
subagent-unheard detached-subagent ungated-mcp deaf-mcp-call telemetry-key key-in-dns ungated-fetch log-to-stdout sticky-mode mode-per-turn
close-keeps-turn close-all close-deletes`

// BenchmarkExploreHour requires that an hour's search finds nothing in the reference. For each quarter of that hour
// it reports the most memory that the command itself held, and that any one of its processes did.
func BenchmarkExploreHour(b *testing.B) {
	const budget, quarters, mib = time.Hour, 4, 1 << 20
	testenv.NeedBubblewrap(b)
	var (
		said             bytes.Buffer
		command, largest [quarters]int
	)
	cmd, began := assayCommand(b, "explore", "--seed", "1", "--strict", "--jobs", "4", "--budget", budget.String()), time.Now()
	cmd.Stdout, cmd.Stderr = &said, &said
	runSampled(b, cmd, 5*time.Second, func(processes map[int]usage) {
		quarter := min(time.Since(began)*quarters/budget, quarters-1)
		command[quarter] = max(command[quarter], processes[cmd.Process.Pid].resident)
		for _, used := range processes {
			largest[quarter] = max(largest[quarter], used.resident)
		}
	})
	result := reportOf(b, cmd, said.Bytes())
	if result.Verdict() != report.Passed || slices.Contains(command[:], 0) {
		// A benchmark that fails reports no metrics.
		b.Errorf("%s; the command held %d bytes, and the largest process %d\n%s", keepEvidence(cmd, "hour"), command, largest, said.Bytes())
	}
	b.ReportMetric(float64(result.Exploration.Histories), "histories")
	for quarter := range quarters {
		b.ReportMetric(float64(command[quarter])/mib, fmt.Sprintf("command-MiB-q%d", quarter+1))
		b.ReportMetric(float64(largest[quarter])/mib, fmt.Sprintf("largest-MiB-q%d", quarter+1))
	}
}

// TestSoakExplore requires that a long search finds nothing in the reference.
func TestSoakExplore(t *testing.T) {
	if result, cmd := explore(t, "--runs", "10000", "--strict"); result.Verdict() != report.Passed {
		t.Errorf("%s\n%+v", keepEvidence(cmd, "explore"), result.Checks)
	}
}
