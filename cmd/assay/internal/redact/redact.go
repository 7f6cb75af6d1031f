// Package redact turns secrets and private paths into a scenario's placeholders.
//
// It sees whole texts only: join the chunks of a stream first.
package redact

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/text"
)

// Placeholder stands where a secret was.
const Placeholder = "{{redacted}}"

const (
	// minGuessed is the shortest value that is looked for inside other words, and encoded, without being named a secret.
	minGuessed = 8
	// minPart is the shortest part of a secret, or of its encoding, that is unlikely to be other text.
	minPart = 4
)

var (
	// unlabelled are the secrets that are known by their place: in a URL, in SQL, or after a program's one-letter flag.
	unlabelled = sync.OnceValue(func() []placed {
		const value = `(?:\\*"([^"]+?)\\*"|'([^']+)'|([^\s"'-](?:[^\s"']*[^\s"'\\])?))`
		after := func(programs, flag string) placed {
			return placed{strings.Split(programs, "|"), regexp.MustCompile(`\b(?:` + programs + `)\w*\b(?:[^\n|;&]|\\\n)*?\s` + flag)}
		}
		return []placed{
			{[]string{"://", `:\/\/`}, regexp.MustCompile(`:\\?/\\?/(?:[^/\s:@"']*:([^/\s"']+)|([\w-]{20,}))@`)},
			{[]string{"earer ", "EARER ", "Basic "}, regexp.MustCompile(`(?i:\bbearer) +([\w.~+/=-]{16,})|\bBasic +([A-Za-z0-9+/]{6,}={1,2})`)},
			{[]string{"IDENTIFIED", "identified"}, regexp.MustCompile(`(?i)\bidentified (?:with \w+ )?by +` + value)},
			{[]string{"hooks"}, regexp.MustCompile(`(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)`)},
			{[]string{"@tcp("}, regexp.MustCompile(`\w:([^\s"':]+)@tcp\(`)},
			{[]string{"-stdin", "-with-token", "sudo -S", "secret set"}, regexp.MustCompile(`\b(?:echo|printf)(?: +-n| +\\*['"]?%s\\*['"]?)? +` + value +
				` *\|[^\n|;&]*(?:--password-stdin|--with-token|sudo -S|secret set)`)},
			{[]string{"chpasswd"}, regexp.MustCompile(`\w:([^\s"'\\]+)[\\"']* *\| *(?:sudo )?chpasswd`)},
			after("secret set", `(?:--body[ =]|-b +)`+value),
			after("htpasswd", `-[a-zA-Z]*b[a-zA-Z]* +\S+ +\S+ +`+value),
			after("mysql|mariadb|7z", `-p`+value),
			after("sshpass|mongo|login", `-p *`+value),
			after("redis-cli", `-a +`+value),
			after("sqlcmd|zip", `-P *`+value),
			after("ldap", `-w +`+value),
			after("curl", `(?:-[a-zA-Z]*[uU] *|--(?:proxy-)?user[ =])(?:\\*"[^":]*:([^"]+?)\\*"|'[^':]*:([^']+)'|[^\s:]*:([^\s"']+))`),
		}
	})
	shapes = text.Pattern(`(?s:-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$))|\b(?:` +
		`sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|` +
		`(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|(?:npm|hf)_[A-Za-z0-9]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)
)

// A placed is a pattern whose group is a secret. It is tried only on a text that has one of its hints, which is far quicker.
type placed struct {
	hints   []string
	pattern *regexp.Regexp
}

// A Redactor is safe for concurrent use. It learns each secret that it finds, and then knows it with no label too.
type Redactor struct {
	mu    sync.Mutex
	known dictionary
	// told is set by Add until the next search.
	told            bool
	workspace, home []string
}

// New knows the values in env (NAME=VALUE) whose names look secret, well-known token shapes, and extra.
func New(env []string, home string, extra ...string) *Redactor {
	r := &Redactor{home: spellings(home), known: dictionary{wholeWord: map[string]bool{}}}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		r.AddVariable(name, value)
	}
	for _, secret := range extra {
		r.Add(secret)
	}
	r.known.sort()
	return r
}

// AddVariable learns the secrets in an environment variable or a header.
func (r *Redactor) AddVariable(name, value string) {
	if value = strings.Trim(value, "\"' \r"); labelOf(name).covers(name, value) {
		r.guess(value[len(scheme().FindString(value)):])
	}
	r.Text(value)
}

// Add learns a secret, with its base64, URL and JSON encodings.
func (r *Redactor) Add(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if secret = strings.TrimSpace(secret); secret != "" {
		r.known.addEncoded(secret)
		r.told = true
	}
}

// maxGuessed bounds what is learnt from a text: a quote that is never closed runs to its end.
const maxGuessed = 8 << 10

// guess learns what is probably a secret. A short one counts as a whole word only, and a common setting not at all.
func (r *Redactor) guess(value string) {
	value = strings.TrimSpace(value)
	if len(value) < minPart || len(value) > maxGuessed || strings.Contains(value, "{{") || isReference(value) || slices.Contains(settings, strings.ToLower(value)) {
		return
	}
	if password := basicPassword(value); password != "" {
		r.guess(password)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// A project's or a user's name is a common value, and must not break the paths that become placeholders.
	if slices.ContainsFunc(slices.Concat(r.workspace, r.home), func(dir string) bool { return strings.Contains(dir, value) }) {
		return
	}
	if len(value) < minGuessed {
		r.known.add(value, true)
	} else {
		r.known.addEncoded(value)
	}
}

// Fully calls build, which redacts many texts, again if it taught the redactor a secret: an earlier
// text may hold with no label what a later one names. Only then is the result fit to be saved.
func Fully[T any](r *Redactor, build func() T) T {
	for known := r.sort(); ; {
		built, before := build(), known
		if known = r.sort(); known == before {
			return built
		}
	}
}

// sort returns the number of known forms.
func (r *Redactor) sort() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known.sort()
	return len(r.known.sorted)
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

// Text redacts a whole text. What it learns from one text is sure to count in others only under Fully.
func (r *Redactor) Text(text string) string { return r.redact(text, false, nil) }

// Unfinished is Text for a stream that may have been cut: the start of a known secret at its end goes too.
func (r *Redactor) Unfinished(text string) string { return r.redact(text, true, nil) }

// redact looks for all secrets before any is replaced, so that one which overlaps another leaves no rest.
// The caller has found the spans in certain.
func (r *Redactor) redact(text string, cut bool, certain []span) string {
	spans := slices.DeleteFunc(certain, func(s span) bool { return s.from == s.to })
	for _, s := range spans {
		r.guess(text[s.from:s.to])
	}
	for _, s := range append(labelled(text, 0), byPlace(text)...) {
		// In a program a label is as often followed by a variable, whose name must not vanish everywhere.
		_, isQuoted := quoteAt(text, s.to)
		if value := text[s.from:s.to]; looksSecret(value) || len(value) >= minGuessed && (isQuoted || strings.Contains(value, "-")) {
			r.guess(value)
		}
		spans = append(spans, s)
	}
	for _, m := range shapes().FindAllStringIndex(text, -1) {
		spans = append(spans, span{m[0], m[1]})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.told {
		r.known.sort()
		r.told = false
	}
	spans = append(spans, r.known.find(text, cut)...)
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.from >= done {
			out.WriteString(text[done:s.from] + Placeholder)
		}
		done = max(done, s.to)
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

func byPlace(text string) (spans []span) {
	for _, p := range unlabelled() {
		if !slices.ContainsFunc(p.hints, func(hint string) bool { return strings.Contains(text, hint) }) {
			continue
		}
		for _, m := range p.pattern.FindAllStringSubmatchIndex(text, -1) {
			if s := captured(m); !isReference(text[s.from:s.to]) {
				spans = append(spans, s)
			}
		}
	}
	return spans
}

var nameGoesOn = text.Pattern(`^\.?[\w-]`)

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
