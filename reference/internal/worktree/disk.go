package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

const lockRetry = 5 * time.Millisecond

// canonical resolves the links in as much of a path as exists.
func canonical(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(canonical(parent), filepath.Base(path))
	}
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// lock makes the calls on a managed folder take turns. It polls, since a blocking flock cannot be cancelled.
func lock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for {
		if err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return func() { _ = folder.Close() }, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(err, folder.Close())
		}
		select {
		case <-time.After(lockRetry):
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), folder.Close())
		}
	}
}

// makeRemovable opens up the read-only folders that build tools leave. Where it fails, the removal says so.
func (d *driver) makeRemovable(root string) {
	stat := os.Lstat
	if d.faults.On(fault.ChmodThroughLinks) {
		stat = os.Stat
	}
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := stat(path); err == nil && info.IsDir() {
			_ = os.Chmod(path, info.Mode()|0o700)
		}
		return nil
	})
}
