package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay/assay/reference/internal/fault"
)

// A few nested trees can spell billions of paths, so these hold with no size
// limit too.
const (
	maxEntries   = 1_000_000
	maxPathBytes = 4096
)

// mode is an entry's kind, as git ls-tree prints it.
type mode string

const (
	modeFolder     mode = "040000"
	modeExecutable mode = "100755"
	modeSymlink    mode = "120000"
	modeSubmodule  mode = "160000"
)

type entry struct {
	mode     mode
	id, path string
	size     int64
}

// A tree is a commit's content, validated and within the size limit.
type tree struct {
	entries []entry         // all but folders, in git's order
	modes   map[string]mode // by path, folders too
	size    int64
}

func (r *repo) readTree(ctx context.Context) (*tree, error) {
	t := &tree{modes: map[string]mode{}}
	err := r.git.pipe(ctx, nil, func(out *bufio.Reader) error {
		for range maxEntries + 1 {
			record, err := out.ReadString(0)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			e, err := parseEntry(strings.TrimSuffix(record, "\x00"))
			if err != nil {
				return err
			}
			if err := t.add(e, r.faults); err != nil {
				return err
			}
			if err := r.charge(t, e.size); err != nil {
				return err
			}
		}
		return errorf(TooLarge, "the branch has more than %d files and folders, which is the most that can be checked out", maxEntries)
	}, "ls-tree", "-r", "-t", "-l", "-z", "--full-tree", fetched+"^{commit}")
	return t, err
}

// charge counts checked-out bytes, which a small transfer can hold any number of.
func (r *repo) charge(t *tree, size int64) error {
	t.size += size
	if r.MaxBytes > 0 && t.size > r.MaxBytes && !r.faults.On(fault.NoCheckoutLimit) {
		return tooLarge("checkout", r.MaxBytes)
	}
	return nil
}

// parseEntry reads "MODE TYPE ID SIZE\tPATH".
func parseEntry(record string) (e entry, err error) {
	meta, path, _ := strings.Cut(record, "\t")
	fields := strings.Fields(meta)
	if len(fields) != 4 {
		return e, fmt.Errorf("git ls-tree printed %.80q, which is not an entry", record)
	}
	e = entry{mode: mode(fields[0]), id: fields[2], path: path}
	if fields[1] == "blob" {
		if e.size, err = strconv.ParseInt(fields[3], 10, 64); err != nil {
			return e, fmt.Errorf("the repository lacks the content of %.80q", path)
		}
	}
	return e, nil
}

func (t *tree) add(e entry, faults fault.Set) error {
	if why := t.escape(e); why != "" && !faults.On(fault.UncheckedPaths) {
		return unsafePath(e.path, why)
	}
	if namesDotGit(e.path) && !faults.On(fault.AllowDotGit) {
		return unsafePath(e.path, "names .git")
	}
	if strings.Contains(e.path, "/") && faults.On(fault.FlatCheckout) {
		return nil
	}
	t.modes[e.path] = e.mode
	for _, parent := range parents(e.path) {
		t.modes[parent] = modeFolder
	}
	if e.mode != modeFolder {
		t.entries = append(t.entries, e)
	}
	return nil
}

// escape says how e could reach beyond its own place, or returns "".
func (t *tree) escape(e entry) string {
	if len(e.path) > maxPathBytes || (e.mode == modeSymlink && e.size > maxPathBytes) {
		return "is too long, or links to a path that is"
	}
	for part := range strings.SplitSeq(e.path, "/") {
		if part == "" || part == "." || part == ".." {
			return "is not a plain relative path"
		}
	}
	if _, taken := t.modes[e.path]; taken {
		return "appears twice"
	}
	for _, parent := range parents(e.path) {
		if m, known := t.modes[parent]; known && m != modeFolder {
			return "lies below something that is not a folder"
		}
	}
	if e.mode == modeSymlink && strings.EqualFold(e.path, ".gitmodules") {
		return "is a link, which git would read through"
	}
	return ""
}

// namesDotGit knows the spellings that some file system takes for .git: any
// case, invisible characters (HFS+), trailing dots and the short name (NTFS).
func namesDotGit(path string) bool {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, path)
	for part := range strings.FieldsFuncSeq(visible, func(r rune) bool { return r == '/' || r == '\\' }) {
		part, _, _ = strings.Cut(part, ":")
		if part = strings.TrimRight(part, ". "); part == ".git" || part == "git~1" {
			return true
		}
	}
	return false
}

// parents lists the folders above path, outermost first, without cleaning it.
func parents(path string) (all []string) {
	for i := 1; i < len(path); i++ {
		if path[i] == '/' {
			all = append(all, path[:i])
		}
	}
	return all
}

func unsafePath(path, why string) error {
	return errorf(UnsafeTree, "refused the branch because %.200q %s; tell the repository's owner", path, why)
}
