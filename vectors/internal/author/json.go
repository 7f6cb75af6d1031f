package author

import (
	"slices"
	"strings"

	"github.com/assay/assay/vectors/wire"
)

// An obj is a JSON object that keeps the order of its keys. Its methods return copies.
type obj []member

type member struct {
	key   string
	value any
}

// of makes an obj from keys and values in turn.
func of(pairs ...any) obj { return obj{}.with(pairs...) }

func (o obj) with(pairs ...any) obj {
	o = slices.Clone(o)
	for pair := range slices.Chunk(pairs, 2) {
		m := member{pair[0].(string), pair[1]}
		if i := o.find(m.key); i >= 0 {
			o[i] = m
		} else {
			o = append(o, m)
		}
	}
	return o
}

func (o obj) without(key string) obj {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return m.key == key })
}

func (o obj) find(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

func (o obj) get(key string) any {
	if i := o.find(key); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o obj) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, m := range o {
		members[i] = compact(m.key) + ":" + compact(m.value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func compact(value any) string { return string(wire.Marshal(value)) }

// pretty indents a value, and keeps on one line whatever fits.
func pretty(value any, indent string) string {
	var parts []string
	var opening, closing string
	switch v := value.(type) {
	case obj:
		opening, closing = "{", "}"
		for _, m := range v {
			parts = append(parts, compact(m.key)+": "+pretty(m.value, indent+"  "))
		}
	case []any:
		opening, closing = "[", "]"
		for _, item := range v {
			parts = append(parts, pretty(item, indent+"  "))
		}
	default:
		return compact(value)
	}
	if line := strings.Join(parts, ", "); len(indent)+len(line) <= 100 && !strings.Contains(line, "\n") {
		return opening + line + closing
	}
	return opening + "\n  " + indent + strings.Join(parts, ",\n  "+indent) + "\n" + indent + closing
}

func anys[T any](values []T) []any {
	out := make([]any, len(values))
	for i, value := range values {
		out[i] = value
	}
	return out
}
