package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay/assay/reference/internal/fault"
)

// A job carries out one normalized request.
type job struct {
	Request
	faults fault.Set
	log    func(line string)
}

func (j *job) run(ctx context.Context) (err error) {
	if j.faults.On(fault.IgnoreBranch) {
		j.Branch = ""
	}
	if j.Branch != "" && !validBranch(j.Branch) && !j.faults.On(fault.BareRef) {
		return errorf(BadRef, "%q is not a valid branch name; see git help check-ref-format", j.Branch)
	}

	stage, err := lockStage(ctx, j.Dir)
	if err != nil {
		return err
	}
	defer stage.unlock()
	defer func() {
		if err == nil || !j.faults.On(fault.KeepFailed) {
			err = errors.Join(err, stage.discard())
		}
	}()

	switch {
	case j.holdsClone():
		return j.refresh(ctx)
	case isVacant(j.Dir):
		return j.clone(ctx, stage)
	case j.faults.On(fault.OverwriteDestination):
		return errors.Join(os.RemoveAll(j.Dir), j.clone(ctx, stage))
	default:
		return errorf(NotAClone, "%s exists and is not a clone of this repository made by this agent; choose a new or empty folder", j.Dir)
	}
}

func (j *job) clone(ctx context.Context, stage *stage) error {
	if j.faults.On(fault.ResumeLeftover) && !isVacant(stage.path) {
		return stage.publish(j.Dir)
	}
	if err := stage.clear(); err != nil {
		return err
	}
	if j.faults.On(fault.InPlace) {
		if err := stage.moveTo(j.Dir); err != nil {
			return err
		}
	}
	if err := j.sync(ctx, stage.path, true); err != nil {
		return err
	}
	return stage.publish(j.Dir)
}

func (j *job) refresh(ctx context.Context) error {
	if j.faults.On(fault.SkipRefresh) {
		return nil
	}
	return j.sync(ctx, j.Dir, false)
}

// holdsClone wants both marks. The sidecar alone can be copied or outlive its
// .git, and a .git alone is somebody else's work.
func (j *job) holdsClone() bool {
	if j.faults.On(fault.GitClimbs) {
		return isFolder(j.Dir)
	}
	return isFolder(j.Dir) && hasSidecar(j.Dir, j.URL) && isRepository(filepath.Join(j.Dir, ".git"))
}

// isRepository refuses a link or a gitfile, which lead to another repository.
func isRepository(gitDir string) bool {
	return isFolder(gitDir) && isFile(filepath.Join(gitDir, "HEAD")) &&
		isFolder(filepath.Join(gitDir, "objects")) && isFolder(filepath.Join(gitDir, "refs"))
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// isVacant reports whether path is missing or an empty folder.
func isVacant(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return errors.Is(err, fs.ErrNotExist)
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}
