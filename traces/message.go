package traces

import (
	"crypto/sha256"
	"encoding/json"
	"strings"

	"github.com/assay/assay/vectors"
)

// A message is an entry and, once it is known to be valid, its frame.
type message struct {
	Entry
	info      vectors.FrameInfo
	workspace string
	payload   object
}

func (m *message) mark(words string) mark { return mark{Ref{m.Line, words}, m.AtMS} }

// An object is read straight from the validator's parse, which spares a second one. A field that is
// missing or of another type reads as zero, since another pack's schemas may allow that.
type object map[string]any

func (o object) has(name string) bool { return o[name] != nil }

func (o object) text(name string) string {
	s, _ := o[name].(string)
	return s
}

// id is text that is safe to remember: short, and sharing no memory with the frame.
func (o object) id(name string) string { return bounded(o.text(name)) }

func bounded(s string) string {
	if len(s) > 64 {
		digest := sha256.Sum256([]byte(s))
		return string(digest[:])
	}
	return strings.Clone(s)
}

func (o object) ids(name string) []string {
	items, _ := o[name].([]any)
	ids := make([]string, len(items))
	for i, item := range items {
		s, _ := item.(string)
		ids[i] = bounded(s)
	}
	return ids
}

func (o object) number(name string) int {
	switch n := o[name].(type) {
	case json.Number:
		f, _ := n.Float64()
		return int(f)
	case float64:
		return int(n)
	case int64:
		return int(n)
	}
	return 0
}

func (o object) object(name string) object {
	inner, _ := o[name].(map[string]any)
	return inner
}
