package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/stage/account"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/runner/internal/container"
	"github.com/assay/assay/runner/internal/sandbox/view"
)

const mirrorDescriptor = firstInherited

// refuseSystemFiles is for a run with no sandbox, where the only /etc is the host's.
func refuseSystemFiles(t *target.Target) error {
	if paths := t.SystemPaths(); len(paths) > 0 {
		return t.SystemErrorf(paths[0], "the system file %.80q can exist only in a sandbox, since assay never changes this machine's own; "+
			"use --sandbox bwrap or a container, or remove it", paths[0])
	}
	return nil
}

// OpenSystem returns the function that makes these the system files of the cell, or nil for a target that has none.
// It comes before Enter. The files differ from front to front and hold a check's own values, so they are written for each start.
func (in Inside) OpenSystem(t *target.Target) (put func(files map[string]string) error, err error) {
	if len(t.SystemPaths()) == 0 {
		return nil, nil
	}
	var root *os.Root
	places := in.System
	switch in.Mode {
	case Bwrap:
		// Only the copy is closed on exec.
		root, err = os.OpenRoot(fmt.Sprint("/proc/self/fd/", mirrorDescriptor))
		err = errors.Join(err, syscall.Close(mirrorDescriptor))
	case Container:
		if places, err = placesInImage(t); err == nil {
			root, err = os.OpenRoot("/")
		}
	default:
		err = refuseSystemFiles(t)
	}
	return func(files map[string]string) error {
		// Agents ignore managed settings that are not root's.
		return account.AsRoot(func() error { return putSystem(root, places, files) })
	}, err
}

func placesInImage(t *target.Target) (map[string]string, error) {
	places := map[string]string{}
	for _, path := range t.SystemPaths() {
		places[path] = filepath.Join(view.RealPath(filepath.Dir(path)), filepath.Base(path))
		for _, own := range []string{container.Home, "/proc", "/dev", "/sys"} {
			if history.Within(places[path], own) {
				return nil, t.SystemErrorf(path, "in the image, the system file %.80q leads to %s; choose another folder", path, own)
			}
		}
	}
	return places, nil
}

func putSystem(root *os.Root, places, files map[string]string) error {
	for _, place := range places {
		_ = root.Remove(place[1:]) // If something stays in the way, the write says so.
	}
	for path, content := range files {
		name := places[path][1:]
		if err := cmp.Or(root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(name, []byte(content), stage.ModeOf(content, 0o755))); err != nil {
			return fmt.Errorf("writing the system file %s: %w", path, err)
		}
	}
	return nil
}
