package bridge

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/assay/assay/vectors/wire"
)

const redacted = "[REDACTED:configured]"

// A masker hides a secret in a stream, wherever the chunks cut it. It holds back only an ending that
// could start the secret, so a finished line never waits. It knows the secret as it is and in the usual JSON
// escapes, not re-encoded or spread over several events. The zero value hides nothing.
type masker struct {
	forms []string
	held  string
}

func newMasker(secret string) *masker {
	inner := func(quoted []byte) string { return string(quoted[1 : len(quoted)-1]) }
	forHTML, _ := json.Marshal(secret) // A string always encodes.
	plain := inner(wire.Marshal(secret))
	return &masker{forms: slices.Compact([]string{inner(forHTML), strings.ReplaceAll(plain, "/", `\/`), plain, secret})}
}

// next returns what can be passed on, now that a chunk has come.
func (m *masker) next(chunk string, last bool) string {
	text := m.held + chunk
	for _, form := range m.forms {
		text = strings.ReplaceAll(text, form, redacted)
	}
	keep := 0
	for _, form := range m.forms {
		for n := min(len(form)-1, len(text)); n > keep && !last; n-- {
			if strings.HasSuffix(text, form[:n]) {
				keep = n
			}
		}
	}
	m.held = text[len(text)-keep:]
	return text[:len(text)-keep]
}
