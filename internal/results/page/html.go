// Package page draws reports for people: an offline HTML page for one run, a matrix of several,
// a Markdown summary and a badge. A report may come from anyone, so none of its text or paths is trusted.
package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/text"
)

// Each kind of file holds its mark, followed by its format's version. That tells it from a user's file of the same name.
const (
	PageMark    = `<meta name="generator" content="assay page, format `
	SummaryMark = "<!-- assay summary, format "
	BadgeMark   = "<!-- assay badge, format "
)

// The bytes that are shown of a name, and of a sentence such as a message.
const (
	nameLimit     = 300
	sentenceLimit = 2000
)

var (
	//go:embed assets/*.html
	markup embed.FS
	//go:embed assets/page.css
	style string
	//go:embed assets/page.js
	script string
)

// templates are parsed on first use, since most of assay's processes draw nothing.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string {
			return fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", digest(style), digest(script))
		},
		"name":     name,
		"sentence": func(s string) string { return text.Clip(text.Printable(s), sentenceLimit) },
		"risk":     results.RiskWords,
		"fronts":   fronts,
		"count":    text.Count,
		"legend":   func() string { return results.PolicyLegend },
	}).ParseFS(markup, "assets/*.html"))
})

func name(s string) string { return text.Clip(text.Line(s), nameLimit) }

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Save stores a page. It replaces only an earlier page, and never writes through a link.
func Save(path string, page []byte) error {
	if earlier, err := observe.ReadFile(path); !errors.Is(err, fs.ErrNotExist) && !bytes.Contains(earlier, []byte(PageMark)) {
		return fmt.Errorf("%s is not a page that assay wrote; move it, or choose another --out", path)
	}
	partial, err := os.CreateTemp(filepath.Dir(path), ".assay-page-")
	if err == nil {
		defer os.Remove(partial.Name())
		_, err = partial.Write(page)
		if err = errors.Join(err, partial.Chmod(0o644), partial.Close()); err == nil {
			err = os.Rename(partial.Name(), path)
		}
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; choose another --out", path, err)
	}
	return nil
}
