package sandbox

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/history"
)

// maxGraftEntries keeps a cell's mounts within what bubblewrap takes.
const maxGraftEntries = 1000

// grafts make room in a cell for the target's system files. Nothing can be added to a folder of the host, so the
// nearest one above a file is replaced by a folder of the cell's mirror, on which the host's entries are mounted.
// The target sees the mirror read-only, and the worker writes it through a descriptor.
type grafts struct {
	// folders has the entries of the host that each replaced folder keeps.
	folders map[string][]string
	// places has the real path of each system file.
	places map[string]string
	// replaced are the paths of the host that give way to a system file, or to a folder above one.
	replaced []string
}

func (s *Sandbox) planGrafts() error {
	t := s.request.Target
	s.grafts = grafts{folders: map[string][]string{}, places: map[string]string{}}
	for _, path := range t.SystemPaths() {
		folder, rest := s.nearestFolder(path)
		place := filepath.Join(folder, filepath.Join(rest...))
		if info, err := os.Stat(place); err == nil && info.IsDir() && s.survey.Shows(place) {
			return t.SystemErrorf(path, "%.80q is a folder; name a file in it", path)
		}
		s.grafts.places[path], s.grafts.replaced = place, append(s.grafts.replaced, filepath.Join(folder, rest[0]))
		var entries []os.DirEntry
		if s.survey.Covers(folder) {
			entries, _ = os.ReadDir(s.copies.of(folder)) // What cannot be listed is not shown.
		}
		if len(entries) > maxGraftEntries {
			return t.SystemErrorf(path, "the sandbox cannot add to %s, which has more than the limit of %d entries; use a container", folder, maxGraftEntries)
		}
		s.grafts.folders[folder] = nil
		for _, entry := range entries {
			s.grafts.folders[folder] = append(s.grafts.folders[folder], filepath.Join(folder, entry.Name()))
		}
	}
	return nil
}

// nearestFolder splits a path at the last real folder that a cell shows of the host, or else at the file's own folder.
func (s *Sandbox) nearestFolder(path string) (folder string, rest []string) {
	folder, rest = "/", strings.Split(path[1:], "/")
	for ; len(rest) > 1; rest = rest[1:] {
		next := filepath.Join(folder, rest[0])
		resolved, _ := filepath.EvalSymlinks(next)
		info, err := os.Stat(resolved)
		switch shown := s.survey.Covers(next) || s.survey.Links[next] != ""; {
		case shown && err == nil && info.IsDir() && s.survey.Shows(resolved):
			folder = resolved
		case s.survey.Covers(folder):
			return folder, rest
		default:
			folder = next
		}
	}
	return folder, rest
}

// makeMirror gives the cell a folder of the host, laid out as the root, and returns it open.
func (g grafts) makeMirror(cell *Cell) (*os.File, error) {
	dir, err := cell.makeHostDir()
	if err != nil {
		return nil, err
	}
	cell.mirror, cell.Inside.System = filepath.Join(dir, "system"), g.places
	for folder := range g.folders {
		if err := os.MkdirAll(filepath.Join(cell.mirror, folder), 0o755); err != nil {
			return nil, fmt.Errorf("making room for the system files: %w", err)
		}
		// The user's umask must not close a folder to the target.
		for ; folder != "/"; folder = filepath.Dir(folder) {
			if err := os.Chmod(filepath.Join(cell.mirror, folder), 0o755); err != nil {
				return nil, err
			}
		}
	}
	return os.Open(cell.mirror)
}

// graft returns the mounts that replace one folder. They come after those of the folders above it, and before those below.
func (s *Sandbox) graft(cell *Cell, folder string, veiled []string) []string {
	args := mount("--bind", filepath.Join(cell.mirror, folder), inside(folder))
	for _, entry := range s.grafts.folders[folder] {
		if slices.Contains(s.grafts.replaced, entry) {
			continue
		}
		if link, err := os.Readlink(s.copies.of(entry)); err == nil {
			args = append(args, "--symlink", link, inside(entry))
		} else {
			args = append(args, "--ro-bind-try", s.copies.of(entry), inside(entry))
		}
	}
	for _, path := range veiled {
		// The entries have uncovered it.
		if history.Below(path, folder) && !s.grafts.replaces(path) {
			args = append(args, "--tmpfs", path)
		}
	}
	return args
}

func (g grafts) sortedFolders() []string { return slices.Sorted(maps.Keys(g.folders)) }

// replaces reports whether a path of the host is out of a cell because of a system file.
func (g grafts) replaces(path string) bool {
	return slices.ContainsFunc(g.replaced, func(replaced string) bool { return history.Within(path, replaced) })
}
