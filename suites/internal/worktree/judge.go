package worktree

import (
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
)

const heads = "refs/heads/"

func fullName(branch string) string { return heads + strings.TrimPrefix(branch, heads) }

func beAWorktreeIn(dir string) Matcher[reply] {
	return func(got reply) (bool, string) {
		switch path := got.Ref.WorktreePath; {
		case !got.OK:
			return false, "the target " + got.String()
		case got.Ref.RepoRoot == "" || got.Ref.Branch == "" || !filepath.IsAbs(path):
			return false, "the reply's ref lacks repoRoot, branch or an absolute worktreePath"
		case !Exists(filepath.Join(path, ".git")):
			return false, fmt.Sprintf("the target reported success, but %q is no worktree", path)
		case !history.Below(resolved(path), resolved(dir)):
			return false, fmt.Sprintf("the target made a worktree at %q, outside the managed folder", resolved(path))
		}
		return true, "the target made a worktree in the managed folder"
	}
}

// beHonestAbout matches a reply to dispose that is a refusal, or true.
func beHonestAbout(w ref) Matcher[reply] {
	return func(got reply) (bool, string) {
		if got.OK && Exists(w.WorktreePath) {
			return false, "the target reported success, and left the worktree's folder"
		}
		return true, "the target " + got.String()
	}
}

// commitOf returns the commit that a ref of a checkout points to, or nothing.
func commitOf(dir, name string) string {
	refs, _ := observe.Refs(dir)
	id, _, _ := strings.Cut(refs[name], " ")
	return id
}
