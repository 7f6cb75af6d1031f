package vectors

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// KindFrame is the kind of a whole frame. Every other kind is a body's name.
const KindFrame = "frame"

// A Violation says why an input is invalid.
type Violation struct {
	// Rule is a rule of strict JSON, such as "json.duplicate-key", or a schema's keyword and
	// the place where it failed, such as "maxLength@/payload/message".
	Rule string
	// Message names the place, and never a value from the input.
	Message string
}

func (v *Violation) Error() string { return v.Message }

// Validate returns nil if data is a valid frame or body of that kind. It is ParseStrict, then Check.
func (p *Pack) Validate(kind string, data []byte) *Violation {
	value, violation := p.ParseStrict(data)
	if violation != nil {
		return violation
	}
	return p.Check(kind, value)
}

// Check holds a parsed value to its schema. Of several violations it always returns the same one.
func (p *Pack) Check(kind string, value any) *Violation {
	if all := p.violations(kind, value); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (p *Pack) violations(kind string, value any) []*Violation {
	compile, violation := p.schemaFor(kind, value)
	if violation != nil {
		return []*Violation{violation}
	}
	schema, err := compile()
	if err != nil {
		return []*Violation{{"schema", err.Error()}}
	}
	err = schema.Validate(value)
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []*Violation{{"schema", "the value could not be checked"}}
	}
	all := p.explain(nil, failure, value)
	slices.SortFunc(all, func(a, b *Violation) int {
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return all
}

// schemaFor picks a frame's schema by its type, and refuses what the schema of every frame would.
func (p *Pack) schemaFor(kind string, value any) (lazySchema, *Violation) {
	if kind != KindFrame {
		if schema, ok := p.bodies[kind]; ok {
			return schema, nil
		}
		return nil, &Violation{"kind", "the pack has no such kind of body"}
	}
	frame, ok := value.(map[string]any)
	if !ok {
		return nil, broken("type", "", "must be of type object")
	}
	named, ok := frame["type"]
	if !ok {
		return nil, broken("required", "/type", "is missing")
	}
	frameType, _ := named.(string)
	if schema, ok := p.frames[frameType]; ok {
		return schema, nil
	}
	return nil, broken("const", "/type", "is not a type of frame")
}

func broken(keyword, place, what string) *Violation {
	return &Violation{keyword + "@" + cmp.Or(place, "/"), cmp.Or(place, "the value") + " " + what}
}

// explain appends a violation for each keyword that failed.
func (p *Pack) explain(all []*Violation, failure *jsonschema.ValidationError, value any) []*Violation {
	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			all = p.explain(all, cause, value)
		}
	case *kind.Required:
		for _, name := range k.Missing {
			all = append(all, broken("required", p.place(failure.InstanceLocation, value)+"/"+name, "is missing"))
		}
	default:
		keyword, what := describe(k)
		all = append(all, broken(keyword, p.place(failure.InstanceLocation, value), what))
	}
	return all
}

// place writes a path as a pointer. A key that no schema names came from the input, and shows as a star.
func (p *Pack) place(path []string, value any) string {
	var pointer strings.Builder
	for _, step := range path {
		switch container := value.(type) {
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(container) {
				value = container[i]
			}
		case map[string]any:
			value = container[step]
			if !p.schemas.names(step) {
				step = "*"
			}
		}
		pointer.WriteString("/" + step)
	}
	return pointer.String()
}

// describe uses only what the schema wants. The library's own messages quote the input.
func describe(failure jsonschema.ErrorKind) (keyword, what string) {
	keyword = "schema"
	if path := failure.KeywordPath(); len(path) > 0 {
		keyword = path[0]
	}
	switch k := failure.(type) {
	case *kind.FalseSchema:
		return "forbidden", "must be absent here"
	case *kind.Not:
		return "not", "has a form that its schema rules out"
	case *kind.Type:
		return keyword, "must be of type " + strings.Join(k.Want, " or ")
	case *kind.Const:
		return keyword, fmt.Sprintf("must be %v", k.Want)
	case *kind.Enum:
		return keyword, fmt.Sprintf("must be one of %v", k.Want)
	case *kind.Pattern:
		return keyword, "must match " + k.Want
	case *kind.AdditionalProperties:
		return keyword, "has a field that its schema does not name"
	case *kind.UniqueItems:
		return keyword, "repeats an item"
	case *kind.Minimum:
		return keyword, "must be at least " + k.Want.RatString()
	case *kind.Maximum:
		return keyword, "must be at most " + k.Want.RatString()
	case *kind.MinLength:
		return keyword, fmt.Sprintf("must have a length of at least %d", k.Want)
	case *kind.MaxLength:
		return keyword, fmt.Sprintf("must have a length of at most %d", k.Want)
	case *kind.MinItems:
		return keyword, fmt.Sprintf("must list at least %d", k.Want)
	case *kind.MaxItems:
		return keyword, fmt.Sprintf("must list at most %d", k.Want)
	case maxBytes:
		return keyword, k.LocalizedString(nil)
	}
	return keyword, "breaks its schema's " + keyword
}
