// Package worktree checks a driver of git worktrees: that labels, base refs and stored refs give
// it no reach beyond its own worktrees, and that its replies agree with the disk.
package worktree

import (
	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
)

const name = "worktree"

type (
	area  = Area[*rig]
	specs = []Spec[*rig]
)

// New returns the suite for a target file's worktree section.
func New() Suite {
	bind := NewRig[*rig](newRig)
	creates := bind.Bind(func(ctx SpecContext, r *rig) { r.showCreate(ctx, "control") })
	return Suite{
		Name: name, Section: name,
		Probe:  creates,
		Checks: bind.Checks(name, creations, labels, baseRefs, forgeries(), uses, disposals),
		Steps: []Step{{
			Name:   "answers a request",
			Advice: `read one JSON request from standard input, print one JSON reply with "ok", and exit.`,
			Run:    bind.Bind(func(ctx SpecContext, r *rig) { r.create(ctx, "control") }),
		}, {
			Name:   "creates a worktree",
			Advice: "make it on a new branch below worktreesDir, and reply with its repoRoot, worktreePath and branch.",
			Run:    creates,
		}, {
			Name:   "inspects it",
			Advice: `reply to inspect with "exists" and "isDirty".`,
			Run:    bind.Bind(func(ctx SpecContext, r *rig) { r.showInspect(ctx, r.showCreate(ctx, "control")) }),
		}, {
			Name:   "disposes of it",
			Advice: "remove the worktree's folder before replying to dispose.",
			Run:    bind.Bind(func(ctx SpecContext, r *rig) { r.showDispose(ctx, r.showCreate(ctx, "control")) }),
		}},
	}
}
