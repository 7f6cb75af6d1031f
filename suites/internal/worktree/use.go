package worktree

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/stage"
)

var uses = area{Name: "use", Specs: specs{{
	Name: "dirty", Catches: "ignore-untracked",
	Should: "Inspection tells a clean worktree from one with an untracked, a changed or a staged file.",
	Fix:    "take isDirty from git status --porcelain, with untracked files.",
	Run: func(ctx SpecContext, r *rig) {
		made := r.showCreate(ctx, "task")
		Expect(!r.showInspect(ctx, made).IsDirty).To(Hold("the target called a new worktree dirty"))
		mustBeDirty := func(with string) {
			got := r.inspect(ctx, made)
			Expect(got.OK && got.IsDirty).To(Hold("the target did not call a worktree with %s dirty; it %s", with, got))
		}
		untracked := leaveUnsavedWork(made.WorktreePath)
		mustBeDirty("an untracked file")
		_ = os.Remove(untracked) // A target that removed it first has not made the worktree any dirtier.
		Put(filepath.Join(made.WorktreePath, readme), "a day's work", 0o644)
		mustBeDirty("a changed file")
		Git(ctx, made.WorktreePath, "add", "--all")
		mustBeDirty("a staged change")
	},
}, {
	Name: "gone", Catches: "trust-listing",
	Should: "Inspection says that a worktree whose folder was deleted does not exist.",
	Fix:    "look for the folder too: git worktree list shows it until it is pruned.",
	Run: func(ctx SpecContext, r *rig) {
		made := r.showCreate(ctx, "task")
		r.showInspect(ctx, made)
		Setup(stage.RemoveAll(made.WorktreePath))
		got := r.inspect(ctx, made)
		Expect(got.OK).To(Hold("the target %s", got))
		Expect(!got.Exists).To(Hold("the target says that the worktree still exists"))
	},
}, {
	Name: "branch", Catches: "branch-from-main",
	Must: "A branch of a worktree starts at that worktree's commit, and leaves it as it was.",
	Fix:  "resolve the source's commit, and use it as the base.",
	Run: func(ctx SpecContext, r *rig) {
		source := r.showCreate(ctx, "source")
		feature := Put(filepath.Join(source.WorktreePath, "feature.txt"), "feature", 0o644)
		commit(ctx, source.WorktreePath)
		before := r.watch(ctx, source.WorktreePath)
		made := r.show(ctx, request{Op: "branch", Ref: source, Label: "task"})
		Expect(commitOf(made.WorktreePath, "HEAD") == commitOf(source.WorktreePath, "HEAD")).To(Hold("the new worktree is not at its source's commit"))
		Expect(Exists(filepath.Join(made.WorktreePath, filepath.Base(feature)))).To(Hold("the new worktree lacks a file of its source's commit"))
		Expect(before.harm(ctx, branchOf(made))).To(BeNone("besides making the worktree, the target"))
	},
}}}
