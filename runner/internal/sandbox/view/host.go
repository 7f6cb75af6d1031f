package view

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/history"
)

var (
	// System lists the folders that every target sees, where the host has them. Some are links.
	System = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/sys", "/nix/store", "/gnu/store"}
	// NotSystem lists the folders in the system where people keep projects, as container images do.
	NotSystem = []string{"/usr/src", "/usr/local/src"}
)

// InSystem reports whether a real path is shown with the system.
func InSystem(path string) bool { return withinAny(path, System) && !withinAny(path, NotSystem) }

// isSystemFolder tells a folder that many programs share, such as /usr/local/bin, from one program's, such as /usr/local/go.
func isSystemFolder(path string) bool {
	shared := []string{"bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include", "etc", "local", "games"}
	parent, name := filepath.Dir(path), filepath.Base(path)
	return slices.Contains(System, path) ||
		(parent == "/usr" || parent == "/usr/local") && slices.Contains(shared, name) ||
		(parent == "/usr/lib" || parent == "/lib") && strings.Contains(name, "-linux-")
}

// isKernels reports whether a path is in a file system of which a cell has its own.
func isKernels(path string) bool { return withinAny(path, []string{"/proc", "/dev", "/assay"}) }

// host knows the folders in which a user's unrelated files lie side by side.
type host struct{ homes, shared []string }

func findHost() host {
	h := host{homes: []string{"/root", os.Getenv("HOME")}, shared: []string{
		"/tmp", "/var/tmp", "/run", "/home", "/opt", "/srv", "/mnt", "/media", "/var/lib", "/usr/src",
		os.TempDir(), os.Getenv("XDG_RUNTIME_DIR"),
	}}
	if me, err := user.Current(); err == nil {
		h.homes = append(h.homes, me.HomeDir)
	}
	others, _ := filepath.Glob("/home/*")
	// Homebrew's home holds nothing but its prefix.
	h.homes = append(h.homes, slices.DeleteFunc(others, func(home string) bool { return home == "/home/linuxbrew" })...)
	for _, list := range []*[]string{&h.homes, &h.shared} {
		for i, path := range *list {
			(*list)[i] = RealPath(path)
		}
		*list = slices.DeleteFunc(*list, func(path string) bool { return path == "" || path == "/" })
	}
	return h
}

// isBroad reports whether a folder is never shown as a whole.
func (h host) isBroad(path string) bool {
	return slices.ContainsFunc(slices.Concat(h.homes, h.shared), func(broad string) bool { return history.Within(broad, path) })
}

// isUserPrefix tells ~/.local and ~/.cargo, where programs are installed beside the logins of others.
func (h host) isUserPrefix(path string) bool {
	return slices.Contains([]string{".local", ".cargo"}, filepath.Base(path)) && slices.Contains(h.homes, filepath.Dir(path))
}

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return history.Within(path, folder) })
}

// Outermost sorts paths, and drops those that lie in another.
func Outermost(paths []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !withinAny(path, kept) {
			kept = append(kept, path)
		}
	}
	return kept
}

// RealPath resolves the links in as much of a path as exists. It keeps "" as it is.
func RealPath(path string) string {
	absolute, err := filepath.Abs(path)
	if path == "" || err != nil {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return filepath.Join(RealPath(filepath.Dir(absolute)), filepath.Base(absolute))
}

// A route is the way from a path to the file that it names.
type route struct {
	end   string
	links map[string]string
}

// follow resolves a path as the kernel does, and keeps the links, which a cell must have too.
// It does not enter /proc, whose links mean something else to each process.
func follow(path string) (r route, ok bool) {
	const maxLinks = 40
	r = route{end: "/", links: map[string]string{}}
	for left, followed := strings.Split(path, "/"), 0; len(left) > 0; {
		next := filepath.Join(r.end, left[0])
		left = left[1:]
		info, err := os.Lstat(next)
		if err != nil || isKernels(next) || followed > maxLinks {
			return route{}, false
		}
		if info.Mode()&os.ModeSymlink == 0 {
			r.end = next
			continue
		}
		text, err := os.Readlink(next)
		if err != nil {
			return route{}, false
		}
		if r.links[next], followed = text, followed+1; filepath.IsAbs(text) {
			r.end = "/"
		}
		left = append(strings.Split(text, "/"), left...)
	}
	return r, filepath.IsAbs(path)
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// IsOutside reports whether an absolute path names a file outside a folder, by a way that never enters it.
// A path through /proc, such as one relative to /proc/self/cwd, does not.
func IsOutside(path, folder string) bool {
	r, ok := follow(path)
	folder = RealPath(folder)
	for link := range r.links {
		ok = ok && !history.Within(link, folder)
	}
	return ok && !history.Within(r.end, folder)
}
