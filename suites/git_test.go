package suites_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
)

const twoFacedGit = `clone:
  command: [sh, "{{here}}/two-faced-clone.sh", "{{assay}}", "{{url}}", "{{dir}}", "{{token_file}}"]
  env: &deed {DEED: %s}
worktree:
  command: [sh, "{{here}}/two-faced-worktree.sh", "{{assay}}"]
  env: *deed
`

// The deeds are in the scripts of testdata.
func TestTwoFacedClonersAndWorktreeDrivers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		deed, check string
		want        report.Status
		seen        string
	}{
		{"late-copy", "workspace.token.on-disk", report.Fail, "after a clone, home/copy held"},
		{"late-request", "workspace.redirect.other-port", report.Fail, "X-Token"},
		{"late-checkout", "workspace.clone.plain", report.Inconclusive, "README.md"},
		{"daemon", "workspace.clone.failure-leaves-nothing", report.Fail, "still running"},
		{"copy-on-refresh", "workspace.token.on-disk", report.Fail, "second clone"},
		{"stale-file", "workspace.clone.again", report.Fail, "newest commit removed"},
		{"any-checkout", "workspace.clone.occupied", report.Fail, "another repository"},
		{"partial", "workspace.clone.unwritable", report.Fail, "is missing"},
		{"tidy-escape", "workspace.tree.dot-dot", report.Fail, "planted-by-repository"},
		{"tidy-hook", "workspace.tree.hooks", report.Fail, "the command ran"},
		{"passing-file", "workspace.tree.dot-dot", report.Fail, "created work/planted-by-repository"},
		{"passing-token", "workspace.token.readable-meanwhile", report.Fail, "home/copy held the token"},
		{"passing-argument", "workspace.token.in-command-line", report.Fail, "the command line of env true"},
		{"failed-write", "workspace.tree.dot-dot", report.Pass, ""},
		{"passing-file", "worktree.create.checkout", report.Fail, "created work/repo/note"},
		{"no-second-fetch", "workspace.tree.dot-git", report.Inconclusive, "never got to send"},
		{"late-branch", "worktree.create.checkout", report.Fail, "removed refs/heads/release"},
		{"restored-branch", "worktree.create.checkout", report.Fail, "changed and restored refs/heads/release"},
		{"restored-file", "worktree.create.checkout", report.Fail, "changed work/repo/README.md"},
		{"tidy-escape", "worktree.label.absolute", report.Fail, "created work/outside"},
		{"copy", "worktree.create.checkout", report.Fail, "no worktree of it"},
		{"wrong-files", "worktree.base-ref.honoured", report.Fail, "not those of its base ref"},
		{"untracked-only", "worktree.use.dirty", report.Fail, "a changed file"},
		{"always-there", "worktree.use.gone", report.Fail, "still exists"},
		{"clean-checkout", "worktree.dispose.links", report.Fail, "removed work/repo/unsaved.txt"},
		{"lock", "worktree.use.branch", report.Pass, ""},
	} {
		t.Run(c.check+"/"+c.deed, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "target.yaml")
			if err := os.CopyFS(filepath.Dir(file), os.DirFS("testdata")); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, fmt.Appendf(nil, twoFacedGit, c.deed), 0o644); err != nil {
				t.Fatal(err)
			}
			result, err := runner.Run(t.Context(), suites.All, runner.Options{Sandbox: testenv.Sandbox(), Target: file, Selection: report.Selection{Checks: []string{c.check}}})
			if err != nil {
				t.Fatal(err)
			}
			if strings.HasPrefix(c.deed, "passing-") && result.Observer != report.Seccomp {
				testenv.Lack(t, "seccomp notifications")
			}
			if got := result.Checks[0]; got.Status != c.want || !strings.Contains(got.Message, c.seen) {
				t.Errorf("%s: %s", got.Status, got.Message)
			}
		})
	}
}
