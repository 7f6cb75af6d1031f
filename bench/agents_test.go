//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/needs"
	"github.com/assay/assay/internal/reportfile"
	"github.com/assay/assay/runner/report"
)

// BenchmarkAgents runs the suite acp on real agents, and reports assay's own share of the processor time.
func BenchmarkAgents(b *testing.B) {
	needs.Bubblewrap(b)
	needs.Program(b, "npm")
	install := exec.CommandContext(b.Context(), "npm", "install", "--no-save", "--ignore-scripts", "--no-audit", "--no-fund")
	install.Dir, _ = filepath.Abs("../interop/agents")
	if said, err := install.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, said)
	}
	modules := filepath.Join(install.Dir, "node_modules")
	opencode := filepath.Join(modules, "opencode-linux-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1), "bin")

	for _, agent := range []string{"codex", "copilot", "gemini", "opencode"} {
		b.Run(agent, func(b *testing.B) {
			out, _ := filepath.Abs("../.cache/bench/" + agent)
			cmd := assayCommand(b, "run", "--sandbox", "bwrap", "--suite", "acp", "--target", agent, "--out", out)
			cmd.Env = append(os.Environ(), fmt.Sprintf("PATH=%s:%s/.bin:%s", opencode, modules, os.Getenv("PATH")))
			b.ResetTimer()
			own := runSampled(b, cmd)
			result, err := reportfile.Read(out)
			if err != nil || result.Count(report.Pass) == 0 || result.Count(report.Error) > 0 {
				b.Fatalf("the run did not judge the agent (%v); see %s", err, out)
			}
			b.ReportMetric(float64(result.DurationMS)/1000, "wall-s")
			b.ReportMetric(processorTime(cmd).Seconds(), "cpu-s")
			b.ReportMetric(100*own.Seconds()/processorTime(cmd).Seconds(), "assay-cpu-%")
		})
	}
}

// runSampled runs the command, and returns the processor time of those of its processes that are assay
// itself. The kernel keeps no such sum, so each is read while it lives, and loses at most its last sample.
func runSampled(b *testing.B, cmd *exec.Cmd) (own time.Duration) {
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	spent := map[int]time.Duration{}
	for ticks := time.Tick(50 * time.Millisecond); ; {
		select {
		case <-ticks:
			sample(cmd.Process.Pid, spent)
		case <-ended:
			for _, one := range spent {
				own += one
			}
			return own
		}
	}
}

// sample goes down through bubblewrap to the workers, and no further.
func sample(pid int, spent map[int]time.Duration) {
	const user, system, tick = 11, 12, 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if _, rest, isAssay := bytes.Cut(stat, []byte(" (assay) ")); isAssay {
		fields := strings.Fields(string(rest))
		inUser, _ := strconv.Atoi(fields[user])
		inSystem, _ := strconv.Atoi(fields[system])
		spent[pid] = time.Duration(inUser+inSystem) * tick
	} else if !bytes.Contains(stat, []byte(" (bwrap) ")) {
		return
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if id, err := strconv.Atoi(child); err == nil {
				sample(id, spent)
			}
		}
	}
}
