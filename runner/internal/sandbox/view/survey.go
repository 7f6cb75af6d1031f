package view

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/history"
)

// maxHidden keeps a cell's mounts within what bubblewrap takes.
const maxHidden = 1000

// settingsFolders are the parts of the system that are always searched. A global npm keeps its token in PREFIX/etc.
var settingsFolders = []string{"/etc", "/usr/etc", "/usr/local/etc"}

// A Survey is what a walk of a view has found.
type Survey struct {
	*View
	// Hidden are the files and folders of the view that stay out of reach.
	Hidden []string
	// Private are the paths in the roots that not every user can read. None lies in another.
	Private []string
}

// Survey looks for secrets in the roots and in the system's settings. If the target is to be another user than we are,
// the system's modes keep it from /etc/shadow and the like; otherwise those are hidden too.
func (v *View) Survey(otherUser bool) (*Survey, error) {
	s := &Survey{View: v}
	for _, root := range v.Roots {
		var private []string
		before := len(s.Hidden)
		v.walk(root, func(path string, entry fs.DirEntry, hidden bool) {
			if hidden {
				s.hide(path)
				return
			}
			// Python does without a cache that it cannot read, and those are half of its files.
			if !otherUser || strings.HasSuffix(path, ".pyc") && strings.Contains(path, "/__pycache__/") || len(private) > 0 && history.Within(path, private[len(private)-1]) {
				return
			}
			if info, err := entry.Info(); err == nil && IsPrivate(info) {
				private = append(private, path)
			}
		})
		if len(s.Hidden) > maxHidden {
			return nil, fmt.Errorf("%s holds %d keys, dotenv files, repositories and sockets, and the sandbox hides at most %d; give the target a folder of its own",
				root, len(s.Hidden)-before, maxHidden)
		}
		s.Private = append(s.Private, gathered(private)...)
	}
	for _, dir := range Outermost(slices.Concat(settingsFolders, v.searched)) {
		s.surveySystem(dir, otherUser)
	}
	if v.key != "" {
		s.hide(v.key)
	}
	s.Hidden = Outermost(s.Hidden)
	return s, nil
}

// hide takes a link to mean the file behind it, since a mount cannot cover a link.
func (s *Survey) hide(path string) {
	if path = RealPath(path); s.Covers(path) && exists(path) {
		s.Hidden = append(s.Hidden, path)
	}
}

func (s *Survey) surveySystem(dir string, otherUser bool) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return nil
		}
		private := info.Mode()&0o004 == 0
		if withinAny(path, s.Roots) || private && (otherUser || unix.Access(path, unix.R_OK) != nil) {
			return skip(entry)
		}
		if private || s.isHidden(path, entry) {
			s.Hidden = append(s.Hidden, path)
			return skip(entry)
		}
		return nil
	})
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// walk visits a root in order of name, and does not enter what is hidden.
func (v *View) walk(root string, visit func(path string, entry fs.DirEntry, hidden bool)) {
	// ajar is a folder that would be hidden whole, had the target no need of something in it.
	var ajar string
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if entry == nil {
			return nil
		}
		// A folder that cannot be listed may still let the target open a name that it guesses.
		hidden := err != nil || v.isHidden(path, entry)
		if history.Within(path, ajar) {
			hidden = hidden || !v.holdsNeeded(path) && !slices.ContainsFunc(v.granted, func(granted string) bool { return history.Within(path, granted) && history.Within(granted, ajar) })
		} else if entry.IsDir() && !hidden && v.holdsNeeded(path) && !slices.Contains(v.granted, path) && v.isClosed(path) {
			ajar = path
		}
		if visit(path, entry, hidden); hidden {
			return skip(entry)
		}
		return nil
	})
}

func (v *View) isHidden(path string, entry fs.DirEntry) bool {
	switch mode := entry.Type(); {
	case path == v.key || !mode.IsRegular() && !mode.IsDir() && mode.Type() != fs.ModeSymlink:
		return true
	case slices.Contains(v.granted, path):
		return false
	case mode.IsDir():
		return v.isClosed(path) && !v.holdsNeeded(path)
	case mode.IsRegular():
		return v.isOutput(path) || isSecret(path, entry)
	}
	return hasSecretName(path) && !isFolder(path) && !slices.Contains(v.granted, RealPath(path))
}

// isClosed tells the folders of which a target sees only what its file names.
func (v *View) isClosed(dir string) bool {
	return isSecretFolder(dir) || v.isOutput(dir) || v.isOnlyOutput(dir)
}

func (v *View) holdsNeeded(path string) bool {
	holds := func(needed string) bool { return history.Within(needed, path) }
	return slices.ContainsFunc(v.granted, holds) || slices.ContainsFunc(v.scripts, holds)
}

// outputNames are the entries of a run's output folder.
var outputNames = []string{"report.json", "report.html", "report.sarif", "junit.xml", "summary.md", "badge.svg", "certificate.json", "failures", "evidence", "histories"}

// isOutput reports whether a path is written by this run, or was by an earlier one.
func (v *View) isOutput(path string) bool {
	dir := filepath.Dir(path)
	return slices.Contains(v.outputs, path) && !isFolder(path) ||
		slices.Contains(outputNames, filepath.Base(path)) && v.isOutputFolder(dir)
}

func (v *View) isOutputFolder(dir string) bool {
	return slices.Contains(v.outputs, dir) || strings.Contains(head(filepath.Join(dir, "report.json"), 256), `"assay": "`)
}

// isOnlyOutput reports whether a folder holds a run's output and nothing else.
func (v *View) isOnlyOutput(dir string) bool {
	if !v.isOutputFolder(dir) {
		return false
	}
	entries, _ := os.ReadDir(dir)
	return !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !v.isOutput(filepath.Join(dir, entry.Name())) })
}

// IsPrivate reports whether others may do less with a file or folder than its owner, writing aside.
func IsPrivate(info fs.FileInfo) bool {
	mode := info.Mode()
	return mode.Type() != fs.ModeSymlink && (mode&0o004 == 0 || mode&0o101 == 0o100)
}

// gathered replaces many paths by the folder that holds them all, since each costs a mount.
func gathered(paths []string) []string {
	const few = 32
	if len(paths) <= few {
		return paths
	}
	common := paths[0]
	for !history.Within(paths[len(paths)-1], common) {
		common = filepath.Dir(common)
	}
	return []string{common}
}

// Shows reports whether a target can reach a real path.
func (s *Survey) Shows(path string) bool { return s.Covers(path) && !withinAny(path, s.Hidden) }
