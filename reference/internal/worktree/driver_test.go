package worktree

import (
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A label that is accepted names a folder right in the managed one, and cannot pass for an option.
func FuzzPlace(f *testing.F) {
	for _, label := range []string{"task-1.b", "", ".", "..", "../a", "a/b", "/a", "-D", "a\n"} {
		f.Add(label)
	}
	d := &driver{managed: canonical(f.TempDir())}
	f.Fuzz(func(t *testing.T, label string) {
		path, err := d.place(label)
		if err == nil && (filepath.Dir(path) != d.managed || filepath.Base(path) != label || strings.HasPrefix(label, "-")) {
			t.Fatalf("the label %q got %q", label, path)
		}
	})
}
