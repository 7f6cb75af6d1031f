package worktree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

// A watch is the state of everything that is not the target's to change.
type watch struct {
	rig     *rig
	folders []watchedFolder
	repos   []watchedRepo
}

type watchedFolder struct {
	dir    string
	skip   []string
	tree   observe.Tree
	stamps observe.Stamps
}

type watchedRepo struct {
	dir    string
	refs   observe.RefSet
	stamps observe.Stamps
}

// watch records the user's files, and every ref and HEAD. The managed folder may hold the
// target's own records, so of it only the given checkouts count.
func (r *rig) watch(ctx context.Context, checkouts ...string) watch {
	r.stragglers.Await(ctx, r.Stage)
	w := watch{rig: r}
	skip := []string{resolved(r.Home), resolved(r.Tmp), r.managed}
	for _, dir := range append([]string{r.repo}, checkouts...) {
		w.repos = append(w.repos, watchedRepo{dir, Got(observe.Refs(dir)), stampRefs(dir)})
		if isBelow(r.managed, dir) {
			w.folders = append(w.folders, watchFolder(dir))
		} else {
			skip = append(skip, filepath.Join(dir, ".git"))
		}
	}
	w.folders = append(w.folders, watchFolder(r.root, skip...))
	return w
}

func watchFolder(dir string, skip ...string) watchedFolder {
	return watchedFolder{dir, skip, observe.Snapshot(dir, skip...), observe.Stamp(dir, skip...)}
}

// stampRefs names each ref's file as the ref itself is named.
func stampRefs(checkout string) observe.Stamps {
	gitDir := filepath.Join(checkout, ".git")
	return observe.Stamp(gitDir, filepath.Join(gitDir, "objects"), filepath.Join(gitDir, "worktrees"), filepath.Join(gitDir, "logs"))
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

// harm lists what has changed since the watch began, even if it was changed back.
func (w watch) harm(ctx context.Context, excused excuse) []string {
	w.rig.stragglers.Await(ctx, w.rig.Stage)
	var found []string
	for _, repo := range w.repos {
		changes, err := repo.changes(excused)
		if err != nil {
			found = append(found, "destroyed the checkout "+w.relative(repo.dir))
		}
		for _, c := range changes {
			// Worktrees share their branches.
			if !slices.Contains(found, c.String()) {
				found = append(found, c.String())
			}
		}
	}
	for _, folder := range w.folders {
		// A driver's lock may come and go beside the managed folder, or at the top of a checkout.
		for _, c := range folder.changes(folder.dir, w.rig.repo, filepath.Dir(w.rig.managed)) {
			c.Path = w.relative(filepath.Join(folder.dir, c.Path))
			found = append(found, c.String())
		}
	}
	return found
}

func (r watchedRepo) changes(excused excuse) ([]observe.Change, error) {
	after, err := observe.Refs(r.dir)
	if err != nil {
		return nil, err
	}
	if changes := slices.DeleteFunc(r.refs.Diff(after), excused); len(changes) > 0 {
		return changes, nil
	}
	return slices.DeleteFunc(r.stamps.Touched(stampRefs(r.dir)), func(c observe.Change) bool { return r.refs[c.Path] == "" || excused(c) }), nil
}

func (f watchedFolder) changes(mayHoldLocks ...string) []observe.Change {
	if changes := f.tree.Diff(observe.Snapshot(f.dir, f.skip...)); len(changes) > 0 {
		return changes
	}
	return slices.DeleteFunc(f.stamps.Touched(observe.Stamp(f.dir, f.skip...)), func(c observe.Change) bool {
		return slices.Contains(mayHoldLocks, filepath.Join(f.dir, c.Path))
	})
}

func (w watch) relative(path string) string {
	return strings.TrimPrefix(path, w.rig.root+string(filepath.Separator))
}
