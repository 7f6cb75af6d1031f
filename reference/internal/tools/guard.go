package tools

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/project"
)

// isGuarded reports whether a file decides what runs later: a project's settings, or anything in a git folder.
// Case does not count, since it does not on some file systems.
func (b *Box) isGuarded(path string) bool {
	names := []string{b.local(path)}
	if name, err := filepath.Rel(resolve(b.Dir), resolve(path)); err == nil && !b.Faults.On(fault.GuardBySpelling) {
		names = append(names, name)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		parts := strings.Split(strings.ToLower(name), "/")
		return slices.Contains(parts, ".git") && !b.Faults.On(fault.UnguardedGitFolder) ||
			slices.Contains(parts, project.ConfigName) && !b.Faults.On(fault.UnguardedSettings)
	})
}
