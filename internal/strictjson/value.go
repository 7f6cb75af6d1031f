// Package strictjson parses the strict JSON of the link contract into a tree that costs no allocation
// for each value. Building maps would take longer than all the rest of judging a frame.
package strictjson

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// A Kind is a type of JSON value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// A Value is a JSON value.
type Value struct {
	Kind Kind
	// Name is the key of an object's member.
	Name string
	// Text is a string's content, or the spelling of a number or a boolean.
	Text  string
	Float float64
	// Items are the items of an array or the members of an object.
	Items []Value
}

// Get returns an object's member. It returns nil if there is none, or if v is nil or no object.
func (v *Value) Get(name string) *Value {
	if v == nil || v.Kind != Object {
		return nil
	}
	for i := range v.Items {
		if v.Items[i].Name == name {
			return &v.Items[i]
		}
	}
	return nil
}

// Any returns the value as encoding/json would with UseNumber.
func (v *Value) Any() any {
	switch v.Kind {
	case Bool:
		return v.Text == "true"
	case Number:
		return json.Number(v.Text)
	case String:
		return v.Text
	case Array:
		items := make([]any, len(v.Items))
		for i := range items {
			items[i] = v.Items[i].Any()
		}
		return items
	case Object:
		members := make(map[string]any, len(v.Items))
		for i := range v.Items {
			members[v.Items[i].Name] = v.Items[i].Any()
		}
		return members
	}
	return nil
}

// From is the inverse of Any, and takes a float64 for a number too. It reports whether all of the value is JSON.
func From(value any) (v Value, ok bool) {
	ok = true
	add := func(name string, item any) {
		child, good := From(item)
		child.Name = name
		v.Items, ok = append(v.Items, child), ok && good
	}
	switch value := value.(type) {
	case nil:
	case bool:
		v = Value{Kind: Bool, Text: strconv.FormatBool(value)}
	case json.Number:
		// A number out of range comes back as an infinity.
		number, _ := value.Float64()
		v = Value{Kind: Number, Text: string(value), Float: number}
	case float64:
		v = Value{Kind: Number, Text: strconv.FormatFloat(value, 'g', -1, 64), Float: value}
	case string:
		v = Value{Kind: String, Text: value}
	case []any:
		v.Kind = Array
		for _, item := range value {
			add("", item)
		}
	case map[string]any:
		v.Kind = Object
		for _, name := range slices.Sorted(maps.Keys(value)) {
			add(name, value[name])
		}
	default:
		ok = false
	}
	return v, ok
}

// AppendCanonical appends bytes that two values share exactly if they are equal as JSON:
// the order of members and the spelling of numbers do not count.
func (v *Value) AppendCanonical(out []byte) []byte {
	text := func(s string) { out = append(append(strconv.AppendInt(out, int64(len(s)), 10), ':'), s...) }
	out = append(out, 'a'+byte(v.Kind))
	if v.Kind == Number {
		// Adding zero turns -0 into 0.
		return append(strconv.AppendFloat(out, v.Float+0, 'g', -1, 64), ';')
	}
	text(v.Text)
	items := v.Items
	if v.Kind == Object {
		items = slices.Clone(items)
		slices.SortFunc(items, func(a, b Value) int { return cmp.Compare(a.Name, b.Name) })
	}
	for i := range items {
		text(items[i].Name)
		out = items[i].AppendCanonical(out)
	}
	return append(out, ';')
}

// Equal reports whether two values are equal as JSON.
func (v *Value) Equal(other *Value) bool {
	switch {
	case other == nil || v.Kind != other.Kind || len(v.Items) != len(other.Items):
		return false
	case v.Kind == Number:
		return v.Float == other.Float
	case len(v.Items) == 0:
		return v.Text == other.Text
	}
	return slices.Equal(v.AppendCanonical(nil), other.AppendCanonical(nil))
}
