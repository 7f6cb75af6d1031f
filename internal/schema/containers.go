package schema

import (
	"fmt"
	"maps"
	"slices"

	"github.com/assay/assay/internal/strictjson"
)

// addFor adds a rule that only values of one kind can break.
func (b *builder) addFor(kind strictjson.Kind, holds rule) {
	b.add(func(v *value, r *report, seen []bool) bool { return v.Kind != kind || holds(v, r, seen) })
}

// addForEach adds a rule that every item of an array, or every member of an object, must keep.
func (b *builder) addForEach(kind strictjson.Kind, holds func(v *value, i int, r *report, seen []bool) bool) {
	b.add(func(v *value, r *report, seen []bool) bool {
		ok := true
		for i := 0; v.Kind == kind && i < len(v.Items) && (ok || r != nil); i++ {
			ok = holds(v, i, r, seen) && ok
		}
		return ok
	})
}

func (b *builder) size(kind strictjson.Kind, least, most string) {
	words := func(bound string, n int) string {
		if kind == strictjson.Object {
			return ""
		}
		return fmt.Sprintf("must list at %s %d", bound, n)
	}
	if n, ok := b.count(least); ok {
		what := words("least", n)
		b.addFor(kind, func(v *value, r *report, _ []bool) bool { return len(v.Items) >= n || r.fail(least, what) })
	}
	if n, ok := b.count(most); ok {
		what := words("most", n)
		b.addFor(kind, func(v *value, r *report, _ []bool) bool { return len(v.Items) <= n || r.fail(most, what) })
	}
}

func (b *builder) arrays() {
	b.size(strictjson.Array, "minItems", "maxItems")
	if b.keywords["uniqueItems"] == true {
		b.addFor(strictjson.Array, func(v *value, r *report, _ []bool) bool {
			return unique(v.Items) || r.fail("uniqueItems", "repeats an item")
		})
	}
	if prefix, rest := b.list("prefixItems"), b.child("/items"); prefix != nil || rest != nil {
		b.addForEach(strictjson.Array, func(v *value, i int, r *report, seen []bool) bool {
			if i < len(prefix) {
				return prefix[i].checkItem(v, i, r, seen)
			}
			return rest == nil || rest.checkItem(v, i, r, seen)
		})
	}
	if wanted := b.child("/contains"); wanted != nil {
		b.contains(wanted)
	}
}

// fewItems is how many items are compared in pairs, before a set of them is worth making.
const fewItems = 64

func unique(items []value) bool {
	if len(items) > fewItems {
		forms := make(map[string]bool, len(items))
		for i := range items {
			forms[string(items[i].AppendCanonical(nil))] = true
		}
		return len(forms) == len(items)
	}
	for i := range items {
		for j := range i {
			if items[i].Equal(&items[j]) {
				return false
			}
		}
	}
	return true
}

func (b *builder) contains(wanted *Schema) {
	tooFew, least := "contains", 1
	if n, ok := b.count("minContains"); ok {
		tooFew, least = "minContains", n
	}
	most, bounded := b.count("maxContains")
	b.addFor(strictjson.Array, func(v *value, r *report, seen []bool) bool {
		matches := 0
		for i := range v.Items {
			if wanted.Valid(&v.Items[i]) {
				if matches++; seen != nil {
					seen[i] = true
				}
			}
		}
		enough := matches >= least || r.fail(tooFew, "")
		return (!bounded || matches <= most || r.fail("maxContains", "")) && enough
	})
}

func names(list any) (names []string) {
	items, _ := list.([]any)
	for _, item := range items {
		name, _ := item.(string)
		names = append(names, name)
	}
	return names
}

func (b *builder) objects() {
	b.size(strictjson.Object, "minProperties", "maxProperties")
	if required := names(b.keywords["required"]); required != nil {
		b.addFor(strictjson.Object, func(v *value, r *report, _ []bool) bool {
			ok := true
			for _, name := range required {
				if v.Get(name) == nil {
					ok = false
					r.missing(name)
				}
			}
			return ok
		})
	}
	if b.has("properties") || b.has("patternProperties") || b.has("additionalProperties") {
		b.properties()
	}
	if key := b.child("/propertyNames"); key != nil {
		b.addForEach(strictjson.Object, func(v *value, i int, r *report, _ []bool) bool {
			return key.Valid(&value{Kind: strictjson.String, Text: v.Items[i].Name}) || r.fail("propertyNames", "")
		})
	}
	b.dependents()
}

func (b *builder) properties() {
	type patterned struct {
		matches func(string) bool
		schema  *Schema
	}
	var patterns []patterned
	byPattern := b.members("patternProperties")
	for _, pattern := range slices.Sorted(maps.Keys(byPattern)) {
		patterns = append(patterns, patterned{b.pattern("/patternProperties"+step(pattern), pattern), byPattern[pattern]})
	}
	byName, other, closed := b.members("properties"), b.child("/additionalProperties"), b.keywords["additionalProperties"] == false
	b.addForEach(strictjson.Object, func(v *value, i int, r *report, seen []bool) bool {
		name := v.Items[i].Name
		schema, known := byName[name]
		ok := !known || schema.checkItem(v, i, r, seen)
		for _, p := range patterns {
			if p.matches(name) {
				known, ok = true, p.schema.checkItem(v, i, r, seen) && ok
			}
		}
		switch {
		case known || other == nil:
			return ok
		case closed:
			return r.fail("additionalProperties", "has a field that its schema does not name")
		}
		return other.checkItem(v, i, r, seen)
	})
}

func (b *builder) dependents() {
	lists, _ := b.keywords["dependentRequired"].(map[string]any)
	for name, list := range lists {
		needed := names(list)
		b.add(func(v *value, r *report, _ []bool) bool {
			return v.Get(name) == nil || !slices.ContainsFunc(needed, func(other string) bool { return v.Get(other) == nil }) ||
				r.fail("dependentRequired", "")
		})
	}
	for name, schema := range b.members("dependentSchemas") {
		b.here(schema)
		b.add(func(v *value, r *report, seen []bool) bool { return v.Get(name) == nil || schema.check(v, r, seen) })
	}
}

func (b *builder) unevaluated() {
	add := func(kind strictjson.Kind, rest *Schema) {
		if rest != nil {
			b.tracks = true
			b.addForEach(kind, func(v *value, i int, r *report, seen []bool) bool { return seen[i] || rest.checkItem(v, i, r, seen) })
		}
	}
	add(strictjson.Array, b.child("/unevaluatedItems"))
	add(strictjson.Object, b.child("/unevaluatedProperties"))
}
