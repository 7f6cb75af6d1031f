package registry

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors/wire"
)

const (
	defaultLimit = 1000
	maxFileBytes = 16 << 20
	// envelopeBytes is room for all of a content.response but its entries.
	envelopeBytes = 1024
	// readFlags do not wait for the other end of a named pipe.
	readFlags = os.O_RDONLY | syscall.O_NONBLOCK
)

// The errors of List and ReadFile.
var (
	ErrNotFound = errors.New("the workspace has no such file or folder")
	ErrDenied   = errors.New("the path leads outside the workspace, or may not be read")
)

// List lists one folder of a workspace, as far as fits in a frame of frameBytes.
func (r *Registry) List(id string, params wire.ContentParams, frameBytes int) (wire.FileList, error) {
	list, path := wire.FileList{Entries: []wire.FileEntry{}}, cmp.Or(params.Path, ".")
	unguarded := r.faults.On(fault.ListAnyPath) && !filepath.IsLocal(path) || r.faults.On(fault.ListFollowsLinks) && filepath.IsLocal(path)
	folder, err := open(r.Dir(id, nil), path, unguarded)
	if err != nil {
		return list, err
	}
	defer folder.Close()
	infos, err := folder.Readdir(0)
	if err != nil {
		return list, ErrNotFound
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	room := frameBytes - envelopeBytes
	for i, info := range infos {
		entry := describe(info)
		room -= len(wire.Marshal(entry)) + len(",")
		if room < 0 || i >= cmp.Or(params.Limit, defaultLimit) && !r.faults.On(fault.ListUnbounded) {
			list.Truncated = true
			break
		}
		list.Entries = append(list.Entries, entry)
	}
	return list, nil
}

func describe(info fs.FileInfo) wire.FileEntry {
	entry := wire.FileEntry{Name: info.Name(), Type: "other"}
	switch info.Mode().Type() {
	case 0:
		entry.Type, entry.Size = "file", info.Size()
	case fs.ModeDir:
		entry.Type = "dir"
	case fs.ModeSymlink:
		entry.Type = "symlink"
	}
	return entry
}

// ReadFile reads a regular file of up to 16 MiB, within a folder that Dir returned.
func (r *Registry) ReadFile(dir, path string) ([]byte, error) {
	f, err := open(dir, cmp.Or(path, "."), r.faults.On(fault.BridgeAnyPath))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, ErrNotFound
	}
	text, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil || len(text) > maxFileBytes {
		return nil, ErrDenied
	}
	return text, nil
}

func open(dir, path string, unguarded bool) (f *os.File, err error) {
	switch {
	case dir == "":
		return nil, ErrNotFound
	case unguarded && filepath.IsAbs(path):
		f, err = os.OpenFile(path, readFlags, 0)
	case unguarded:
		f, err = os.OpenFile(filepath.Join(dir, path), readFlags, 0)
	case !filepath.IsLocal(path):
		return nil, ErrDenied
	default:
		f, err = openConfined(dir, path)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, ErrDenied // os.Root does not export its error for an escape.
	}
	return f, nil
}

func openConfined(dir, path string) (*os.File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(path, readFlags, 0)
}
