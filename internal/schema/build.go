package schema

import (
	"fmt"
	"strconv"
)

// unimplemented are the keywords that assert something in some draft and not here, with what to write instead.
var unimplemented = [...][2]string{
	{"$dynamicRef", "$ref"}, {"$recursiveRef", "$ref"}, {"additionalItems", "prefixItems and items"},
	{"dependencies", "dependentRequired or dependentSchemas"}, {"divisibleBy", "multipleOf"}, {"disallow", "not"}, {"extends", "allOf"},
}

// A builder turns the keywords of one schema into rules. Their form has been checked.
type builder struct {
	*Schema
	keywords map[string]any
	err      error
}

func build(s *Schema) error {
	if s.place.node == false {
		s.gates = []rule{func(_ *value, r *report, _ []bool) bool { return r.fail("forbidden", "must be absent here") }}
	}
	b := &builder{Schema: s}
	b.keywords, _ = s.place.node.(map[string]any)
	for _, keyword := range unimplemented {
		if b.has(keyword[0]) {
			b.refuse(step(keyword[0]), "is a keyword that assay does not implement; use "+keyword[1])
		}
	}
	b.identity()
	b.reference()
	b.numbers()
	b.strings()
	b.arrays()
	b.objects()
	b.combinations()
	b.conditions()
	// These come last, since they depend on what the others evaluated.
	b.unevaluated()
	return b.err
}

func (b *builder) refuse(pointer, what string) {
	if b.err == nil {
		b.err = fmt.Errorf("%s: %w", b.place.file, mistake(b.place.pointer+pointer, what))
	}
}

func (b *builder) add(r rule) { b.rules = append(b.rules, r) }

func (b *builder) has(keyword string) bool {
	_, ok := b.keywords[keyword]
	return ok
}

// count reads a limit on a length, which no value in memory can reach if it is over 2^31.
func (b *builder) count(keyword string) (int, bool) {
	n, ok := b.keywords[keyword].(float64)
	return int(min(n, 1<<31-1)), ok
}

// child returns the schema at a pointer from this one, or nil.
func (b *builder) child(pointer string) *Schema {
	return b.place.set.located[[2]string{b.place.file, b.place.pointer + pointer}]
}

func (b *builder) list(keyword string) (schemas []*Schema) {
	items, _ := b.keywords[keyword].([]any)
	for i := range items {
		schemas = append(schemas, b.child(step(keyword)+"/"+strconv.Itoa(i)))
	}
	return schemas
}

func (b *builder) members(keyword string) map[string]*Schema {
	members, _ := b.keywords[keyword].(map[string]any)
	schemas := make(map[string]*Schema, len(members))
	for name := range members {
		schemas[name] = b.child(step(keyword) + step(name))
	}
	return schemas
}

// here notes that a schema, if there is one, applies to the same value as this one.
func (b *builder) here(s *Schema) *Schema {
	if s != nil {
		b.inPlace = append(b.inPlace, s)
	}
	return s
}

func (b *builder) reference() {
	ref, ok := b.keywords["$ref"].(string)
	if !ok {
		return
	}
	target, err := b.place.set.resolve(b.place.base, ref)
	if err != nil {
		b.refuse("/$ref", "cannot be followed: "+err.Error())
		return
	}
	b.add(b.here(target).check)
}

func (b *builder) combinations() {
	for _, s := range b.list("allOf") {
		b.add(b.here(s).check)
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		choices, one := b.list(keyword), keyword == "oneOf"
		if choices == nil {
			continue
		}
		b.inPlace = append(b.inPlace, choices...)
		b.add(func(v *value, r *report, seen []bool) bool {
			matches := 0
			for _, choice := range choices {
				if choice.check(v, nil, seen) {
					if matches++; !one && seen == nil || one && matches > 1 {
						break
					}
				}
			}
			return matches == 1 || matches > 1 && !one || r.fail(keyword, "")
		})
	}
	if not := b.here(b.child("/not")); not != nil {
		b.add(func(v *value, r *report, _ []bool) bool {
			return !not.Valid(v) || r.fail("not", "has a form that its schema rules out")
		})
	}
}

func (b *builder) conditions() {
	condition := b.here(b.child("/if"))
	if condition == nil {
		return
	}
	then, otherwise := b.here(b.child("/then")), b.here(b.child("/else"))
	b.add(func(v *value, r *report, seen []bool) bool {
		branch := otherwise
		if condition.check(v, nil, seen) {
			branch = then
		}
		return branch == nil || branch.check(v, r, seen)
	})
}
