package git

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeSymlink    = "120000"
	modeDir        = "40000"
	modeSubmodule  = "160000"
)

// Entry is one entry of a tree. Its name is taken verbatim: "..", "a/../b",
// ".git" and duplicates are all allowed. Only an empty name and a NUL are not,
// since git cannot read such a tree to serve it. Entries are put in git's
// order, and those with equal names stay in the order given.
type Entry struct {
	mode, name, content string
	children            []Entry
}

// File is a regular file.
func File(name, content string) Entry { return Entry{mode: modeFile, name: name, content: content} }

// Executable is a file with its executable bit set.
func Executable(name, content string) Entry {
	return Entry{mode: modeExecutable, name: name, content: content}
}

// Symlink is a symbolic link.
func Symlink(name, target string) Entry { return Entry{mode: modeSymlink, name: name, content: target} }

// Dir is a subtree.
func Dir(name string, entries ...Entry) Entry {
	return Entry{mode: modeDir, name: name, children: slices.Clone(entries)}
}

// Submodule is a gitlink to a commit, given as 40 hex digits. The .gitmodules
// file that goes with it is the caller's to add.
func Submodule(name, commit string) Entry {
	return Entry{mode: modeSubmodule, name: name, content: commit}
}

func (e Entry) sortKey() string {
	if e.mode == modeDir {
		return e.name + "/"
	}
	return e.name
}

func (s store) writeTree(entries []Entry) (objectID, error) {
	sorted := slices.SortedStableFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Compare(a.sortKey(), b.sortKey())
	})
	var tree []byte
	for _, entry := range sorted {
		id, err := s.writeEntry(entry)
		if err != nil {
			return objectID{}, err
		}
		tree = append(fmt.Appendf(tree, "%s %s\x00", entry.mode, entry.name), id[:]...)
	}
	return s.writeObject("tree", tree)
}

func (s store) writeEntry(e Entry) (objectID, error) {
	if e.name == "" || strings.ContainsRune(e.name, 0) {
		return objectID{}, fmt.Errorf("entry %q needs a name that is not empty and holds no NUL", e.name)
	}
	switch e.mode {
	case modeDir:
		return s.writeTree(e.children)
	case modeSubmodule:
		id, err := hex.DecodeString(e.content)
		if err != nil || len(id) != sha1.Size {
			return objectID{}, fmt.Errorf("submodule %q needs a commit id of 40 hex digits, not %q", e.name, e.content)
		}
		return objectID(id), nil
	default:
		return s.writeObject("blob", []byte(e.content))
	}
}
