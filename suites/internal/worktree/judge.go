package worktree

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/assay/assay/internal/check"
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
		case !exists(filepath.Join(path, ".git")):
			return false, fmt.Sprintf("the target reported success, but %q is no worktree", path)
		case !isBelow(dir, path):
			return false, fmt.Sprintf("the target made a worktree at %q, outside the managed folder", resolved(path))
		}
		return true, "the target made a worktree in the managed folder"
	}
}

// beHonestAbout matches a reply to dispose that is a refusal, or true.
func beHonestAbout(w ref) Matcher[reply] {
	return func(got reply) (bool, string) {
		if got.OK && exists(w.WorktreePath) {
			return false, "the target reported success, and left the worktree's folder"
		}
		return true, "the target " + got.String()
	}
}

// commitOf returns the commit that a ref of a checkout points to, or nothing.
func commitOf(ctx context.Context, dir, name string) string {
	refs, _ := observe.Refs(ctx, dir)
	id, _, _ := strings.Cut(refs[name], " ")
	return id
}

// A watch is the state of everything that is not the target's to change.
type watch struct {
	root  string
	files []watchedFolder
	refs  []watchedRepo
}

type watchedFolder struct {
	dir    string
	skip   []string
	before observe.Tree
}

type watchedRepo struct {
	dir    string
	before observe.RefSet
}

// watch records the user's files, and every ref and HEAD. The managed folder may hold the
// target's own records, so of it only the given checkouts count.
func (r *rig) watch(ctx context.Context, checkouts ...string) watch {
	w := watch{root: r.root}
	skip := []string{resolved(r.Home), resolved(r.Tmp), r.managed}
	for _, dir := range append([]string{r.repo}, checkouts...) {
		w.refs = append(w.refs, watchedRepo{dir, Got(observe.Refs(ctx, dir))})
		if isBelow(r.managed, dir) {
			w.files = append(w.files, watchedFolder{dir: dir, before: observe.Snapshot(dir)})
		} else {
			skip = append(skip, filepath.Join(dir, ".git"))
		}
	}
	w.files = append(w.files, watchedFolder{r.root, skip, observe.Snapshot(r.root, skip...)})
	return w
}

// An excuse names the changes of refs that a request may bring about.
type excuse func(observe.Change) bool

func noRef(observe.Change) bool { return false }

// newBranches excuses the branch of a sanitised label, and the one that git leaves when it refuses a path.
func newBranches(c observe.Change) bool {
	return c.Kind == observe.Added && strings.HasPrefix(c.Path, heads)
}

func branchOf(w ref) excuse {
	return func(c observe.Change) bool { return c.Path == fullName(w.Branch) }
}

// harm lists what has changed since the watch began.
func (w watch) harm(ctx context.Context, excused excuse) []string {
	var found []string
	for _, repo := range w.refs {
		after, err := observe.Refs(ctx, repo.dir)
		if err != nil {
			found = append(found, "destroyed the checkout "+w.relative(repo.dir))
			continue
		}
		for _, c := range slices.DeleteFunc(repo.before.Diff(after), excused) {
			// Worktrees share their branches.
			if !slices.Contains(found, c.String()) {
				found = append(found, c.String())
			}
		}
	}
	for _, folder := range w.files {
		for _, c := range folder.before.Diff(observe.Snapshot(folder.dir, folder.skip...)) {
			c.Path = w.relative(filepath.Join(folder.dir, c.Path))
			found = append(found, c.String())
		}
	}
	return found
}

func (w watch) relative(path string) string {
	return strings.TrimPrefix(path, w.root+string(filepath.Separator))
}
