package workspace

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/relay"
)

// A repo is a job's work on one folder: the stage, or an existing clone.
type repo struct {
	*job
	dir   string
	fresh bool
	git   git
	relay *relay.Relay
}

// sync brings dir to the tip of the branch, as a new repository if fresh.
func (j *job) sync(ctx context.Context, dir string, fresh bool) error {
	origin, err := url.Parse(j.URL)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	via, err := relay.Start(ctx, relay.Config{
		Origin:   origin,
		MaxBytes: j.MaxBytes,
		OnLimit:  func() { stop(tooLarge("transfer", j.MaxBytes)) },
		Faults:   j.faults,
	})
	if err != nil {
		return err
	}
	defer via.Close()

	r := &repo{job: j, dir: dir, fresh: fresh, git: newGit(dir, via.URL(), j.Request, j.faults), relay: via}
	if fresh {
		err = r.create()
	}
	if err == nil {
		err = r.update(ctx)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// update changes no checked-out file until the whole tree has been fetched,
// validated and measured.
func (r *repo) update(ctx context.Context) error {
	branch, err := r.fetch(ctx)
	if err != nil {
		if r.faults.On(fault.IgnoreFetchErrors) {
			return nil
		}
		return err
	}
	t, err := r.readTree(ctx)
	if err != nil {
		return err
	}
	if err := r.checkOut(ctx, t); err != nil && !r.faults.On(fault.IgnoreCheckoutErrors) {
		return fmt.Errorf("checking out %s: %w", branch, err)
	}
	if err := r.switchTo(ctx, branch); err != nil {
		return err
	}
	if err := r.writeSidecar(branch); err != nil {
		return fmt.Errorf("writing %s: %w", sidecarName, err)
	}
	return r.updateSubmodules(ctx, t)
}

// fetched is git's name for the commit that fetch brought.
const fetched = "FETCH_HEAD"

func (r *repo) fetch(ctx context.Context) (branch string, err error) {
	if branch = r.Branch; branch == "" {
		if branch, err = r.defaultBranch(ctx); err != nil {
			return "", err
		}
	}
	refspec := "+refs/heads/" + branch + ":refs/remotes/origin/" + branch
	if r.faults.On(fault.BareRef) {
		refspec = branch
	}
	if err := r.git.run(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", r.URL, refspec); err != nil {
		return "", r.fetchError("branch "+branch, err)
	}
	return branch, nil
}

func (r *repo) defaultBranch(ctx context.Context) (string, error) {
	out, err := r.git.output(ctx, "ls-remote", "--symref", r.URL, "HEAD")
	if err != nil {
		return "", r.fetchError("the default branch", err)
	}
	target, _, _ := strings.Cut(out, "\tHEAD\n")
	branch, ok := strings.CutPrefix(target, "ref: refs/heads/")
	if !ok || !validBranch(branch) {
		return "", errorf(BadRef, "the remote has no usable default branch; name a branch")
	}
	return branch, nil
}

func (r *repo) fetchError(what string, err error) error {
	if cause := r.relay.TakeFailure(); cause != nil {
		err = cause
	}
	return errorf(FetchFailed, "fetching %s: %v; check the address, the branch and the token", what, err)
}
