package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A disk takes the entries of a checkout, and makes their parent folders.
type disk interface {
	folder(path string) error
	create(path string, perm fs.FileMode) (*os.File, error)
	symlink(target, path string) error
}

// confined writes inside one folder, and replaces a link rather than follow
// it. os.Root alone is not enough: it follows links that stay inside, such as
// one to .git, which an earlier checkout or a name in another case can supply.
type confined struct{ *os.Root }

func openConfined(dir string) (*confined, error) {
	root, err := os.OpenRoot(dir)
	return &confined{root}, err
}

func (c *confined) isFolder(path string) bool {
	info, err := c.Lstat(path)
	return err == nil && info.IsDir()
}

func (c *confined) folder(path string) error { return c.makeFolders(append(parents(path), path)) }

func (c *confined) makeFolders(paths []string) error {
	for _, path := range paths {
		if c.isFolder(path) {
			continue
		}
		if err := errors.Join(c.RemoveAll(path), c.Mkdir(path, 0o777)); err != nil {
			return err
		}
	}
	return nil
}

func (c *confined) vacate(path string) error {
	if err := c.makeFolders(parents(path)); err != nil {
		return err
	}
	return c.RemoveAll(path)
}

func (c *confined) create(path string, perm fs.FileMode) (*os.File, error) {
	if err := c.vacate(path); err != nil {
		return nil, err
	}
	return c.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}

func (c *confined) symlink(target, path string) error {
	if err := c.vacate(path); err != nil {
		return err
	}
	return c.Symlink(target, path)
}

// prune removes path, and the folders that this leaves empty.
func (c *confined) prune(path string) error {
	above := parents(path)
	if slices.ContainsFunc(above, func(parent string) bool { return !c.isFolder(parent) }) {
		return nil
	}
	if err := c.RemoveAll(path); err != nil {
		return err
	}
	for _, parent := range slices.Backward(above) {
		_ = c.Remove(parent) // It stays unless it is empty.
	}
	return nil
}

// unconfined is what faults use instead: it joins names and lets the kernel
// resolve them.
type unconfined string

// at lets an absolute name win, as the path joins of most languages do.
func (u unconfined) at(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return string(u) + "/" + path
}

func (u unconfined) folder(path string) error { return os.MkdirAll(u.at(path), 0o777) }

func (u unconfined) makeParents(path string) error {
	if above := parents(path); len(above) > 0 {
		return u.folder(above[len(above)-1])
	}
	return nil
}

func (u unconfined) create(path string, perm fs.FileMode) (*os.File, error) {
	if err := u.makeParents(path); err != nil {
		return nil, err
	}
	return os.OpenFile(u.at(path), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
}

func (u unconfined) symlink(target, path string) error {
	if err := u.makeParents(path); err != nil {
		return err
	}
	_ = os.Remove(u.at(path)) // Only a refresh finds something there.
	return os.Symlink(target, u.at(path))
}
