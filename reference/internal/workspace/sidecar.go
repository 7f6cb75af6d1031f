package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	sidecarName     = ".vh-workspace.json"
	sidecarFormat   = 1
	sidecarExcludes = "/" + sidecarName + "\n/" + sidecarName + ".*.tmp\n"
)

// The sidecar marks a folder as a finished clone of ours.
type sidecar struct {
	Format int    `json:"format"`
	URL    string `json:"url"`
	Branch string `json:"branch"`
}

// IsClone reports whether dir bears the mark of a finished clone.
func IsClone(dir string) bool { return isFolder(dir) && isFile(filepath.Join(dir, sidecarName)) }

func hasSidecar(dir, url string) bool {
	path := filepath.Join(dir, sidecarName)
	if !isFile(path) {
		return false
	}
	text, err := os.ReadFile(path)
	var s sidecar
	return err == nil && json.Unmarshal(text, &s) == nil && s.Format == sidecarFormat && s.URL == url
}

// writeSidecar works among the repository's files, and both names can be
// guessed, so it replaces whatever it finds at either.
func (r *repo) writeSidecar(branch string) error {
	text, err := json.Marshal(sidecar{Format: sidecarFormat, URL: r.URL, Branch: branch})
	if err != nil {
		return err
	}
	text = append(text, '\n')
	temp := fmt.Sprintf("%s.%d.tmp", sidecarName, os.Getpid())
	if r.faults.On(fault.FollowSidecarLink) {
		return writeByName(filepath.Join(r.dir, temp), filepath.Join(r.dir, sidecarName), text)
	}

	root, err := openConfined(r.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	f, err := root.create(temp, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	if root.isFolder(sidecarName) {
		if err := root.RemoveAll(sidecarName); err != nil {
			return err
		}
	}
	return root.Rename(temp, sidecarName)
}

// writeByName is the unguarded way: it opens both names as they are.
func writeByName(temp, final string, text []byte) error {
	return errors.Join(os.WriteFile(temp, text, 0o666), os.WriteFile(final, text, 0o666), os.Remove(temp))
}
