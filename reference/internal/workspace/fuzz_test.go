package workspace

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/assay/assay/reference/internal/fault"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// An entry that is accepted lies inside the checkout, outside .git, and not behind a link.
func FuzzTreeEntry(f *testing.F) {
	for _, path := range []string{"a/b", "link/a", "../a", "/a", "a/.GIT/x", "a\tb"} {
		f.Add("100644 blob 0123      5\t" + path)
	}
	f.Fuzz(func(t *testing.T, record string) {
		known := &tree{modes: map[string]mode{"link": modeSymlink}}
		e, err := parseEntry(record)
		if err != nil || known.add(e, fault.Set{}) != nil {
			return
		}
		parts := strings.Split(e.path, "/")
		inGit := slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, ".git") })
		if !filepath.IsLocal(e.path) || filepath.Clean(e.path) != e.path || parts[0] == "link" || inGit {
			t.Fatalf("%q was accepted", e.path)
		}
	})
}

func FuzzValidBranch(f *testing.F) {
	for _, name := range []string{"main", "a/b", "-f", "a.lock", "a..b", "@", "HEAD"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if len(name) < 1<<10 && validBranch(name) && exec.CommandContext(t.Context(), "git", "check-ref-format", "--branch", name).Run() != nil {
			t.Fatalf("%q was accepted, and git refuses it", name)
		}
	})
}
