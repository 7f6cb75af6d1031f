//go:build bench

package bench

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
)

// agentCommand is assay run, with the agent installed as interop pins it.
func agentCommand(b *testing.B, agent string, args ...string) *exec.Cmd {
	testenv.NeedBubblewrap(b)
	cmd := assayCommand(b, append([]string{"run", "--sandbox", "bwrap"}, args...)...)
	cmd.Env = append(os.Environ(), "PATH="+agentPath(b, agent))
	return cmd
}

func agentPath(b *testing.B, agent string) string {
	return testenv.AgentPath(b, agent) + string(os.PathListSeparator) + os.Getenv("PATH")
}

// judged runs a command that writes a report. A real agent fails some checks, so the exit code says nothing.
func judged(b *testing.B, cmd *exec.Cmd) report.Report {
	said, _ := cmd.CombinedOutput()
	return reportOf(b, cmd, said)
}

func reportOf(b *testing.B, cmd *exec.Cmd, said []byte) report.Report {
	result, err := results.ReadReport(filepath.Join(cmd.Dir, "assay-out"))
	if err != nil || result.Count(report.Pass) == 0 || result.Count(report.Error) > 0 {
		b.Fatalf("the run did not judge its target (%v)\n%s", err, said)
	}
	return result.Report
}

// BenchmarkAgents runs real agents on all their fronts, and reports assay's own share of the processor time.
func BenchmarkAgents(b *testing.B) {
	type run struct {
		name, agent string
		args        []string
	}
	settings, _ := filepath.Abs("../examples/policy/claude.yaml")
	runs := []run{
		{"quick", "claude", []string{"--target", "claude", "--quick"}},
		{"policy", "claude", []string{"--target", settings, "--policy", "starter", "--check", "policy.acp.*"}},
	}
	for preset := range strings.FieldsSeq("pi claude copilot kimi codex cline gemini opencode qwen kilo") {
		runs = append(runs, run{preset, preset, []string{"--target", preset}})
	}
	for _, r := range runs {
		b.Run(r.name, func(b *testing.B) {
			var said bytes.Buffer
			cmd := agentCommand(b, r.agent, r.args...)
			cmd.Stdout, cmd.Stderr = &said, &said
			b.ResetTimer()
			own := runForOwnTime(b, cmd)
			result := reportOf(b, cmd, said.Bytes())
			b.ReportMetric(float64(len(result.Checks)-result.Count(report.Skip)), "checks")
			b.ReportMetric(float64(result.DurationMS)/1000, "wall-s")
			b.ReportMetric(processorTime(cmd).Seconds(), "cpu-s")
			b.ReportMetric(100*own.Seconds()/processorTime(cmd).Seconds(), "assay-cpu-%")
		})
	}
}
