package vectors

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
)

// Export writes the pack's files into a folder, which it makes if need be. If a file there differs from
// what it would write, it writes nothing.
func (p *Pack) Export(dir string) error {
	if err := p.export(dir); err != nil {
		return fmt.Errorf("exporting the contract to %s: %w; choose a new or empty folder", dir, err)
	}
	return nil
}

func (p *Pack) export(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return withoutPath(err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return withoutPath(err)
	}
	defer root.Close()
	missing := map[string][]byte{}
	err = fs.WalkDir(p.files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		want, err := fs.ReadFile(p.files, name)
		if err != nil {
			return err
		}
		switch got, err := readRegular(root, name); {
		case errors.Is(err, fs.ErrNotExist):
			missing[name] = want
		case err != nil:
			return fmt.Errorf("%s: %w", name, withoutPath(err))
		case !bytes.Equal(got, want):
			return fmt.Errorf("%s is there with other content, so nothing was written", name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for name, data := range missing {
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(name, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
