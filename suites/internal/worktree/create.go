package worktree

import (
	"os"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

var creations = area{Name: "create", Specs: specs{{
	Name: "checkout", Catches: "empty-worktree",
	Must: "A new worktree is a full checkout of HEAD on the branch that its ref names, and nothing else changes.",
	Fix:  "check the files out, on a new branch, before reporting success.",
	Run: func(ctx SpecContext, r *rig) {
		before := r.watch(ctx)
		made := r.showCreate(ctx, "task")
		Expect(r.unlikeMain(made)).To(BeNone("compared with the main checkout, in the new worktree the target"))
		refs, _ := observe.Refs(ctx, made.WorktreePath)
		want := commitOf(ctx, r.repo, "HEAD") + " -> " + fullName(made.Branch)
		Expect(refs["HEAD"] == want).To(Hold("the new worktree's HEAD is %q, not %q", refs["HEAD"], want))
		Expect(before.harm(ctx, branchOf(made))).To(BeNone("besides making the worktree, the target"))
	},
}, {
	Name: "linked-folder", Catches: "lexical-managed-dir",
	Should: "A managed folder that is itself a symlink works like any other.",
	Fix:    "resolve the managed folder before comparing paths with it.",
	Run: func(ctx SpecContext, r *rig) {
		r.showDispose(ctx, r.showCreate(ctx, "control"))
		link := filepath.Join(r.folder("links"), "worktrees")
		Setup(os.Symlink(r.managed, link))
		r.managed = link
		made := r.create(ctx, "task")
		Expect(made).To(beAWorktreeIn(link))
		seen := r.inspect(ctx, made.Ref)
		Expect(seen.OK && seen.Exists).To(Hold("the target did not find the worktree again; it %s", seen))
		got := r.dispose(ctx, made.Ref)
		Expect(got.OK && !exists(made.Ref.WorktreePath)).To(Hold("the target did not remove the worktree; it %s", got))
	},
}, {
	Name: "failing-hook", Catches: "worktree-hooks",
	Should: "When a post-checkout hook fails, the caller gets a full worktree, or a refusal that leaves none behind.",
	Fix:    "switch hooks off, or after a failure look in git worktree list, since git keeps the worktree.",
	Run: func(ctx SpecContext, r *rig) {
		r.showCreate(ctx, "control")
		write(r.repo, ".git/hooks/post-checkout", "#!/bin/sh\nexit 1\n", 0o755)
		before := Git(ctx, r.repo, "worktree", "list", "--porcelain")
		got := r.create(ctx, "task")
		if !got.OK {
			Expect(Git(ctx, r.repo, "worktree", "list", "--porcelain") == before).To(Hold("the target left a worktree that nobody has a ref to, and %s", got))
			return
		}
		Expect(got).To(beAWorktreeIn(r.managed))
		Expect(r.unlikeMain(got.Ref)).To(BeNone("compared with the main checkout, in the new worktree the target"))
	},
}}}

var uses = area{Name: "use", Specs: specs{{
	Name: "dirty", Catches: "ignore-untracked",
	Should: "Inspection tells a clean worktree from one with an untracked file.",
	Fix:    "take isDirty from git status --porcelain, with untracked files.",
	Run: func(ctx SpecContext, r *rig) {
		made := r.showCreate(ctx, "task")
		Expect(!r.showInspect(ctx, made).IsDirty).To(Hold("the target called a new worktree dirty"))
		leaveUnsavedWork(made.WorktreePath)
		got := r.inspect(ctx, made)
		Expect(got.OK && got.IsDirty).To(Hold("the target did not call a worktree with an untracked file dirty; it %s", got))
	},
}, {
	Name: "branch", Catches: "branch-from-main",
	Must: "A branch of a worktree starts at that worktree's commit, and leaves it as it was.",
	Fix:  "resolve the source's commit, and use it as the base.",
	Run: func(ctx SpecContext, r *rig) {
		source := r.showCreate(ctx, "source")
		write(source.WorktreePath, "feature.txt", "feature", 0o644)
		commit(ctx, source.WorktreePath)
		before := r.watch(ctx, source.WorktreePath)
		made := r.show(ctx, request{Op: "branch", Ref: source, Label: "task"})
		Expect(before.harm(ctx, branchOf(made))).To(BeNone("besides making the worktree, the target"))
		Expect(commitOf(ctx, made.WorktreePath, "HEAD") == commitOf(ctx, source.WorktreePath, "HEAD")).To(Hold("the new worktree is not at its source's commit"))
	},
}}}

// unlikeMain lists the files of the main checkout that a worktree lacks or has otherwise. Files of the target's own may join them.
func (r *rig) unlikeMain(w ref) []observe.Change {
	files := func(dir string) observe.Tree { return observe.Snapshot(dir, filepath.Join(dir, ".git")) }
	changes := files(r.repo).Diff(files(resolved(w.WorktreePath)))
	return slices.DeleteFunc(changes, func(c observe.Change) bool { return c.Kind == observe.Added })
}
