// Package needs lets a test say what it needs of the machine. On a laptop the test is then
// skipped with the reason; in CI, which must run everything, it fails.
package needs

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Bubblewrap requires a bubblewrap that can make namespaces.
func Bubblewrap(t testing.TB) {
	t.Helper()
	if out, err := exec.Command("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true").CombinedOutput(); err != nil {
		lack(t, fmt.Sprintf("a working bubblewrap: %v %s", err, out))
	}
}

// Program requires a program on PATH.
func Program(t testing.TB, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		lack(t, name+" on PATH")
	}
}

func lack(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal("CI needs " + what)
	}
	t.Skip("needs " + what)
}
