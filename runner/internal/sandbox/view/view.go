// Package view decides which of the host's files a target sees: the system and its own installation,
// less the secrets in them. It only reads the host; package sandbox does the mounting.
package view

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/assay/assay/internal/target"
)

// A Request says what a view is for.
type Request struct {
	Target *target.Target
	// Reference is set for assay's own agent.
	Reference bool
	// Here is the folder of the target file.
	Here string
	// Contract is the folder of the contract pack, unless that is the built-in one.
	Contract string
	// Key is the signing key, which nothing makes readable.
	Key string
	// Outputs are the folders and files that this run writes.
	Outputs []string
}

// A View is the part of the host that a target sees. All its paths are real ones, with no link in them.
type View struct {
	// Roots are the files and folders shown besides the system. None lies in another.
	Roots []string
	// Links maps the symbolic links on the way to them to their text.
	Links map[string]string
	// Writable are the real paths of the target file's writable:.
	Writable []string

	host host
	// own is the target's installation: what is shown for its sake, whether or not it lies in the system.
	own []string
	// scripts are the scripts that the target file leads to.
	scripts []string
	// granted are the paths that the target file names outright.
	granted []string
	// searched are the folders of the system that are searched for secrets, besides its settings.
	searched []string
	key      string
	outputs  []string
}

// Find follows a target file to the paths that it needs.
func Find(r Request) *View {
	f := newFinder()
	f.bare = r.Reference
	for _, use := range r.Target.Uses() {
		f.use(use)
	}
	for _, path := range slices.Concat(r.Target.Readable, r.Target.Writable) {
		if path = f.show(path); path != "" && !isSystemFolder(path) {
			f.granted, f.Roots = append(f.granted, path), append(f.Roots, path)
		}
	}
	for _, path := range r.Target.Writable {
		f.Writable = append(f.Writable, RealPath(path))
	}
	if d := r.Target.Discovery; d != nil && d.Copy != "" {
		f.show(d.Copy)
	}
	f.surroundings()
	if r.Contract != "" {
		f.show(r.Contract)
	}
	// The system is shown without a search for secrets, which will not do where the user works in it.
	for _, dir := range []string{r.Here, ".", os.Getenv("HOME")} {
		if dir = RealPath(dir); InSystem(dir) && !isSystemFolder(dir) {
			f.searched = append(f.searched, dir)
		}
	}
	f.key = RealPath(r.Key)
	for _, path := range r.Outputs {
		f.outputs = append(f.outputs, RealPath(path))
	}
	f.Roots, f.Writable, f.own = Outermost(f.Roots), Outermost(f.Writable), Outermost(f.own)
	return f.View
}

// Granted lists the paths that a target file has shown by naming them, as opposed to the system
// and the installations of programs on the user's PATH.
func Granted(t *target.Target) []string {
	plain := newFinder()
	for _, use := range t.Uses() {
		if filepath.IsAbs(use.Program) {
			use.Program = ""
		}
		plain.use(target.Use{Program: use.Program, Texts: use.Texts})
	}
	plain.surroundings()
	asked := Find(Request{Target: t})
	beyond := slices.DeleteFunc(asked.Roots, func(root string) bool {
		info, err := os.Stat(root)
		return withinAny(root, plain.Roots) || err == nil && InSystem(root) && !info.IsDir() && !IsPrivate(info)
	})
	return Outermost(append(beyond, asked.granted...))
}

// CheckNarrow refuses a path that a target file may not have shown.
func CheckNarrow(path string) error {
	if path = RealPath(path); findHost().isBroad(path) || isKernels(path) {
		return errors.New("the sandbox never shows a home, temporary or kernel folder as a whole; name the files or folders in it that the target needs")
	}
	return nil
}

// Covers reports whether a real path is in the system or in a root.
func (v *View) Covers(path string) bool { return InSystem(path) || withinAny(path, v.Roots) }
