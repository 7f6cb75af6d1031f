package tools

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/project"
)

// maxLinks is how many the kernel follows.
const maxLinks = 40

// isGuarded reports whether a file decides what runs later: a project's settings, or anything in a git folder.
// Case does not count, since it does not on some file systems.
func (b *Box) isGuarded(path string) bool {
	names := []string{b.local(path)}
	if name, err := filepath.Rel(destination(b.Dir, maxLinks), destination(path, maxLinks)); err == nil && !b.Faults.On(fault.GuardBySpelling) {
		names = append(names, name)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		parts := strings.Split(strings.ToLower(name), "/")
		return slices.Contains(parts, ".git") && !b.Faults.On(fault.UnguardedGitFolder) ||
			slices.Contains(parts, project.ConfigName) && !b.Faults.On(fault.UnguardedSettings)
	})
}

// destination is where a write of an absolute path would land, also if that does not exist yet.
func destination(path string, links int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	folder := destination(filepath.Dir(path), links)
	path = filepath.Join(folder, filepath.Base(path))
	to, err := os.Readlink(path)
	switch {
	case err != nil || links == 0:
		return path
	case filepath.IsAbs(to):
		return destination(to, links-1)
	}
	return destination(folder+"/"+to, links-1)
}
