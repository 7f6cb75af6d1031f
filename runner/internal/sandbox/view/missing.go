package view

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
)

// namePattern matches what may be the name of a module, a library or a file in an error message.
var namePattern = text.Pattern(`[\w.@+-][\w.@+/-]*`)

// Missing returns the paths of the host that a target which failed, saying this, may have lacked.
// If its words name none, the text of its scripts may: not every program says what it could not open.
func (s *Survey) Missing(said string) []string {
	const most, maxSaid = 5, 64 << 10
	said = said[max(0, len(said)-maxSaid):]
	missing := s.unseen(append(target.PathsIn(said), s.besideScripts(said)...))
	for _, script := range s.scripts {
		if len(missing) == 0 && !InSystem(script) {
			missing = s.unseen(target.PathsIn(head(script, launcherLimit)))
		}
	}
	return s.withInstallations(missing[:min(len(missing), most)])
}

// withInstallations adds what programs need around them, since readable: shows only what it names.
func (s *Survey) withInstallations(paths []string) []string {
	f := newFinder()
	f.ambient, f.search = true, filepath.SplitList(os.Getenv("PATH"))
	for _, path := range paths {
		if !isFolder(path) {
			f.file(path)
		}
	}
	all := slices.DeleteFunc(f.Roots, func(root string) bool { return s.Covers(root) || s.isLogin(root) })
	// A path that is hidden by its name, or leads through a link, must be named itself.
	paths = slices.DeleteFunc(paths, func(path string) bool { return withinAny(path, all) && !hasSecretName(path) && RealPath(path) == path })
	return slices.Compact(slices.Sorted(slices.Values(append(paths, Outermost(all)...))))
}

// besideScripts reads the names in complaints as imports, which are relative to a script.
func (s *Survey) besideScripts(said string) (paths []string) {
	const maxNames = 200
	var names []string
	for line := range strings.Lines(strings.ToValidUTF8(said, "")) {
		complaints := []string{"cannot find", "no module", "no such file", "not found", "cannot open", "permission denied", "eacces", "enoent"}
		if lower := strings.ToLower(line); slices.ContainsFunc(complaints, func(words string) bool { return strings.Contains(lower, words) }) {
			names = append(names, namePattern().FindAllString(line, maxNames)...)
		}
	}
	for _, name := range names[:min(len(names), maxNames)] {
		for _, script := range s.scripts {
			paths = append(paths, filepath.Join(filepath.Dir(script), name))
		}
	}
	return paths
}

func (s *Survey) unseen(paths []string) (missing []string) {
	for _, path := range paths {
		for _, candidate := range []string{path, strings.TrimRight(path, "."), path + ".js", path + ".json", path + ".py"} {
			r, ok := follow(candidate)
			if !ok || s.isLogin(r.end) || s.host.isBroad(r.end) || s.reaches(r) || s.leadsToRoot(r.end) {
				continue
			}
			info, err := os.Stat(r.end)
			if candidate = filepath.Clean(candidate); err == nil && (info.IsDir() || info.Mode().IsRegular()) && !slices.Contains(missing, candidate) {
				missing = append(missing, candidate)
			}
			break
		}
	}
	return missing
}

// isLogin tells the paths that a target cannot talk the user into showing.
func (s *Survey) isLogin(path string) bool {
	for dir := path; dir != "/"; dir = filepath.Dir(dir) {
		if isSecretFolder(dir) && filepath.Base(dir) != ".git" {
			return true
		}
	}
	return path == s.key || endsIn(path, secretFiles)
}

func (s *Survey) reaches(r route) bool {
	for link := range r.links {
		if _, made := s.Links[link]; !made && !s.Shows(link) {
			return false
		}
	}
	return s.Shows(r.end)
}

func (s *Survey) leadsToRoot(dir string) bool {
	return slices.ContainsFunc(s.Roots, func(root string) bool { return history.Below(root, dir) })
}
