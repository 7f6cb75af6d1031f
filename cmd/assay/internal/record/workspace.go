package record

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/assay/assay/cmd/assay/internal/redact"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/scenario"
)

const (
	maxFile  = 64 << 10
	maxFiles = 100
	// maxStudied is how much is read of a dotenv or key file that is not kept.
	maxStudied = 1 << 20
)

// A workspace keeps the files that the agent read before it wrote them.
type workspace struct {
	dir, resolved string
	redactor      *redact.Redactor
	files         map[string]string
	seen          map[string]bool
	// studied has the dotenv and key files as they were when the redactor last learnt them.
	studied map[string]string
}

func newWorkspace(dir string, redactor *redact.Redactor) workspace {
	redactor.SetWorkspace(dir)
	resolved, _ := filepath.EvalSymlinks(dir)
	w := workspace{dir, resolved, redactor, map[string]string{}, map[string]bool{}, map[string]string{}}
	// A command can print these without naming them.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		w.study(entry.Name())
	}
	return w
}

// realName is the path itself, unless it is a link to a dotenv or key file.
func (w workspace) realName(path string) string {
	if target, err := filepath.EvalSymlinks(w.absolute(path)); err == nil && redact.IsSecretFile(target) {
		return target
	}
	return path
}

func (w workspace) absolute(path string) string {
	for _, home := range []string{"~/", "$HOME/"} {
		if rest, ok := strings.CutPrefix(path, home); ok {
			return filepath.Join(os.Getenv("HOME"), rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.dir, path)
}

// study teaches the redactor the values of a dotenv or key file, wherever it lies. Any other file is left unread.
func (w workspace) study(path string) {
	if path = w.realName(path); !redact.IsSecretFile(path) {
		return
	}
	// A secret manager may serve the file as a named pipe, and opening that would take the agent's copy.
	if info, err := os.Stat(w.absolute(path)); err != nil || !info.Mode().IsRegular() {
		return
	}
	if text, ok := readRegular(os.OpenFile, w.absolute(path), maxStudied); ok && text != w.studied[path] {
		w.studied[path] = text
		w.redactor.File(path, text)
	}
}

// relative returns a path as a scenario names it, or "" if it cannot: the path is far away, or holds a secret.
func (w workspace) relative(path string) string {
	if filepath.IsAbs(path) {
		from := w.dir
		if history.Below(path, w.resolved) {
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
	w.study(path)
	if path = w.relative(path); path == "" || w.seen[path] || len(w.files) >= maxFiles {
		return
	}
	w.seen[path] = true
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return
	}
	defer root.Close()
	if text, ok := readRegular(root.OpenFile, path, maxFile+1); ok && len(text) <= maxFile && utf8.ValidString(text) && !strings.ContainsRune(text, 0) {
		w.files[path] = text
	}
}

func readRegular(open func(string, int, os.FileMode) (*os.File, error), path string, limit int64) (text string, ok bool) {
	// Opening a named pipe would block.
	file, err := open(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", false
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return string(data), err == nil
}
