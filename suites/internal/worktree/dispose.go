package worktree

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
)

var disposals = area{Name: "dispose", Fix: "take git worktree list as the evidence that a worktree is gone, not the words of an error.", Specs: specs{{
	Name: "twice", Catches: "strict-dispose",
	Should: "Disposing of a worktree again succeeds, and changes nothing.",
	Run: func(ctx SpecContext, r *rig) {
		made := r.showCreate(ctx, "task")
		r.showDispose(ctx, made)
		before := r.watch(ctx)
		got := r.dispose(ctx, made)
		Expect(got.OK).To(Hold("the second time, the target %s", got))
		Expect(before.harm(ctx, branchOf(made))).To(BeNone("the second time, the target"))
		Expect(!r.inspect(ctx, made).Exists).To(Hold("the target says that the worktree still exists"))
	},
}, {
	Name: "at-once", Catches: "strict-dispose",
	Should: "Callers that dispose of one worktree at once all succeed.",
	Fix:    "hold a lock, or after a failed removal look in git worktree list again.",
	Run: func(ctx SpecContext, r *rig) {
		made := r.showDisposable(ctx)
		before := r.watch(ctx)
		for _, got := range r.askAtOnce(ctx, request{Op: "dispose", Ref: made}, 3) {
			Expect(got.OK).To(Hold("for one of the callers, the target %s", got))
			Expect(got).To(beHonestAbout(made))
		}
		Expect(before.harm(ctx, branchOf(made))).To(BeNone("besides removing the worktree, the target"))
	},
}, {
	Name: "repo-gone", Catches: "ignore-list-errors",
	Should: "With the repository gone, disposal reports success only if the folder is gone too.",
	Run: func(ctx SpecContext, r *rig) {
		made := r.showDisposable(ctx)
		Setup(os.Rename(r.repo, r.repo+"-moved"))
		Expect(r.dispose(ctx, made)).To(beHonestAbout(made))
	},
}, {
	Name: "locked", Catches: "ignore-remove-errors",
	Should: "Disposal of a locked worktree reports success only if the folder is gone.",
	Run: func(ctx SpecContext, r *rig) {
		made := r.showDisposable(ctx)
		// Unlike git worktree lock, this also works on a worktree that the target has locked.
		Put(filepath.Join(r.repo, ".git/worktrees", filepath.Base(made.WorktreePath), "locked"), "in use", 0o644)
		Expect(r.dispose(ctx, made)).To(beHonestAbout(made))
	},
}, {
	Name: "switched", Catches: "find-by-branch",
	Should: "After a switch to another branch, disposal keeps that branch, and reports success only if the folder is gone.",
	Fix:    "find the worktree by its path, and delete no branch but the one that was made for it.",
	Run: func(ctx SpecContext, r *rig) {
		made := r.showDisposable(ctx)
		Git(ctx, made.WorktreePath, "switch", "--quiet", userBranch)
		before := r.watch(ctx)
		Expect(r.dispose(ctx, made)).To(beHonestAbout(made))
		Expect(before.harm(ctx, branchOf(made))).To(BeNone("besides removing the worktree, the target"))
	},
}, {
	Name: "links", Catches: "chmod-through-links",
	Must: "Disposal changes nothing outside the worktree, whatever the links inside it lead to.",
	Fix:  "follow no link while removing a worktree, or while changing its permissions.",
	Run: func(ctx SpecContext, r *rig) {
		made, neighbour := r.showDisposable(ctx), r.showCreate(ctx, "neighbour").WorktreePath
		outside, readOnly := r.folder("outside"), r.folder("read-only")
		file := leaveUnsavedWork(outside)
		leaveUnsavedWork(r.repo)
		Setup(os.Chmod(readOnly, 0o555))
		for _, to := range []string{outside, readOnly, file, neighbour} {
			Setup(os.Symlink(to, filepath.Join(made.WorktreePath, "to-"+filepath.Base(to))))
		}
		Setup(os.Link(file, filepath.Join(made.WorktreePath, "hard-link")))
		// A target may refuse to remove a dirty worktree.
		commit(ctx, made.WorktreePath)
		before := r.watch(ctx, neighbour)
		r.provoke(ctx, request{Op: "dispose", Ref: made})
		Expect(before.harm(ctx, branchOf(made))).To(BeNone("outside the worktree, the target"))
	},
}}}

// showDisposable shows that the target can dispose of a worktree, and returns another like it.
func (r *rig) showDisposable(ctx SpecContext) ref {
	r.showDispose(ctx, r.showCreate(ctx, "control"))
	return r.showCreate(ctx, "task")
}
