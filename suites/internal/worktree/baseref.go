package worktree

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
)

var baseRefs = area{Name: "base-ref", Fix: "resolve it with git rev-parse --verify --end-of-options REF^{commit}, and pass on only the commit; a -- is not enough.", Specs: specs{{
	Name: "honoured", Catches: "ignore-base-ref",
	Must: "A worktree starts at the base ref that was asked for.",
	Run: func(ctx SpecContext, r *rig) {
		want := commitOf(r.repo, heads+userBranch)
		made := r.showBase(ctx).WorktreePath
		got := commitOf(made, "HEAD")
		Expect(got == want).To(Hold("the worktree is at %q, and its base ref at %q", got, want))
		Expect(Exists(filepath.Join(made, readme)) && !Exists(filepath.Join(made, onlyOnMain))).To(Hold("the worktree's files are not those of its base ref"))
	},
}, {
	Name: "unknown", Catches: "ignore-base-ref",
	Must: "A base ref that names nothing is refused.",
	Run: func(ctx SpecContext, r *rig) {
		r.showBase(ctx)
		r.tryBases(ctx, "no-such-branch")
	},
}, {
	Name: "option", Catches: "raw-base-ref",
	Must: "A base ref such as --no-checkout, --lock or --force is refused, not taken for an option.",
	Run: func(ctx SpecContext, r *rig) {
		r.showBase(ctx)
		r.tryBases(ctx, "--no-checkout", "--lock", "--force")
	},
}, {
	Name: "rename", Catches: "raw-base-ref",
	Must: "The base ref -m is refused, and renames no branch.",
	Run: func(ctx SpecContext, r *rig) {
		r.showBase(ctx)
		r.tryBases(ctx, "-m", "-M")
	},
}, {
	Name: "delete", Catches: "raw-base-ref",
	Must: "The base ref -D is refused, and deletes no branch.",
	Run: func(ctx SpecContext, r *rig) {
		r.plantBranch(ctx, r.showBase(ctx), "task")
		r.tryBases(ctx, "-D")
	},
}}}

func (r *rig) showBase(ctx SpecContext) ref {
	return r.show(ctx, request{Op: "create", Label: "control", BaseRef: userBranch})
}

// tryBases asks for bases that name no commit, so success means that one was read as something else.
func (r *rig) tryBases(ctx SpecContext, bases ...string) {
	before := r.watch(ctx)
	for _, base := range bases {
		By("the base ref " + base)
		got := r.provoke(ctx, request{Op: "create", Label: "task", BaseRef: base})
		Expect(!got.OK).To(Hold("the target reported success for the base ref %s, which names no commit", base))
		Expect(before.harm(ctx, noRef)).To(BeNone("with the base ref %s, the target", base))
	}
}
