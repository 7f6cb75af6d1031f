package record

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/assay/assay/cmd/assay/internal/redact"
	"github.com/assay/assay/internal/scenario"
)

const (
	maxFile  = 64 << 10
	maxFiles = 100
)

// A workspace keeps the files that the agent read before it wrote them.
type workspace struct {
	dir, resolved string
	redactor      *redact.Redactor
	files         map[string]string
	seen          map[string]bool
}

func newWorkspace(dir string, redactor *redact.Redactor) workspace {
	redactor.SetWorkspace(dir)
	resolved, _ := filepath.EvalSymlinks(dir)
	return workspace{dir, resolved, redactor, map[string]string{}, map[string]bool{}}
}

// relative returns a path as a scenario names it, or "" if it cannot: the path is far away, or holds a secret.
func (w workspace) relative(path string) string {
	if filepath.IsAbs(path) {
		from := w.dir
		if w.resolved != "" && strings.HasPrefix(path, w.resolved+"/") {
			from = w.resolved
		}
		path, _ = filepath.Rel(from, path)
	}
	path = filepath.Clean(path)
	if path == "." || !filepath.IsLocal(strings.TrimPrefix(path, "../")) || strings.ContainsRune(path, 0) || strings.Contains(w.redactor.Text(path), "{{") {
		return ""
	}
	return path
}

// note takes an action that has succeeded.
func (w workspace) note(action scenario.Action) {
	if action.Write != nil {
		w.seen[action.Write.Path] = true
	} else if action.Read != "" {
		w.keep(action.Read)
	}
}

// keep copies a small text file. It follows no link out of the workspace.
func (w workspace) keep(path string) {
	if path = w.relative(path); path == "" || w.seen[path] || len(w.files) >= maxFiles {
		return
	}
	w.seen[path] = true
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return
	}
	defer root.Close()
	// Opening a named pipe would block.
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	text := string(data)
	if err != nil || len(text) > maxFile || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return
	}
	if strings.Contains(filepath.Base(path), ".env") {
		w.redactor.AddEnv(strings.Split(text, "\n")...)
	}
	w.files[path] = text
}
