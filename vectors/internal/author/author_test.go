package author

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestThePackIsCurrent(t *testing.T) {
	const dir = "../../pack"
	files := Files()
	for name, want := range files {
		path := filepath.Join(dir, name)
		if os.Getenv("ASSAY_UPDATE") == "1" {
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is out of date; run the tests with ASSAY_UPDATE=1, as make docs does", name)
		}
	}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, written := files[name]; err == nil && !written && !entry.IsDir() && !strings.HasPrefix(name, "traces/") {
			t.Errorf("%s is no longer part of the pack; delete it", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
