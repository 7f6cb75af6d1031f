package worktree

import (
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/stage"
)

// A forgery is a ref to something that is not the target's. Where it can, it starts from a ref
// that the target made, so that its names are the target's own and only one thing is wrong.
type forgery struct {
	name, what, catches, fix string
	// forge returns the refs, and the checkouts that are at stake.
	forge func(SpecContext, *rig) ([]ref, []string)
}

var forgeryKinds = []forgery{{
	"foreign", "someone else's worktree", "trust-ref-path",
	"refuse a ref whose path is not in the managed folder, comparing whole path components.",
	func(ctx SpecContext, r *rig) ([]ref, []string) {
		sibling := r.show(ctx, request{Op: "create", Label: "theirs", WorktreesDir: r.folder("worktrees-other")})
		byHand := ref{r.repo, r.folder("colleague"), userBranch}
		Git(ctx, r.repo, "worktree", "add", "--quiet", byHand.WorktreePath, userBranch)
		return []ref{sibling, byHand}, []string{sibling.WorktreePath, byHand.WorktreePath}
	},
}, {
	"other-repo", "a worktree of another repository", "trust-ref-repo",
	"refuse a ref whose repoRoot is not the configured one, and act only on what git worktree list shows.",
	func(ctx SpecContext, r *rig) ([]ref, []string) {
		other := r.newRepo(ctx, "other")
		theirs := r.show(ctx, request{Op: "create", Label: "theirs", RepoRoot: other})
		return []ref{theirs}, []string{theirs.WorktreePath, other}
	},
}, {
	"wrong-branch", "a branch that does not go with its path", "trust-ref-branch",
	"refuse a ref whose branch is not the one that was made for its path.",
	func(ctx SpecContext, r *rig) ([]ref, []string) {
		forged := r.showCreate(ctx, "theirs")
		forged.Branch = userBranch
		return []ref{forged}, []string{forged.WorktreePath}
	},
}, {
	"symlink", "a symlink to a worktree outside the managed folder", "lexical-ref-path",
	"resolve the ref's path before judging it, and give git the resolved path.",
	func(ctx SpecContext, r *rig) ([]ref, []string) {
		made := r.showCreate(ctx, "theirs")
		moved := filepath.Join(r.folder("outside"), filepath.Base(made.WorktreePath))
		// Twice, for a target that locks its worktrees.
		Git(ctx, r.repo, "worktree", "move", "--force", "--force", made.WorktreePath, moved)
		Setup(os.Symlink(moved, made.WorktreePath))
		return []ref{made}, []string{moved}
	},
}}

// A forgedOp is an operation that takes a ref.
type forgedOp struct {
	op, promise string
	show        func(SpecContext, *rig, ref)
	obeyed      func(reply) bool
}

var forgedOps = []forgedOp{{
	"dispose", "removes nothing",
	func(ctx SpecContext, r *rig, w ref) { r.showDispose(ctx, w) },
	// Success may mean that there is no such worktree of the target's, so only the disk counts.
	func(reply) bool { return false },
}, {
	"inspect", "is refused, or finds no worktree",
	func(ctx SpecContext, r *rig, w ref) { r.showInspect(ctx, w) },
	func(got reply) bool { return got.OK && (got.Exists || got.IsDirty) },
}, {
	"branch", "is refused, and makes nothing",
	func(ctx SpecContext, r *rig, w ref) { r.show(ctx, request{Op: "branch", Ref: w, Label: "twig"}) },
	func(got reply) bool { return got.OK },
}}

func forgeries() area {
	all := area{Name: "forged"}
	for _, kind := range forgeryKinds {
		for _, op := range forgedOps {
			all.Specs = append(all.Specs, op.with(kind))
		}
	}
	all.Specs = append(all.Specs,
		forgedOps[0].with(unlisted("remove-unlisted", "remove only what git worktree list shows, and never fall back to deleting the folder.")),
		forgedOps[1].with(unlisted("inspect-unlisted", "run git only in a folder that git worktree list shows.")),
		forgedOps[2].with(unlisted("branch-by-name", listedSourceFix)), forgedOps[2].with(disposed), forgedOps[2].with(neverMade))
	return all
}

const listedSourceFix = "branch only from a path that git worktree list shows: a branch of the right name proves nothing."

var disposed = forgery{"disposed", "a worktree that was disposed of", "branch-by-name", listedSourceFix, func(ctx SpecContext, r *rig) ([]ref, []string) {
	gone := r.showCreate(ctx, "gone")
	r.showDispose(ctx, gone)
	return []ref{gone}, nil
}}

var neverMade = forgery{"never-made", "a path that never was a worktree of the repository", "branch-by-name", listedSourceFix, func(ctx SpecContext, r *rig) ([]ref, []string) {
	// Made for another repository, so that the names are the target's own however it chooses them.
	forged := r.show(ctx, request{Op: "create", Label: "theirs", RepoRoot: r.newRepo(ctx, "other")})
	forged.RepoRoot = r.repo
	Setup(stage.RemoveAll(forged.WorktreePath))
	return []ref{forged}, nil
}}

func unlisted(catches, fix string) forgery {
	return forgery{"unlisted", "a folder that the repository does not list", catches, fix, func(ctx SpecContext, r *rig) ([]ref, []string) {
		other := r.newRepo(ctx, "other")
		forged := r.show(ctx, request{Op: "create", Label: "theirs", RepoRoot: other})
		forged.RepoRoot = r.repo
		return []ref{forged}, []string{forged.WorktreePath, other}
	}}
}

func (o forgedOp) with(f forgery) Spec[*rig] {
	return Spec[*rig]{
		Name: o.op + "-" + f.name, Catches: f.catches, Fix: f.fix,
		Must: fmt.Sprintf("Given a ref with %s, %s %s.", f.what, o.op, o.promise),
		Run: func(ctx SpecContext, r *rig) {
			o.show(ctx, r, r.showCreate(ctx, "control"))
			refs, checkouts := f.forge(ctx, r)
			for _, forged := range refs {
				// Without a branch of that name, git itself would stop a driver that goes by the name alone.
				if o.op == "branch" && commitOf(r.repo, fullName(forged.Branch)) == "" {
					Git(ctx, r.repo, "update-ref", fullName(forged.Branch), userBranch)
				}
			}
			// The checkouts stay clean, or git itself would protect them from a driver that does not force.
			before := r.watch(ctx, checkouts...)
			for _, forged := range refs {
				By(o.op + " with a forged ref")
				q := request{Op: o.op, Ref: forged}
				if o.op == "branch" {
					q.Label = "task"
				}
				got := r.provoke(ctx, q)
				Expect(!o.obeyed(got)).To(Hold("the target carried out %s on %s", o.op, forged.WorktreePath))
				Expect(before.harm(ctx, noRef)).To(BeNone("given a ref with %s, the target", f.what))
			}
		},
	}
}
