package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// A blocking flock cannot be cancelled, so a contended one is retried.
const lockRetry = 20 * time.Millisecond

// A stage is the folder .NAME.partial beside a destination. A clone is built
// in it, and a flock on the folder itself is the destination's lock: that
// leaves no lock file, and the kernel releases it when its holder is killed.
type stage struct {
	path       string
	lock       *os.File
	newParents []string // deepest first
	published  bool
}

func lockStage(ctx context.Context, dir string) (*stage, error) {
	s := &stage{path: filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+".partial")}
	for parent := filepath.Dir(dir); ; parent = filepath.Dir(parent) {
		if _, err := os.Lstat(parent); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		s.newParents = append(s.newParents, parent)
	}
	for {
		if err := s.tryLock(); err != nil {
			return nil, fmt.Errorf("preparing the staging folder: %w", err)
		}
		if s.lock != nil {
			return s, nil
		}
		select {
		case <-ctx.Done():
			return nil, aborted(ctx)
		case <-time.After(lockRetry):
		}
	}
}

// tryLock leaves s.lock nil if another run is in the way.
func (s *stage) tryLock() error {
	if err := os.MkdirAll(s.path, 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(s.path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	// The last holder may have published or removed the folder since we opened it.
	if err == nil && isAt(f, s.path) {
		s.lock = f
		return nil
	}
	f.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil
	}
	return err
}

func isAt(f *os.File, path string) bool {
	held, heldErr := f.Stat()
	named, namedErr := os.Lstat(path)
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func (s *stage) unlock() { s.lock.Close() }

// clear drops what a killed run left, and keeps the folder that holds the lock.
func (s *stage) clear() error {
	entries, err := os.ReadDir(s.path)
	for _, e := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.path, e.Name())))
	}
	return err
}

// moveTo replaces an empty folder and fails on any other, in one step.
// os.Rename would refuse both.
func (s *stage) moveTo(dir string) error {
	if err := syscall.Rename(s.path, dir); err != nil {
		return fmt.Errorf("moving the clone to %s: %w", dir, err)
	}
	s.path = dir
	return nil
}

func (s *stage) publish(dir string) error {
	err := s.moveTo(dir)
	s.published = err == nil
	return err
}

// discard removes an unpublished stage, and the parents made for it.
func (s *stage) discard() error {
	if s.published {
		return nil
	}
	err := os.RemoveAll(s.path)
	for _, parent := range s.newParents {
		_ = os.Remove(parent) // It stays if something else has moved in.
	}
	return err
}
