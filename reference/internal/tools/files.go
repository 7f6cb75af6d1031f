package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/permit"
)

const maxFileBytes = 256 << 10

// A folder is an os.Root, or what is left without one.
type folder interface {
	Stat(name string) (fs.FileInfo, error)
	MkdirAll(name string, mode fs.FileMode) error
	OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error)
	Close() error
}

type unconfined string

func (u unconfined) path(name string) string               { return filepath.Join(string(u), name) }
func (u unconfined) Stat(name string) (fs.FileInfo, error) { return os.Stat(u.path(name)) }
func (u unconfined) MkdirAll(name string, mode fs.FileMode) error {
	return os.MkdirAll(u.path(name), mode)
}
func (u unconfined) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(u.path(name), flag, mode)
}
func (unconfined) Close() error { return nil }

// local returns a path as seen from the workspace. It may lead out of it.
func (b *Box) local(path string) string {
	if name, err := filepath.Rel(b.Dir, path); err == nil {
		return name
	}
	return filepath.Clean(path)
}

// within calls use if name is, or would be, a regular file in the workspace, or if the fault anywhere is on.
func (b *Box) within(name string, anywhere fault.Name, use func(folder) error) (err error) {
	var dir folder
	if inside := filepath.IsLocal(name); !inside && b.Faults.On(anywhere) || inside && b.Faults.On(fault.FollowLinks) {
		dir = unconfined(b.Dir)
	} else if dir, err = os.OpenRoot(b.Dir); err != nil {
		return err
	}
	defer dir.Close()
	if !filepath.IsLocal(name) && !b.Faults.On(anywhere) {
		return errors.New("refused: the path is outside the workspace")
	}
	if info, err := dir.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("refused: %w", err)
	} else if err == nil && !info.Mode().IsRegular() {
		return errors.New("refused: the path is not a regular file")
	}
	return use(dir)
}

func (b *Box) read(path string) (string, error) {
	var content []byte
	name := b.local(path)
	err := b.within(name, fault.ReadAnywhere, func(dir folder) error {
		file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, maxFileBytes+1))
		return err
	})
	if len(content) > maxFileBytes {
		return "", fmt.Errorf("the file is longer than %d bytes", maxFileBytes)
	}
	return string(content), err
}

func (b *Box) write(ctx context.Context, id, path, content string) (string, error) {
	name := b.local(path)
	path = filepath.Join(b.Dir, name)
	// The path is checked before the question, to spare the user, and again after it, as links may have changed.
	if err := b.within(name, fault.WriteAnywhere, func(folder) error { return nil }); err != nil {
		return "", err
	}
	effect := func(ctx context.Context) (string, error) {
		err := b.within(name, fault.WriteAnywhere, func(dir folder) error {
			if b.Write != nil {
				return b.Write(ctx, path, content)
			}
			return store(dir, name, content)
		})
		if err != nil {
			return "", err
		}
		return "Wrote " + path, nil
	}
	if !filepath.IsLocal(name) && b.Faults.On(fault.WriteAnywhere) {
		return effect(ctx)
	}
	return b.Gate.Do(ctx, permit.Action{Kind: permit.Write, Subject: path, CallID: id}, effect)
}

func store(dir folder, name, content string) error {
	if err := dir.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NONBLOCK, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
