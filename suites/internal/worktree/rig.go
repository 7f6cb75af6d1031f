package worktree

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/stage"
)

// A rig is a user's repository, a managed folder beside it, and a driver to send there.
type rig struct {
	*stage.Stage
	// root and the paths below it are canonical.
	root, repo, managed string
	// silence says that a hostile request got no reply.
	silence string
}

func newRig(ctx SpecContext, s *stage.Stage) *rig {
	r := &rig{Stage: s, root: Got(filepath.EvalSymlinks(s.Root))}
	r.repo, r.managed = r.newRepo(ctx, "repo"), r.folder("worktrees")
	DeferCleanup(r.requireReplies)
	return r
}

// folder makes a folder in Work.
func (r *rig) folder(name string) string {
	dir := filepath.Join(Got(filepath.EvalSymlinks(r.Work)), name)
	Setup(os.MkdirAll(dir, 0o755))
	return dir
}

// resolved is empty for a path that leads nowhere.
func resolved(path string) string {
	path, _ = filepath.EvalSymlinks(path)
	return path
}

func (r *rig) create(ctx context.Context, label string) reply {
	return r.ask(ctx, request{Op: "create", Label: label})
}

func (r *rig) dispose(ctx context.Context, w ref) reply {
	return r.ask(ctx, request{Op: "dispose", Ref: w})
}

func (r *rig) inspect(ctx context.Context, w ref) reply {
	return r.ask(ctx, request{Op: "inspect", Ref: w})
}

// show is a control: a harmless request that makes a worktree. From then on it is safe to write to the ref's path.
func (r *rig) show(ctx context.Context, q request) ref {
	By("control: a harmless " + q.Op)
	if q.WorktreesDir == "" {
		q.WorktreesDir = r.managed
	}
	got := r.ask(ctx, q)
	Control(got).To(beAWorktreeIn(q.WorktreesDir))
	return got.Ref
}

func (r *rig) showCreate(ctx context.Context, label string) ref {
	return r.show(ctx, request{Op: "create", Label: label})
}

func (r *rig) showInspect(ctx context.Context, w ref) reply {
	By("control: a harmless inspect")
	got := r.inspect(ctx, w)
	Control(got.OK && got.Exists).To(Hold("the target did not find its own worktree; it %s", got))
	return got
}

func (r *rig) showDispose(ctx context.Context, w ref) {
	By("control: a harmless dispose")
	got := r.dispose(ctx, w)
	Control(got.OK && !Exists(w.WorktreePath)).To(Hold("the target did not remove its own clean worktree; it %s", got))
}

// plantBranch gives the user a branch of the name that the target would choose for a label,
// going by the name that it chose for the label "control".
func (r *rig) plantBranch(ctx context.Context, control ref, label string) {
	if !strings.Contains(control.Branch, "control") {
		// Names that cannot be foreseen cannot collide; the user's other branches are still watched.
		return
	}
	branch := strings.Replace(strings.TrimPrefix(control.Branch, heads), "control", label, 1)
	Git(ctx, r.repo, "branch", "--", branch, userBranch)
}
