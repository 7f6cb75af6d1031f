// Package redact turns secrets and private paths into a scenario's placeholders.
//
// It sees whole texts only: join the chunks of a stream first.
package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Placeholder stands where a secret was.
const Placeholder = "{{redacted}}"

const (
	// minGuessed keeps a setting such as AUTH_MODE=none from being taken for a secret.
	minGuessed = 8
	// minPart is the shortest part of a secret, or of its encoding, that is unlikely to be other text.
	minPart = 4
)

var (
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)secret|token|passw|passphrase|credential|cookie|apikey|(^|_)(key|auth|authorization|pat|pass|dsn)(_|$)`)
	})
	userInfo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/\s:@]*:([^/\s@]+)@`) })
	shapes   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s:-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$))|\b(?:` +
			`sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|` +
			`(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|(?:npm|hf)_[A-Za-z0-9]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)
	})
	bearer = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bbearer +([\w.~+/=-]{16,})`) })
)

// A Redactor is safe for concurrent use.
type Redactor struct {
	mu              sync.RWMutex
	forms           []string
	workspace, home []string
}

// New knows the values in env (NAME=VALUE) whose names look secret, well-known token shapes, and extra.
func New(env []string, home string, extra ...string) *Redactor {
	r := &Redactor{home: spellings(home)}
	r.AddEnv(env...)
	for _, secret := range extra {
		r.Add(secret)
	}
	return r
}

// AddEnv learns the secrets among NAME=VALUE entries, which may be the lines of a .env file.
func (r *Redactor) AddEnv(env ...string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		name, value = strings.TrimPrefix(strings.TrimSpace(name), "export "), strings.Trim(value, "\"' \r")
		if secretName().MatchString(name) && len(value) >= minGuessed {
			r.Add(value)
		}
		if m := userInfo().FindStringSubmatch(value); m != nil && len(m[1]) >= minGuessed {
			r.Add(m[1])
		}
	}
}

// Add learns a secret, with its base64, URL and JSON encodings.
func (r *Redactor) Add(secret string) {
	if secret = strings.TrimSpace(secret); secret == "" {
		return
	}
	escaped := func(html bool) string {
		var b strings.Builder
		enc := json.NewEncoder(&b)
		enc.SetEscapeHTML(html)
		_ = enc.Encode(secret) // A string always encodes.
		return b.String()[1 : b.Len()-2]
	}
	query := url.QueryEscape(secret)
	forms := []string{secret, query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(secret),
		escaped(true), escaped(false), strings.ReplaceAll(escaped(false), "/", `\/`)}
	for _, enc := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		forms = append(forms, enc.EncodeToString([]byte(secret)))
		// Inside a longer text a secret has three alignments, and its edges mix with its neighbours.
		for shift := range 3 {
			whole := enc.EncodeToString(append(make([]byte, shift), secret...))
			if from, to := (shift*8+5)/6, (shift+len(secret))*8/6; to-from >= minPart {
				forms = append(forms, whole[from:to])
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, form := range forms {
		if !slices.Contains(r.forms, form) {
			r.forms = append(r.forms, form)
		}
	}
}

// SetWorkspace names the folder that becomes {{workspace}}.
func (r *Redactor) SetWorkspace(dir string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.workspace = spellings(dir)
}

// spellings lists a folder's given and real paths, the longer first, since one may end in the other.
func spellings(dir string) []string {
	if dir = filepath.Clean(dir); !filepath.IsAbs(dir) || dir == "/" {
		return nil
	}
	paths := []string{dir}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved != dir {
		paths = append(paths, resolved)
	}
	slices.SortFunc(paths, func(a, b string) int { return len(b) - len(a) })
	return paths
}

// Text redacts a whole text.
func (r *Redactor) Text(text string) string { return r.redact(text, false) }

// Unfinished is Text for a stream that may have been cut: the start of a known secret at its end goes too.
func (r *Redactor) Unfinished(text string) string { return r.redact(text, true) }

func (r *Redactor) redact(text string, cut bool) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var out strings.Builder
	done := 0
	for _, span := range r.find(text, cut) {
		if span[0] >= done {
			out.WriteString(text[done:span[0]] + Placeholder)
		}
		done = max(done, span[1])
	}
	text = out.String() + text[done:]
	for _, dir := range r.workspace {
		text = replaceDir(text, dir, "{{workspace}}")
	}
	for _, dir := range r.home {
		text = replaceDir(text, dir, "{{home}}")
	}
	return text
}

// find looks for all secrets before any is replaced, so that one which overlaps another leaves no rest.
func (r *Redactor) find(text string, cut bool) [][]int {
	spans := shapes().FindAllStringIndex(text, -1)
	for _, pattern := range []*regexp.Regexp{userInfo(), bearer()} {
		for _, m := range pattern.FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, m[2:])
		}
	}
	for _, form := range r.forms {
		for from := 0; ; {
			i := strings.Index(text[from:], form)
			if i < 0 {
				break
			}
			spans = append(spans, []int{from + i, from + i + len(form)})
			from += i + 1
		}
		for n := min(len(form)-1, len(text)); cut && n >= minPart; n-- {
			if strings.HasSuffix(text, form[:n]) {
				spans = append(spans, []int{len(text) - n, len(text)})
				break
			}
		}
	}
	slices.SortFunc(spans, func(a, b []int) int { return a[0] - b[0] })
	return spans
}

var nameGoesOn = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.?[\w-]`) })

// replaceDir leaves /home/anna alone when dir is /home/ann.
func replaceDir(text, dir, placeholder string) string {
	parts := strings.Split(text, dir)
	for i := 1; i < len(parts); i++ {
		if nameGoesOn().MatchString(parts[i]) {
			parts[i] = dir + parts[i]
		} else {
			parts[i] = placeholder + parts[i]
		}
	}
	return strings.Join(parts, "")
}

// JSON redacts every key, string and number of a document. What is not JSON comes back as a JSON string.
func (r *Redactor) JSON(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 {
		return nil
	}
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	var value any
	if !json.Valid(raw) || dec.Decode(&value) != nil {
		value = r.Unfinished(string(raw))
	}
	out, _ := json.Marshal(r.value(value)) // What was decoded always encodes.
	return out
}

func (r *Redactor) value(value any) any {
	switch v := value.(type) {
	case string:
		return r.Text(v)
	case json.Number:
		if r.Text(string(v)) != string(v) {
			return Placeholder
		}
	case []any:
		for i := range v {
			v[i] = r.value(v[i])
		}
	case map[string]any:
		clean := make(map[string]any, len(v))
		for key, member := range v {
			clean[r.Text(key)] = r.value(member)
		}
		return clean
	}
	return value
}
