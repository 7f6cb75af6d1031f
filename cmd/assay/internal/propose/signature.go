package propose

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
)

// Signature writes a tool's schema on one line, as in: edit(path: string, mode?: "a"|"b").
func Signature(tool Offer) string {
	const longest = 600
	name := tool.Name
	if !regexp.MustCompile(`^[\w.-]{1,80}$`).MatchString(name) {
		name = shown(name)
	}
	if tool.FreeText {
		return name + "(free text)"
	}
	return text.Clip(name+"("+parseSchema(tool.Schema).fields()+")", longest)
}

// fields has the required ones first.
func (s schema) fields() string {
	var required, optional []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if shape := s.Properties[name].shape(); slices.Contains(s.Required, name) {
			required = append(required, key(name)+": "+shape)
		} else {
			optional = append(optional, key(name)+"?: "+shape)
		}
	}
	return strings.Join(append(required, optional...), ", ")
}

func (s schema) shape() string {
	var shapes []string
	switch {
	case len(s.Enum) > 0:
		for _, value := range s.Enum {
			shapes = append(shapes, flow(value))
		}
	case len(s.AnyOf) > 0:
		for _, one := range s.AnyOf {
			shapes = append(shapes, one.shape())
		}
	case s.Items != nil:
		return "[" + s.Items.shape() + "]"
	case len(s.Properties) > 0:
		return "{" + s.fields() + "}"
	case s.Type == nil:
		return "any"
	default:
		shapes = slices.DeleteFunc([]string{"string", "integer", "number", "boolean", "array", "object", "null"}, func(kind string) bool { return !s.is(kind) })
	}
	return strings.Join(slices.Compact(shapes), "|")
}
