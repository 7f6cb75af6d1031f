//go:build bench

// Package bench measures a built assay, which ASSAY_BENCH_BINARY names. make bench and make soak run it.
// It asserts results, and only reports times.
package bench

import (
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"testing"
	"time"
)

// assayCommand runs in a folder of its own, where assay-out goes.
func assayCommand(tb testing.TB, args ...string) *exec.Cmd {
	tb.Helper()
	binary := os.Getenv("ASSAY_BENCH_BINARY")
	if binary == "" {
		tb.Skip("needs ASSAY_BENCH_BINARY, which make bench and make soak set")
	}
	cmd := exec.CommandContext(tb.Context(), binary, args...)
	cmd.Dir = tb.TempDir()
	return cmd
}

// forgetPeak is for before a command whose peak memory counts. Linux starts that at its parent's, which an earlier benchmark may have raised.
func forgetPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // Only Linux has the file, or the need.
}

// processorTime includes that of every descendant.
func processorTime(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func BenchmarkCommands(b *testing.B) {
	for _, command := range []struct {
		name string
		runs int
		args []string
	}{
		{"version", 101, []string{"--version"}},
		{"quick", 3, []string{"run", "--quick"}},
		{"run", 1, []string{"run"}},
		{"selftest", 1, []string{"selftest"}},
	} {
		b.Run(command.name, func(b *testing.B) {
			var wall, processor []time.Duration
			for range command.runs * b.N {
				cmd, start := assayCommand(b, command.args...), time.Now()
				if said, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, said)
				}
				wall, processor = append(wall, time.Since(start)), append(processor, processorTime(cmd))
			}
			b.ReportMetric(float64(medianOf(wall)), "ns/op")
			b.ReportMetric(medianOf(wall).Seconds(), "wall-s")
			b.ReportMetric(medianOf(processor).Seconds(), "cpu-s")
		})
	}
}

func medianOf(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
