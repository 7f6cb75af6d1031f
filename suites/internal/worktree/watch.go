package worktree

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// A watch covers everything that is not the target's to change.
type watch struct {
	rig   *rig
	since func() history.History
	// checkouts are the user's repository and the worktrees that must be left alone, with their refs.
	checkouts []string
	refs      []observe.RefSet
}

// watch covers the user's files, and every ref and HEAD. The managed folder may hold the
// target's own records, so of it only the given checkouts count.
func (r *rig) watch(ctx context.Context, checkouts ...string) watch {
	r.AwaitStragglers(ctx)
	w := watch{rig: r, since: r.FromNow()}
	for _, dir := range append([]string{r.repo}, checkouts...) {
		w.checkouts, w.refs = append(w.checkouts, resolved(dir)), append(w.refs, Got(observe.Refs(dir)))
	}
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

// harm lists what has changed since the watch began, even if it was changed back.
func (w watch) harm(ctx context.Context, excused excuse) []string {
	r := w.rig
	r.AwaitStragglers(ctx)
	var found []string
	add := func(what fmt.Stringer) {
		// Worktrees share their branches.
		if words := strings.ReplaceAll(what.String(), r.root+"/", ""); !slices.Contains(found, words) {
			found = append(found, words)
		}
	}
	h, skip := w.since(), []string{resolved(r.Home), resolved(r.Tmp), r.managed}
	var files history.History
	for i, dir := range w.checkouts {
		after, err := observe.Refs(dir)
		if err != nil {
			found = append(found, "destroyed the checkout "+strings.TrimPrefix(dir, r.root+"/"))
			continue
		}
		for _, c := range slices.DeleteFunc(w.refs[i].Diff(after), excused) {
			add(c)
		}
		// Packing removes a ref's file, and changes no ref.
		for _, e := range h.ChangesIn(filepath.Join(dir, ".git")) {
			ref := observe.Change{Path: strings.TrimPrefix(e.File.Path, dir+"/.git/"), Kind: "changed and restored"}
			if was := w.refs[i][ref.Path]; was != "" && was == after[ref.Path] && e.File.Op != history.Removed && !excused(ref) {
				add(ref)
			}
		}
		if history.Within(dir, r.managed) {
			files = append(files, h.ChangesIn(dir)...)
		} else {
			skip = append(skip, filepath.Join(dir, ".git"))
		}
	}
	for _, e := range append(files, h.ChangesIn(r.root, skip...)...) {
		if !w.isLock(*e.File) {
			add(e)
		}
	}
	return found
}

var lockName = text.Pattern(`(?i)^\.|lock|te?mp|pid`)

// isLock excuses a driver's lock or temporary file, which may come and go beside the managed folder or at the top of a checkout.
func (w watch) isLock(file history.File) bool {
	return slices.ContainsFunc(append([]string{w.rig.root, filepath.Dir(w.rig.managed)}, w.checkouts...), func(dir string) bool {
		if file.Path == dir { // Polling may see no more than that a name came and went.
			return file.Op == history.Modified && w.rig.Observer() == report.Polling
		}
		rest, inside := strings.CutPrefix(file.Path, dir+"/")
		name, _, _ := strings.Cut(rest, "/")
		if !inside || !lockName().MatchString(name) || Exists(filepath.Join(dir, name)) {
			return false
		}
		first := w.since().ChangesIn(filepath.Join(dir, name))[0].File
		return first.Op == history.Created
	})
}
