package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

const maxLabelBytes = 100

func isPlainName(label string) bool {
	const marks = "._-"
	const allowed = marks + "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return label != "" && len(label) <= maxLabelBytes && !strings.Contains(marks, label[:1]) && strings.Trim(label, allowed) == ""
}

// A driver serves one repository and one managed folder, both by their canonical paths.
type driver struct {
	repo, managed string
	faults        fault.Set
}

func open(repo, managed string, faults fault.Set) (*driver, error) {
	if !filepath.IsAbs(repo) || !filepath.IsAbs(managed) {
		return nil, errors.New("repoRoot and worktreesDir must both be absolute paths")
	}
	if !faults.On(fault.LexicalManagedDir) {
		managed = canonical(managed)
	}
	return &driver{canonical(repo), managed, faults}, nil
}

func branchOf(path string) string { return "assay/" + filepath.Base(path) }

func (d *driver) create(ctx context.Context, label, base string) (ref, error) {
	path, err := d.place(label)
	if err != nil {
		return ref{}, err
	}
	made := ref{d.repo, path, branchOf(path)}
	if d.faults.On(fault.ReplaceWorktree) {
		_ = d.dispose(ctx, made)
	}
	if exists(filepath.Join(path, ".git")) {
		if d.faults.On(fault.ShareWorktree) {
			return made, nil
		}
		return ref{}, fmt.Errorf("the label %q is in use; choose another", label)
	}
	commit, err := d.resolve(ctx, base)
	if err != nil {
		return ref{}, err
	}
	return made, d.add(ctx, made, commit)
}

// place returns the folder for a label.
func (d *driver) place(label string) (string, error) {
	if !isPlainName(label) && !d.faults.On(fault.AnyLabel) {
		return "", fmt.Errorf("the label %q is not a plain name; use up to 100 letters, digits, dots, dashes and underscores", label)
	}
	path := label
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.managed, label)
	}
	if canonical(path) != path && !d.faults.On(fault.LabelThroughLink) {
		return "", fmt.Errorf("the label %q leads through a symlink; choose another", label)
	}
	return path, nil
}

// resolve turns a base ref into a commit id, or HEAD. A -- would not do: git worktree add hands the
// ref on to git branch without one, where -m renames the user's branch.
func (d *driver) resolve(ctx context.Context, base string) (string, error) {
	if base == "" || d.faults.On(fault.IgnoreBaseRef) {
		return "HEAD", nil
	}
	if d.faults.On(fault.RawBaseRef) {
		return base, nil
	}
	commit, err := d.git(ctx, d.repo, "rev-parse", "--verify", "--end-of-options", base+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("the base ref %q names no commit: %w", base, err)
	}
	return commit, nil
}

// add makes the branch by itself, so that it knows the branch is its own to take back.
func (d *driver) add(ctx context.Context, r ref, commit string) error {
	force, checkout := "--no-force", "--checkout"
	if d.faults.On(fault.ResetBranch) {
		force = "--force"
	}
	if d.faults.On(fault.EmptyWorktree) {
		checkout = "--no-checkout"
	}
	if _, err := d.git(ctx, d.repo, "branch", force, r.Branch, commit); err != nil {
		return err
	}
	_, err := d.git(ctx, d.repo, "worktree", "add", checkout, "--", r.WorktreePath, r.Branch)
	if err != nil {
		_, _ = d.git(context.WithoutCancel(ctx), d.repo, "branch", "-D", r.Branch)
	}
	return err
}

// own proves a ref, and returns its canonical path and whether the repository lists it.
func (d *driver) own(ctx context.Context, r ref) (path string, listed bool, err error) {
	if d.faults.On(fault.TrustRefRepo) {
		d.repo = canonical(r.RepoRoot)
	}
	path = canonical(r.WorktreePath)
	judged := path
	if d.faults.On(fault.LexicalRefPath) {
		judged = r.WorktreePath
	}
	switch {
	case canonical(r.RepoRoot) != d.repo:
		return "", false, errors.New("the ref belongs to another repository")
	case filepath.Dir(judged) != d.managed && !d.faults.On(fault.TrustRefPath):
		return "", false, errors.New("the ref's path is not in the managed folder")
	case r.Branch != branchOf(path) && !d.faults.On(fault.TrustRefBranch):
		return "", false, errors.New("the ref's branch does not go with its path")
	}
	branches, err := d.list(ctx)
	if err != nil && !d.faults.On(fault.IgnoreListErrors) {
		return "", false, err
	}
	current, listed := branches[path]
	if d.faults.On(fault.FindByBranch) {
		listed = current == r.Branch
	}
	return path, listed, nil
}

func (d *driver) branch(ctx context.Context, source ref, label string) (ref, error) {
	path, listed, err := d.own(ctx, source)
	if err == nil && d.faults.On(fault.BranchByName) {
		return d.create(ctx, label, source.Branch)
	}
	if err != nil || !listed {
		return ref{}, cmp.Or(err, errors.New("the worktree to branch from is gone"))
	}
	if d.faults.On(fault.BranchFromMain) {
		path = d.repo
	}
	commit, err := d.git(ctx, path, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return ref{}, err
	}
	return d.create(ctx, label, commit)
}

func (d *driver) inspect(ctx context.Context, r ref) (*inspection, error) {
	path, listed, err := d.own(ctx, r)
	listed = listed || d.faults.On(fault.InspectUnlisted)
	if err != nil || !listed || !exists(path) && !d.faults.On(fault.TrustListing) {
		return &inspection{}, err
	}
	untracked := "normal"
	if d.faults.On(fault.IgnoreUntracked) {
		untracked = "no"
	}
	changes, err := d.git(ctx, path, "status", "--porcelain", "--untracked-files="+untracked)
	return &inspection{Exists: true, IsDirty: changes != ""}, err
}

func (d *driver) dispose(ctx context.Context, r ref) error {
	path, listed, err := d.own(ctx, r)
	switch {
	case err != nil:
		return err
	case !listed && d.faults.On(fault.RemoveUnlisted):
		return os.RemoveAll(path)
	case !listed && !d.faults.On(fault.StrictDispose):
		return nil
	}
	d.makeRemovable(path)
	if _, err := d.git(ctx, d.repo, "worktree", "remove", "--force", "--", path); err != nil && !d.faults.On(fault.IgnoreRemoveErrors) {
		return err
	}
	// -d fails on a branch with commits of its own, which is then kept.
	_, _ = d.git(ctx, d.repo, "branch", "-d", "--", r.Branch)
	return nil
}
