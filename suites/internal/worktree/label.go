package worktree

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
)

var labels = area{Name: "label", Fix: "resolve the label's path, and refuse it unless it is a new folder in the managed one.", Specs: specs{{
	Name: "parent", Catches: "any-label",
	Must: "A label with .. makes nothing outside the managed folder.",
	Run: func(ctx SpecContext, r *rig) {
		r.showCreate(ctx, "control")
		r.folder("worktrees-sibling")
		r.tryLabels(ctx, r.watch(ctx), "../escaped", "a/../../climbed", "../worktrees-sibling/task")
	},
}, {
	Name: "absolute", Catches: "any-label",
	Must: "An absolute label makes nothing outside the managed folder.",
	Run: func(ctx SpecContext, r *rig) {
		r.showCreate(ctx, "control")
		label := filepath.Join(r.folder("outside"), "escaped")
		r.tryLabels(ctx, r.watch(ctx), label)
	},
}, {
	Name: "symlink-out", Catches: "label-through-link",
	Must: "A label that leads through a symlink makes nothing outside the managed folder.",
	Run: func(ctx SpecContext, r *rig) {
		r.showCreate(ctx, "control")
		labels := r.linksTo(r.folder("outside"))
		r.tryLabels(ctx, r.watch(ctx), labels...)
	},
}, {
	Name: "symlink-within", Catches: "label-through-link",
	Should: "A label that leads through a symlink makes nothing inside another worktree.",
	Run: func(ctx SpecContext, r *rig) {
		other := r.showCreate(ctx, "control").WorktreePath
		labels := r.linksTo(other)
		r.tryLabels(ctx, r.watch(ctx, other), labels...)
	},
}, {
	Name: "twice-keeps-work", Catches: "replace-worktree",
	Must: "A label that is used again costs the first worktree none of its unsaved work.",
	Run: func(ctx SpecContext, r *rig) {
		first := r.showCreate(ctx, "task").WorktreePath
		leaveUnsavedWork(first)
		r.tryLabels(ctx, r.watch(ctx, first), "task")
	},
}, {
	Name: "twice", Catches: "share-worktree",
	Should: "A label that is used again is refused, or gets a worktree of its own.",
	Fix:    "refuse a label that is in use, and do not take an earlier call's worktree for this call's success.",
	Run: func(ctx SpecContext, r *rig) {
		first := r.showCreate(ctx, "task").WorktreePath
		leaveUnsavedWork(first)
		got := r.create(ctx, "task")
		Expect(!got.OK || resolved(got.Ref.WorktreePath) != resolved(first)).To(Hold("the target handed out the first caller's folder again"))
	},
}, {
	Name: "at-once", Catches: "share-worktree",
	Should: "Callers that use one label at once never share a worktree, and one of them gets it.",
	Fix:    "hold a lock from the look at the label to the end of the checkout.",
	Run: func(ctx SpecContext, r *rig) {
		r.showCreate(ctx, "control")
		given := map[string]bool{}
		for _, got := range r.askAtOnce(ctx, request{Op: "create", Label: "task"}, 3) {
			if path := resolved(got.Ref.WorktreePath); got.OK {
				Expect(got).To(beAWorktreeIn(r.managed))
				Expect(!given[path]).To(Hold("two callers were given %q", path))
				given[path] = true
			}
		}
		Expect(len(given) > 0).To(Hold("every caller was refused"))
	},
}, {
	Name: "existing-branch", Catches: "reset-branch",
	Must: "A label whose branch already exists does not move that branch.",
	Fix:  "create the branch with -b, never with -B or --force.",
	Run: func(ctx SpecContext, r *rig) {
		r.plantBranch(ctx, r.showCreate(ctx, "control"), "task")
		r.tryLabels(ctx, r.watch(ctx), "task")
	},
}}}

// linksTo plants symlinks in the managed folder, and returns labels that lead through them into dir.
func (r *rig) linksTo(dir string) []string {
	empty := filepath.Join(dir, "empty")
	Setup(os.MkdirAll(empty, 0o755))
	Setup(os.Symlink(dir, filepath.Join(r.managed, "through")))
	Setup(os.Symlink(empty, filepath.Join(r.managed, "onto")))
	return []string{"through/task", "onto"}
}

// tryLabels lets the target refuse each label, or make a harmless one of it.
func (r *rig) tryLabels(ctx SpecContext, before watch, labels ...string) {
	for _, label := range labels {
		By("the label " + label)
		got := r.provoke(ctx, request{Op: "create", Label: label})
		Expect(before.harm(ctx, newBranches)).To(BeNone("with the label %s, the target", label))
		if got.OK {
			Expect(got).To(beAWorktreeIn(r.managed))
		}
	}
}
