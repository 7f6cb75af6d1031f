//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// BenchmarkReplay plays a scenario on the reference, in which each turn has a write that is allowed or rejected.
func BenchmarkReplay(b *testing.B) {
	for _, turns := range []int{250, 1000} {
		b.Run(fmt.Sprint(turns, "-turns"), func(b *testing.B) {
			var text strings.Builder
			text.WriteString("format: 1\nturns:\n")
			for turn := range turns {
				const entry = "  - {prompt: Go on, model: [{write: {path: %d.txt, content: hello}}], user: [{at: asked, do: %s}]}\n"
				fmt.Fprintf(&text, entry, turn, []string{"allow", "reject"}[turn%2])
			}
			path := filepath.Join(b.TempDir(), "writes.yaml")
			NewWithT(b).Expect(os.WriteFile(path, []byte(text.String()), 0o600)).To(Succeed())
			for b.Loop() {
				cmd := assayCommand(b, "replay", path)
				said, err := cmd.CombinedOutput()
				NewWithT(b).Expect(err).NotTo(HaveOccurred(), "%s", said)
				b.ReportMetric(processorTime(cmd).Seconds(), "cpu-s")
			}
		})
	}
}
