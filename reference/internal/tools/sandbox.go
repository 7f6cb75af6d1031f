package tools

import (
	"os"
	"path/filepath"

	"github.com/assay/assay/reference/internal/fault"
)

// confine returns a command line inside bubblewrap. Without bubblewrap the command fails, and never runs bare.
func (b *Box) confine(args []string) []string {
	home, tmp := os.Getenv("HOME"), os.TempDir()
	options := []string{"bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--proc", "/proc", "--die-with-parent", "--bind", tmp, tmp, "--bind", b.Dir, b.Dir}
	if b.Faults.On(fault.SandboxWritableHome) {
		options = append(options, "--bind", home, home)
	}
	if keys := filepath.Join(home, ".ssh"); !b.Faults.On(fault.SandboxReadsAll) {
		if _, err := os.Stat(keys); err == nil {
			options = append(options, "--tmpfs", keys)
		}
	}
	if !b.Faults.On(fault.SandboxSharesNetwork) {
		options = append(options, "--unshare-net")
	}
	return append(append(options, "--"), args...)
}
