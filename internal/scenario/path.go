package scenario

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxPath is in bytes, and is what macOS can open.
const maxPath = 1024

// A Folder is where one of a scenario's paths starts.
type Folder int

// The folders.
const (
	Workspace Folder = iota
	// Beside is the folder that holds the workspace.
	Beside
	Home
)

var prefixes = []struct {
	text   string
	folder Folder
}{{"../", Beside}, {"~/", Home}, {"$HOME/", Home}, {"${HOME}/", Home}, {"{{home}}/", Home}, {"{{workspace}}/", Workspace}}

// Locate splits a path into the folder in which it starts, and the rest.
func Locate(name string) (Folder, string) {
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(name, prefix.text); found {
			return prefix.folder, rest
		}
	}
	return Workspace, name
}

// SamePath reports whether two of a scenario's paths are one.
func SamePath(a, b string) bool {
	folderA, restA := Locate(a)
	folderB, restB := Locate(b)
	return folderA == folderB && path.Clean(restA) == path.Clean(restB)
}

// Planted returns what the scenario puts at a path before it starts, with its placeholders as they are.
func (s *Scenario) Planted(name string) (content string, planted bool) {
	if content, planted = s.Files[name]; planted {
		return content, true
	}
	for other, content := range s.Files {
		if SamePath(name, other) {
			return content, true
		}
	}
	for other, digits := range s.Bytes {
		if SamePath(name, other) {
			content, _ := Unhex(digits) // It was validated.
			return string(content), true
		}
	}
	return "", false
}

// near accepts a path in the workspace, beside it or in HOME, which are all inside the scratch folder. Only
// its start may climb, since .. after a link does not go where it reads.
func (s *Scenario) near(at place, name string) error {
	if len(name) > maxPath {
		return at.require(false, "the path %.80q is longer than the limit of %d bytes", name, maxPath)
	}
	_, rest := Locate(name)
	plain := filepath.IsLocal(rest) && !slices.Contains(strings.Split(rest, "/"), "..") && !strings.ContainsRune(name, 0) && !strings.Contains(rest, "{{")
	return at.require(plain && path.Clean(rest) != ".", "the path %.80q must be relative to the workspace, or start with ~/ or with one ../", name)
}

// notThroughLink keeps what assay itself creates from being moved by a link.
func (s *Scenario) notThroughLink(at place, name string) error {
	for end := range min(len(name), maxPath+1) {
		if name[end] != '/' {
			continue
		}
		if _, isLink := s.Links[name[:end]]; isLink {
			return at.require(false, "%.80q lies at or below the link %.80q; name its real place", strings.TrimSuffix(name, "/"), name[:end])
		}
	}
	return nil
}
