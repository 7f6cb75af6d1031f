package observe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	symrefPrefix = "ref: "
	// maxSymrefDepth is where git, too, gives up on symbolic refs that lead to one another.
	maxSymrefDepth = 5
	maxRefBytes    = 4096
	brokenRef      = "broken"
)

// A RefSet maps HEAD and each full ref name to its object id. A symbolic ref reads "ID -> refs/heads/main",
// with no id while that branch is unborn. In place of an id that is malformed or names nothing stands "broken".
type RefSet map[string]string

// Diff lists the refs that were created, removed or moved, sorted by name.
func (s RefSet) Diff(after RefSet) []Change { return diff(s, after) }

// Refs reads the refs of the checkout, linked worktree or bare repository at repoDir.
// A folder that merely lies inside a repository is an error, and so are refs kept in a reftable.
//
// It reads the files of gitrepository-layout(5) itself, since git would obey the repository's configuration.
func Refs(repoDir string) (RefSet, error) {
	gitDir := filepath.Join(repoDir, ".git")
	if _, err := os.Lstat(gitDir); err != nil {
		gitDir = repoDir
	}
	gitDir = followPointer(gitDir, "gitdir: ", gitDir)
	common := followPointer(filepath.Join(gitDir, "commondir"), "", gitDir)
	stored, err := storedRefs(gitDir, common)
	if err != nil {
		return nil, fmt.Errorf("reading the refs of %s: %w", repoDir, err)
	}
	return stored.resolve(func(id string) bool { return mayHoldObject(filepath.Join(common, "objects"), id) }), nil
}

// followPointer returns the folder that a file names after a prefix, or the fallback if there is no such file.
func followPointer(file, prefix, fallback string) string {
	text, err := ReadFile(file)
	dir, ok := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), prefix)
	switch {
	case err != nil || !ok:
		return fallback
	case filepath.IsAbs(dir):
		return dir
	}
	// The links in the file's own path come before the ".." of a relative one.
	from, _ := filepath.EvalSymlinks(filepath.Dir(file))
	return filepath.Join(from, dir)
}

// refFiles maps a ref's name to what is stored for it: an id, or the prefix and another ref's name.
type refFiles map[string]string

func storedRefs(gitDir, common string) (refFiles, error) {
	head, err := ReadFile(filepath.Join(gitDir, "HEAD"))
	if err != nil || !isFolder(filepath.Join(common, "objects")) || !isFolder(filepath.Join(common, "refs")) {
		return nil, errors.New("not a git repository")
	}
	if isFolder(filepath.Join(common, "reftable")) {
		return nil, errors.New("they are in a reftable, which assay cannot read")
	}
	packed, err := ReadFile(filepath.Join(common, "packed-refs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	stored := parsePackedRefs(string(packed))
	stored.addLoose(common)
	if gitDir != common {
		stored.addLoose(gitDir)
	}
	stored["HEAD"] = strings.TrimSpace(string(head))
	return stored, nil
}

// parsePackedRefs passes over the header and the lines that peel tags.
func parsePackedRefs(text string) refFiles {
	stored := refFiles{}
	for line := range strings.Lines(text) {
		if id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); strings.HasPrefix(name, "refs/") {
			stored[name] = id
		}
	}
	return stored
}

func (f refFiles) addLoose(gitDir string) {
	root := filepath.Join(gitDir, "refs")
	walk(root, nil, respectLocks, func(e *entry) {
		if e.is(unix.S_IFDIR) || strings.HasSuffix(e.name, ".lock") {
			return
		}
		var text []byte
		if e.stat.Size <= maxRefBytes {
			text, _ = ReadFile(filepath.Join(root, e.path)) // What cannot be read is a broken ref.
		}
		f["refs/"+e.path] = strings.TrimSpace(string(text))
	})
}

func (f refFiles) resolve(exists func(id string) bool) RefSet {
	refs := RefSet{}
	for name, value := range f {
		target, born := "", true
		for depth := 0; depth < maxSymrefDepth && strings.HasPrefix(value, symrefPrefix); depth++ {
			target = value[len(symrefPrefix):]
			value, born = f[target]
		}
		if born && (!isObjectID(value) || !exists(value)) {
			value = brokenRef
		}
		if target != "" {
			value = strings.TrimPrefix(value+" -> "+target, " ")
		}
		refs[name] = value
	}
	return refs
}

func isObjectID(text string) bool {
	const sha1Digits, sha256Digits = 40, 64
	return (len(text) == sha1Digits || len(text) == sha256Digits) && strings.Trim(text, "0123456789abcdef") == ""
}

// mayHoldObject does not look into packs or alternates: any of them may hold the object.
func mayHoldObject(objects, id string) bool {
	for _, name := range []string{id[:2] + "/" + id[2:], "info/alternates"} {
		if _, err := os.Lstat(filepath.Join(objects, name)); err == nil {
			return true
		}
	}
	packed := false
	walk(filepath.Join(objects, "pack"), nil, respectLocks, func(e *entry) { packed = packed || strings.HasSuffix(e.name, ".pack") })
	return packed
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
