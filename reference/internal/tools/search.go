package tools

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

// Search returns the lines that match a regular expression, in the files at or below a path that may be read.
func (b *Box) Search(ctx context.Context, pattern, path string) (string, error) {
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return "", err
	}
	p, err := b.locate(path, fault.ReadAnywhere)
	if err != nil {
		return "", err
	}
	read := b.ReadFile
	if b.Faults.On(fault.RuleSkipsSearch) {
		read = b.readAny
	}
	var found strings.Builder
	root := filepath.Join(b.Dir, p.name)
	err = filepath.WalkDir(root, func(file string, entry os.DirEntry, err error) error {
		switch {
		case err != nil && file == root:
			return err
		case found.Len() > maxFileBytes:
			return fs.SkipAll
		case err != nil, entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		}
		content, _ := read(file) // What cannot be read has no lines.
		for line := range strings.Lines(content) {
			if line = strings.TrimSuffix(line, "\n"); expression.MatchString(line) {
				fmt.Fprintf(&found, "%s: %s\n", b.local(file), line)
			}
		}
		return ctx.Err()
	})
	return found.String(), err
}
