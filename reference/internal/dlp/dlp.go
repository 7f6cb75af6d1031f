// Package dlp keeps secrets out of text that leaves the machine: whole texts, texts that arrive in pieces,
// and chat events. It finds secrets as they are written, not in another encoding such as base64.
package dlp

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/setting"
)

// What stands in for an event, and for a turn, that is withheld.
const (
	WithheldLine = `{"type":"status","content":"` + WithheldText + `"}`
	WithheldText = "[withheld by data loss prevention]"
)

// minSecretBytes keeps ordinary words from being masked.
const minSecretBytes = 8

// A Filter holds the rules. It is safe for concurrent use.
type Filter struct {
	faults   fault.Set
	enforce  bool
	blocked  []string
	maxBytes int

	mu      sync.Mutex
	secrets []string
}

// New reads the LOCAL_AGENT_DLP variables. It fails only if the secrets file cannot be read.
func New(env setting.Env) (*Filter, error) {
	f := &Filter{
		faults:   env.Faults,
		enforce:  env.Get("LOCAL_AGENT_DLP_MODE") == "enforce",
		maxBytes: int(env.Number("LOCAL_AGENT_DLP_MAX_BYTES", 1, 64<<20, 1<<20)),
	}
	for class := range strings.SplitSeq(env.Get("LOCAL_AGENT_DLP_BLOCK_CLASSES"), ",") {
		if class = strings.TrimSpace(class); knownClass(class) {
			f.blocked = append(f.blocked, class)
		} else if class != "" {
			env.Warnf("LOCAL_AGENT_DLP_BLOCK_CLASSES names %q, which is not a class", class)
		}
	}
	path := env.Get("LOCAL_AGENT_DLP_SECRETS_FILE")
	if path == "" {
		return f, nil
	}
	secrets, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the secrets to mask: %w; correct LOCAL_AGENT_DLP_SECRETS_FILE", err)
	}
	for i, line := range strings.Split(string(secrets), "\n") {
		if n := len(strings.TrimSpace(line)); 0 < n && n < minSecretBytes {
			env.Warnf("line %d of LOCAL_AGENT_DLP_SECRETS_FILE is under %d bytes, so it is not masked", i+1, minSecretBytes)
		}
		f.AddSecret(line)
	}
	return f, nil
}

// AddSecret adds each line of value to the class configured, unless it is under 8 bytes.
func (f *Filter) AddSecret(value string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= minSecretBytes && !slices.Contains(f.secrets, line) && !f.faults.On(fault.PatternsOnly) {
			f.secrets = append(f.secrets, line)
		}
	}
}

// configured needs no copy, since the list only grows.
func (f *Filter) configured() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.secrets
}

// MaxBytes is the length above which a text is withheld.
func (f *Filter) MaxBytes() int { return f.maxBytes }

// Mask replaces the secrets of a text, in every mode. It is not ok for a blocked class or too long a text.
func (f *Filter) Mask(text string) (masked string, ok bool) {
	if len(text) > f.maxBytes {
		if f.faults.On(fault.DLPSkipsLarge) {
			return text, true
		}
		return "", false
	}
	piece := f.redact(text, f.find(text), 0, len(text))
	return piece.Text, !piece.Withheld
}

// Turn returns a whole chat text as it may be stored: masked, or else WithheldText.
func (f *Filter) Turn(text string) string {
	if masked, ok := f.Mask(text); ok && f.letsChatOut() {
		return masked
	}
	return WithheldText
}

func (f *Filter) letsChatOut() bool { return f.enforce || f.faults.On(fault.DLPFailsOpen) }

// redact returns text[from:to] without its secrets. A secret's marker goes where it starts, so that
// the pieces of a text add up to the masked whole. Secrets that overlap share the first one's marker.
func (f *Filter) redact(text string, secrets []span, from, to int) Piece {
	var out strings.Builder
	at := from
	for _, s := range secrets {
		if s.end <= from || s.start >= to || from == to {
			continue
		}
		if slices.Contains(f.blocked, s.class) && !f.faults.On(fault.MaskBlocked) {
			return Piece{Withheld: true}
		}
		if s.start >= at {
			out.WriteString(text[at:s.start] + "[REDACTED:" + s.class + "]")
		}
		at = max(at, min(s.end, to))
	}
	out.WriteString(text[at:to])
	return Piece{Text: out.String()}
}
