package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/runner/internal/sandbox/view"
)

// copies stand in, under root, for what the user guest could not read or write. They last for one run.
type copies struct {
	dir       string
	originals []string
	// The janitor removes dir when its input closes, which even kill -9 of this process brings about.
	janitor *exec.Cmd
	alive   io.Closer
}

// makeCopies leaves the hidden paths out. It returns nil if there is nothing to copy.
func makeCopies(paths, hidden []string) (*copies, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	dir, err := os.MkdirTemp(copiesParent(), "assay-")
	if err != nil {
		return nil, err
	}
	c := &copies{dir: dir, originals: view.Outermost(paths), janitor: exec.Command("/bin/sh", "-c", `read -r _; exec rm -rf -- "$0"`, dir)}
	c.janitor.Env, c.janitor.SysProcAttr = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}, &syscall.SysProcAttr{Setsid: true}
	if c.alive, err = c.janitor.StdinPipe(); err == nil {
		err = c.janitor.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	for _, path := range c.originals {
		if err := copyTree(path, c.of(path), hidden); err != nil {
			c.remove()
			return nil, fmt.Errorf("copying %s for the user nobody, whom the target runs as: %w", path, err)
		}
	}
	return c, nil
}

// copiesParent avoids a folder mounted noexec, since a cell would inherit that.
func copiesParent() string {
	tmp, _ := filepath.Abs(os.TempDir())
	cache, _ := os.UserCacheDir()
	for _, dir := range []string{tmp, varTmpInside, cache} {
		if !isNoexec(dir) {
			return dir
		}
	}
	return tmp
}

// of returns the path to mount for a real path of the host: that of its copy, or itself.
func (c *copies) of(path string) string {
	if c != nil {
		for i, original := range c.originals {
			if history.Within(path, original) {
				return filepath.Join(c.dir, strconv.Itoa(i), path[len(original):])
			}
		}
	}
	return path
}

func (c *copies) remove() {
	if c != nil {
		_ = c.alive.Close()
		_ = c.janitor.Wait()
	}
}

func copyTree(from, to string, hidden []string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return ignoreGone(err)
		}
		info, err := entry.Info()
		if err != nil {
			return ignoreGone(err)
		}
		copied := to + path[len(from):]
		_, isHidden := slices.BinarySearch(hidden, path)
		switch {
		case entry.IsDir():
			err = os.Mkdir(copied, 0o700)
		case entry.Type() == fs.ModeSymlink:
			text, err := os.Readlink(path)
			return ignoreGone(cmp.Or(err, os.Symlink(text, copied), os.Lchown(copied, guest, guest)))
		case isHidden || !entry.Type().IsRegular():
			err = os.WriteFile(copied, nil, 0o600)
		default:
			err = copyFile(path, copied)
		}
		// The cell's root has no capability to override modes. On the host, the folder of all copies is closed.
		mode := info.Mode().Perm() | 0o444
		if mode&0o100 != 0 {
			mode |= 0o111
		}
		// Python recompiles a module whose time has changed.
		err = cmp.Or(err, os.Chown(copied, guest, guest), os.Chmod(copied, mode), os.Chtimes(copied, info.ModTime(), info.ModTime()))
		if err == nil && isHidden && entry.IsDir() {
			return fs.SkipDir
		}
		return ignoreGone(err)
	})
}

func ignoreGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func copyFile(from, to string) error {
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return cmp.Or(err, copied.Close())
}
