package target

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/history"
)

// agentFilePlaceholders are those of the files in workspace and system.
var agentFilePlaceholders = slices.Concat(acpPlaceholders, everywhere)

// sandboxOwn are the folders of which a sandbox has its own, and that it empties or cannot write.
var sandboxOwn = []string{"/assay", "/dev", "/proc", "/sys", "/tmp", "/var/tmp"}

// validateFiles checks workspace and system, and hands them to the program, which is what gets started.
func (a *Agent) validateFiles(at place) error {
	a.workspace, a.system = a.Workspace, a.System
	workspace, system := at.at("workspace"), at.at("system")
	if _, ok := a.Workspace[fromKey]; ok {
		return workspace.at(fromKey).errorf("from stands for the text of one file, as in rules.json: {from: rules.json}; for a file of that name, write ./from")
	}
	for _, path := range slices.Sorted(maps.Keys(a.System)) {
		if !filepath.IsAbs(path) || path != filepath.Clean(path) || !isBelow(path[1:]) || filepath.Dir(path) == "/" || strings.Contains(path, "{{") {
			return system.at(path).errorf("the system file %.80q must be a plain absolute path in a folder, such as /etc/my-agent/managed.json", path)
		}
		if folder := folderAround(path, sandboxOwn); folder != "" {
			return system.at(path).errorf("the system file %.80q is in %s, which the sandbox keeps for itself; choose another folder", path, folder)
		}
	}
	_, workspaceErr := fillMap(a.Workspace, blanks(agentFilePlaceholders), workspace)
	_, systemErr := fillMap(a.System, blanks(agentFilePlaceholders), system)
	return cmp.Or(validatePaths(a.Workspace, workspace, "workspace", "the workspace"), workspaceErr, systemErr)
}

// validateSystem holds the system files of all fronts against each other, since they share a sandbox.
func (t *Target) validateSystem() error {
	paths := t.SystemPaths()
	for _, path := range paths {
		for above := filepath.Dir(path); above != "/"; above = filepath.Dir(above) {
			if _, taken := slices.BinarySearch(paths, above); taken {
				return t.SystemErrorf(path, "the system files %.80q and %.80q cannot both exist; keep one", path, above)
			}
		}
		if folder := folderAround(path, t.Writable); folder != "" {
			return t.SystemErrorf(path, "the system file %.80q is in the writable path %.80q, where the agent could change it; keep one of the two", path, folder)
		}
	}
	return nil
}

// folderAround returns the first of the folders that is the path or holds it, or "".
func folderAround(path string, folders []string) string {
	if i := slices.IndexFunc(folders, func(folder string) bool { return history.Within(path, folder) }); i >= 0 {
		return folders[i]
	}
	return ""
}

// SystemPaths lists the system files of all fronts, in order.
func (t *Target) SystemPaths() (paths []string) {
	for _, front := range t.Fronts() {
		paths = slices.AppendSeq(paths, maps.Keys(t.Agent(front).System))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// SystemErrorf reports, at its line, what is wrong with one of SystemPaths.
func (t *Target) SystemErrorf(path, format string, args ...any) error {
	at := t.top
	for _, front := range t.Fronts() {
		if _, ok := t.Agent(front).System[path]; ok {
			at = t.top.at(front).at("system").at(path)
		}
	}
	return at.errorf(format, args...)
}
