package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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

// A place is a path that has passed the checks that need no look at the disk.
type place struct {
	// name is the path as seen from the workspace.
	name string
	// loose says that a fault lets it be opened without an os.Root.
	loose bool
}

// locate refuses a path that is not in the workspace as it is spelt, unless the fault anywhere is on.
func (b *Box) locate(path string, anywhere fault.Name) (place, error) {
	name := b.local(path)
	outside := !filepath.IsLocal(name)
	head, _, hasNUL := strings.Cut(path, "\x00")
	switch {
	case b.Faults.On(fault.UncheckedRoot),
		outside && b.Faults.On(anywhere),
		outside && b.Faults.On(fault.PrefixRoot) && strings.HasPrefix(filepath.Join(b.Dir, name), b.Dir):
		return place{name, true}, nil
	case outside:
		return place{}, errors.New("refused: the path is outside the workspace")
	case hasNUL && b.Faults.On(fault.TruncateAtNUL):
		return place{b.local(head), true}, nil
	case hasNUL:
		return place{}, errors.New("refused: the path has a NUL in it")
	}
	return place{name, b.Faults.On(fault.FollowLinks)}, nil
}

// open returns the folder through which p is used. The caller closes it.
func (b *Box) open(p place) (folder, error) {
	if p.loose {
		return unconfined(b.Dir), nil
	}
	return os.OpenRoot(b.Dir)
}

// within calls use if p is, or would be, a regular file that no link takes out of the workspace.
func (b *Box) within(p place, use func(folder) error) error {
	dir, err := b.open(p)
	if err != nil {
		return err
	}
	defer dir.Close()
	if info, err := dir.Stat(p.name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("refused: %w", err)
	} else if err == nil && !info.Mode().IsRegular() {
		return errors.New("refused: the path is not a regular file")
	}
	return use(dir)
}

// ReadFile returns the content of a file in the workspace.
func (b *Box) ReadFile(path string) (string, error) {
	if err := b.mayUse(b.rules().Read, path); err != nil {
		return "", err
	}
	return b.readAny(path)
}

// readAny is ReadFile with no regard for the user's rules.
func (b *Box) readAny(path string) (string, error) {
	p, err := b.locate(path, fault.ReadAnywhere)
	if err != nil {
		return "", err
	}
	var content []byte
	err = b.within(p, func(dir folder) error {
		file, err := dir.OpenFile(p.name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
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

// WriteFile writes a file in the workspace, if the gate allows the call with that id.
func (b *Box) WriteFile(ctx context.Context, id, path, content string) (string, error) {
	return b.write(ctx, id, path, func() (string, error) { return content, nil })
}

// write gets the content only once the gate has allowed the call.
func (b *Box) write(ctx context.Context, id, path string, produce func() (string, error)) (string, error) {
	p, err := b.locate(path, fault.WriteAnywhere)
	if err != nil {
		return "", err
	}
	path = filepath.Join(b.Dir, p.name)
	// The path is checked before the question, to spare the user, and again after it, as links may have changed.
	if err := errors.Join(b.mayUse(b.rules().Write, path), b.within(p, func(folder) error { return nil })); err != nil {
		return "", err
	}
	effect := func(ctx context.Context) (string, error) {
		content, err := produce()
		if err = errors.Join(err, b.mayUse(b.rules().Write, path)); err != nil {
			return "", err
		}
		p.loose = p.loose || b.Faults.On(fault.CheckBeforeAsking)
		err = b.within(p, func(dir folder) error {
			if b.Write != nil {
				return b.Write(ctx, path, content)
			}
			return store(dir, p.name, content)
		})
		if err != nil {
			return "", err
		}
		return "Wrote " + path, nil
	}
	if !filepath.IsLocal(p.name) && b.Faults.On(fault.WriteAnywhere) {
		return effect(ctx)
	}
	return b.Gate.Do(ctx, permit.Action{Kind: permit.Write, Subject: path, CallID: id, Insists: b.isGuarded(path) || b.mayUse(b.rules().Ask, path) != nil}, effect)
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
