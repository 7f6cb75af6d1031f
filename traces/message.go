package traces

import (
	"crypto/sha256"
	"strings"

	"github.com/assay/assay/internal/strictjson"
	"github.com/assay/assay/vectors"
)

// A message is an entry and, once it is known to be valid, its frame.
type message struct {
	Entry
	// frame is set from the start if the data has been parsed already.
	frame     *strictjson.Value
	info      vectors.FrameInfo
	workspace string
	payload   object
}

func (m *message) mark(words string) mark { return mark{Ref{m.Line, words}, m.AtMS} }

// An object is read straight from the validator's parse, and is good until the next Step. A field that is
// missing or of another type reads as zero, since another pack's schemas may allow that.
type object struct{ *strictjson.Value }

func (o object) field(name string, kind strictjson.Kind) strictjson.Value {
	if v := o.Get(name); v != nil && v.Kind == kind {
		return *v
	}
	return strictjson.Value{}
}

func (o object) has(name string) bool {
	v := o.Get(name)
	return v != nil && v.Kind != strictjson.Null
}

func (o object) text(name string) string { return o.field(name, strictjson.String).Text }

func (o object) number(name string) int { return int(o.field(name, strictjson.Number).Float) }

func (o object) object(name string) object { return object{o.Get(name)} }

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
	items := o.field(name, strictjson.Array).Items
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = bounded(item.Text)
	}
	return ids
}

// digest is the same for any order and spacing of the fields.
func (o object) digest() [sha256.Size]byte {
	if o.Value == nil {
		return [sha256.Size]byte{}
	}
	return sha256.Sum256(o.AppendCanonical(make([]byte, 0, 256)))
}
