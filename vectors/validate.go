package vectors

import (
	"cmp"
	"slices"
	"sync"

	"github.com/assay/assay/internal/strictjson"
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

var parsers = sync.Pool{New: func() any { return new(strictjson.Parser) }}

// parse lends the value to use, since its memory is used again.
func (p *Pack) parse(data []byte, use func(*strictjson.Value)) *Violation {
	parser := parsers.Get().(*strictjson.Parser)
	defer parsers.Put(parser)
	limits := strictjson.Limits{Bytes: p.Index.Limits.MaxFrameBytes, Depth: p.Index.Limits.MaxDepth}
	value, refusal := parser.Parse(string(data[:min(len(data), limits.Bytes+1)]), limits)
	if refusal == nil {
		use(value)
	}
	return (*Violation)(refusal)
}

// Validate returns nil if data is a valid frame or body of that kind. It is ParseStrict, then Check.
func (p *Pack) Validate(kind string, data []byte) (violation *Violation) {
	if refusal := p.parse(data, func(value *strictjson.Value) { violation = p.Check(kind, value) }); refusal != nil {
		return refusal
	}
	return violation
}

// ParseStrict reads one strict JSON value within the pack's limits on size and depth. The value is made of
// map[string]any, []any, string, encoding/json's Number, bool and nil.
//
// A whole number must be written as plain digits: 1.0, 1e2 and -0 are refused, since parsers disagree on them.
func (p *Pack) ParseStrict(data []byte) (parsed any, violation *Violation) {
	violation = p.parse(data, func(value *strictjson.Value) { parsed = value.Any() })
	return parsed, violation
}

// Check holds a value to its schema, as ParseStrict or encoding/json decodes it.
// Of several violations it always returns the same one.
func (p *Pack) Check(kind string, value any) *Violation {
	if all := p.violations(kind, value); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (p *Pack) violations(kind string, value any) (all []*Violation) {
	// Within this module, a caller in a hurry passes the parser's own tree.
	tree, ok := value.(*strictjson.Value)
	if !ok {
		converted, ok := strictjson.From(value)
		if tree = &converted; !ok {
			return []*Violation{{"schema", "the value could not be checked"}}
		}
	}
	compile, violation := p.schemaFor(kind, tree)
	if violation != nil {
		return []*Violation{violation}
	}
	schema, err := compile()
	if err != nil {
		return []*Violation{{"schema", err.Error()}}
	} else if schema.Valid(tree) {
		return nil
	}
	for _, failure := range schema.Failures(tree) {
		all = append(all, broken(failure.Keyword, failure.Pointer, failure.What))
	}
	return inOrder(all)
}

func inOrder(all []*Violation) []*Violation {
	slices.SortFunc(all, func(a, b *Violation) int {
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(all, func(a, b *Violation) bool { return *a == *b })
}

// schemaFor picks a frame's schema by its type, and refuses what the schema of every frame would.
func (p *Pack) schemaFor(kind string, value *strictjson.Value) (lazySchema, *Violation) {
	if kind != KindFrame {
		if schema, ok := p.bodies[kind]; ok {
			return schema, nil
		}
		return nil, &Violation{"kind", "the pack has no such kind of body"}
	}
	if value.Kind != strictjson.Object {
		return nil, broken("type", "", "must be of type object")
	}
	named := value.Get("type")
	if named == nil {
		return nil, broken("required", "/type", "is missing")
	}
	if schema, ok := p.frames[named.Text]; ok && named.Kind == strictjson.String {
		return schema, nil
	}
	return nil, broken("const", "/type", "is not a type of frame")
}

func broken(keyword, place, what string) *Violation {
	return &Violation{keyword + "@" + cmp.Or(place, "/"), cmp.Or(place, "the value") + " " + what}
}
