package view

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/history"
)

// installation adds what lies around a program, by the first layout that fits.
func (f *finder) installation(program string, script bool) {
	dir := filepath.Dir(program)
	if f.environment(program) || isSystemFolder(dir) {
		return
	}
	if script {
		f.modulesAbove(dir)
	}
	switch home := f.packageOf(dir); {
	case filepath.Base(dir) == "shims":
		f.versionManager(filepath.Dir(dir))
	case script && home != "":
		f.folder(home)
	case isBin(dir):
		f.prefix(filepath.Dir(dir))
	case script && f.host.isBroad(dir):
		f.show(filepath.Join(dir, "package.json")) // It says whether the script is a module.
	case script:
		f.folder(dir)
	}
}

func isBin(dir string) bool {
	return slices.Contains([]string{"bin", "sbin", "libexec"}, filepath.Base(dir))
}

// prefix adds a folder that has a bin. Under a home, such a folder also holds logins, as ~/.local and ~/.cargo do.
func (f *finder) prefix(dir string) {
	if !withinAny(RealPath(dir), f.host.homes) && !f.host.isBroad(dir) {
		f.show(dir)
		return
	}
	for _, name := range []string{"bin", "lib", "libexec"} {
		f.show(filepath.Join(dir, name))
	}
}

// versionManager adds pyenv or one of its kin, with only the versions that it can choose for the target.
func (f *finder) versionManager(dir string) {
	for _, name := range []string{"bin", "lib", "libexec", "shims", "plugins", "version", strings.TrimPrefix(filepath.Base(dir), ".") + ".d"} {
		f.show(filepath.Join(dir, name))
	}
	chosen := append(strings.Fields(head(filepath.Join(dir, "version"), launcherLimit)), f.texts...)
	versions, _ := os.ReadDir(filepath.Join(dir, "versions"))
	for _, version := range versions {
		if slices.ContainsFunc(chosen, func(name string) bool { return strings.HasPrefix(version.Name()+".", name+".") }) {
			path := filepath.Join(dir, "versions", version.Name())
			if !f.environment(RealPath(path)) {
				f.prefix(path)
			}
		}
	}
}

// packageOf returns the nearest folder, from dir upwards, that has a package's manifest, or "".
func (f *finder) packageOf(dir string) string {
	for ; !f.host.isBroad(dir) && !isSystemFolder(dir); dir = filepath.Dir(dir) {
		// ~/.nvm has a package.json, and so may an agent's folder of settings.
		if strings.HasPrefix(filepath.Base(dir), ".") && slices.Contains(f.host.homes, filepath.Dir(dir)) {
			break
		}
		if isPackage(dir) {
			return dir
		}
	}
	return ""
}

func isPackage(dir string) bool {
	return slices.ContainsFunc([]string{"package.json", "deno.json", "pyproject.toml", "setup.py", "Gemfile", "composer.json"},
		func(manifest string) bool { return exists(dir, manifest) })
}

// folder adds a folder with the dependencies of the package that it may be.
func (f *finder) folder(path string) {
	if f.host.isUserPrefix(RealPath(path)) {
		f.prefix(path)
		return
	}
	dir := f.show(path)
	if dir == "" || isSystemFolder(dir) || !f.first("folder", dir) || f.environment(dir) {
		return
	}
	if isPackage(dir) || exists(dir, "node_modules") {
		f.modulesAbove(dir)
	}
	for _, name := range []string{".venv", "venv"} {
		if exists(dir, name, "pyvenv.cfg") {
			f.virtualEnv(filepath.Join(dir, name))
		}
	}
}

// environment adds the outermost node_modules or virtual environment around a path, and reports whether there is one.
func (f *finder) environment(path string) bool {
	var add func()
	for dir := path; filepath.IsAbs(dir) && !f.host.isBroad(dir); dir = filepath.Dir(dir) {
		if found := dir; filepath.Base(dir) == "node_modules" {
			add = func() { f.modules(found) }
		} else if exists(dir, "pyvenv.cfg") {
			add = func() { f.virtualEnv(found) }
		}
	}
	if add != nil {
		add()
	}
	return add != nil
}

// modulesAbove adds each node_modules that Node would search from a folder.
func (f *finder) modulesAbove(dir string) {
	for ; dir != "/" && !isSystemFolder(dir); dir = filepath.Dir(dir) {
		f.modules(filepath.Join(dir, "node_modules"))
	}
}

// modules adds a node_modules, and the packages that workspaces and "npm link" have linked into it.
func (f *finder) modules(path string) {
	dir := f.show(path)
	if dir == "" || !f.first("modules", dir) {
		return
	}
	for folders := []string{dir}; len(folders) > 0; folders = folders[1:] {
		entries, _ := os.ReadDir(folders[0])
		for _, entry := range entries {
			switch path := filepath.Join(folders[0], entry.Name()); {
			case entry.IsDir() && strings.HasPrefix(entry.Name(), "@") && folders[0] == dir:
				folders = append(folders, path)
			case entry.Type() == os.ModeSymlink && !history.Within(RealPath(path), dir) && f.packageOf(RealPath(path)) == RealPath(path):
				f.folder(path)
			}
		}
	}
}

// virtualEnv adds a virtual environment, the Python that it was made from, and its editable installs.
func (f *finder) virtualEnv(path string) {
	dir := f.show(path)
	if dir == "" || !f.first("venv", dir) {
		return
	}
	f.helper(filepath.Join(dir, "bin", "python"))
	for line := range strings.Lines(head(filepath.Join(dir, "pyvenv.cfg"), launcherLimit)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			f.helper(filepath.Join(strings.TrimSpace(value), "python3"))
		}
	}
	for _, site := range sitePackages(dir) {
		entries, _ := os.ReadDir(site)
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, ".pth") || strings.HasPrefix(name, "__editable__") {
				f.editable(head(filepath.Join(site, name), launcherLimit))
			}
		}
	}
}

func (f *finder) editable(text string) {
	for _, path := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("'\"\r\n", r) }) {
		if filepath.IsAbs(path) && f.packageOf(RealPath(path)) != "" {
			f.show(path)
		}
	}
}

// pythonPackages adds the modules behind a launcher that pip put into the system, so that its digest covers them.
func (f *finder) pythonPackages(script string, interpreter []string) {
	if dir := filepath.Dir(script); isSystemFolder(dir) && strings.Contains(strings.Join(interpreter, " "), "python") {
		for _, site := range sitePackages(filepath.Dir(dir)) {
			f.show(site)
		}
	}
}

func sitePackages(prefix string) (sites []string) {
	entries, _ := os.ReadDir(filepath.Join(prefix, "lib"))
	for _, entry := range entries {
		for _, name := range []string{"site-packages", "dist-packages"} {
			if site := filepath.Join(prefix, "lib", entry.Name(), name); strings.HasPrefix(entry.Name(), "python") && exists(site) {
				sites = append(sites, site)
			}
		}
	}
	return sites
}
