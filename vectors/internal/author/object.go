package author

import (
	"regexp"
	"slices"
	"strings"
)

// The origins.
const (
	attested = "attested"
	ours     = "ours"
)

type field struct {
	name, origin, description string
	shape
	optional bool
	// label starts the ids of the field's examples.
	label string
}

func must(name, origin string, s shape, description string) field {
	return field{name: name, origin: origin, description: description, shape: s, label: kebab(name) + "-"}
}

func may(name, origin string, s shape, description string) field {
	f := must(name, origin, s, description)
	f.optional = true
	return f
}

func (f field) labeled(label string) field {
	f.label = label
	return f
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

func kebab(name string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(wordStart.ReplaceAllString(name, "$1-$2")))
}

// within puts the field's examples into an otherwise valid object.
func (f field) within(base obj) (examples []example) {
	for _, e := range f.examples {
		examples = append(examples, example{f.label + e.id, base.with(f.name, e.value), e.keyword, "/" + f.name + e.at, f.name})
	}
	return examples
}

// object is closed. Its sample has the required fields only.
func object(fields ...field) shape {
	var s shape
	var required []any
	sample, properties := obj{}, obj{}
	for _, f := range fields {
		properties = properties.with(f.name, slices.Concat(of("description", f.description, "x-origin", f.origin), f.schema))
		s.defs = slices.Concat(s.defs, f.defs)
		if !f.optional {
			sample, required = sample.with(f.name, f.sample), append(required, f.name)
		}
	}
	s.sample, s.schema = sample, of("type", "object", "additionalProperties", false)
	if len(required) > 0 {
		s = s.keywords("required", required)
	}
	if len(fields) > 0 {
		s = s.keywords("properties", properties)
	}
	for _, f := range fields {
		if f.optional {
			s = s.add(example{id: f.label + "present", value: sample.with(f.name, f.sample), field: f.name})
		} else {
			s = s.add(example{kebab(f.name) + "-missing", sample.without(f.name), "required", "/" + f.name, f.name})
		}
		s = s.add(f.within(sample)...)
	}
	return s.bad("type", "in-array", []any{sample}).bad("additionalProperties", "unknown-field", sample.with("extra", true))
}

func (s shape) base() obj { return s.sample.(obj) }

// when adds a condition. Its otherwise may be nil.
func (s shape) when(condition, then, otherwise obj) shape {
	rule := of("if", condition, "then", then)
	if otherwise != nil {
		rule = rule.with("else", otherwise)
	}
	rules, _ := s.schema.get("allOf").([]any)
	return s.keywords("allOf", append(slices.Clone(rules), rule))
}

func property(name string, schema any) obj { return of("properties", of(name, schema)) }

func requires(name string) obj { return of("required", []any{name}) }

// adjust changes the examples about a field, or with "" those about the whole object, so that they keep to a condition.
func (s shape) adjust(field string, change func(obj) obj) shape {
	s.examples = slices.Clone(s.examples)
	for i, e := range s.examples {
		if value, ok := e.value.(obj); ok && e.field == field {
			s.examples[i].value = change(value)
		}
	}
	return s
}

// exactlyWith makes an optional field present when, and only when, another has a certain value.
// The object's sample must have another value.
func (s shape) exactlyWith(dependent string, sample any, key, value string) shape {
	s = s.when(property(key, of("const", value)), requires(dependent), property(dependent, false)).
		adjust(dependent, func(o obj) obj { return o.with(key, value) }).
		adjust(key, func(o obj) obj {
			// A missing key meets the condition too.
			if o.find(key) < 0 || o.get(key) == any(value) {
				return o.with(dependent, sample)
			}
			return o
		}).
		bad("required@/"+dependent, kebab(value)+"-without-"+kebab(dependent), s.base().with(key, value))
	for _, other := range s.schema.get("properties").(obj).get(key).(obj).get("enum").([]any) {
		if other != value {
			s = s.bad("forbidden@/"+dependent, kebab(other.(string))+"-with-"+kebab(dependent), s.base().with(key, other, dependent, sample))
		}
	}
	return s
}

// byOp gives a field the shape that goes with the object's op. The shapes are in the order of ops.
// The conditions form a chain, so that a missing or unknown op breaks one rule only.
func (s shape) byOp(name string, shapes ...shape) shape {
	last := len(ops) - 1
	otherwise := property(name, shapes[last].schema)
	for i := last - 1; i > 0; i-- {
		otherwise = of("if", property("op", of("const", ops[i])), "then", property(name, shapes[i].schema), "else", otherwise)
	}
	s = s.when(property("op", of("const", ops[0])), property(name, shapes[0].schema), otherwise)
	s = s.adjust("op", func(o obj) obj {
		if o.find(name) < 0 || o.find("op") < 0 {
			return o
		}
		op, _ := o.get("op").(string)
		if i := slices.Index(ops, op); i >= 0 {
			return o.with(name, shapes[i].sample)
		}
		return o.with(name, shapes[last].sample)
	})
	for i, op := range ops {
		s.defs = slices.Concat(s.defs, shapes[i].defs)
		s = s.add(field{name: name, label: kebab(op) + "-", shape: shapes[i].good("typical", shapes[i].sample)}.within(s.base().with("op", op))...)
	}
	return s
}
