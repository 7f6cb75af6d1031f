package schema

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxNesting is how deep schemas may lie within one another in a file.
const maxNesting = 100

// A dialect is a group of drafts that agree on the forms of their keywords.
type dialect int

const (
	draft4 dialect = iota
	draft6To2019
	draft2020
)

var typeNames = []string{"null", "boolean", "number", "integer", "string", "array", "object"}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func isCount(v any) bool {
	n, ok := v.(float64)
	return ok && n >= 0 && n == math.Trunc(n)
}

// isNames reports whether v lists different strings, which are among the allowed ones if there are any.
func isNames(v any, allowed ...string) bool {
	items, ok := v.([]any)
	seen := map[string]bool{}
	for _, item := range items {
		name, isString := item.(string)
		ok = ok && isString && !seen[name] && (allowed == nil || slices.Contains(allowed, name))
		seen[name] = true
	}
	return ok
}

// form checks the value of a keyword that holds no schema, and says what it must be. An unknown keyword is a note.
func (d dialect) form(keyword string, v any) (ok bool, want string) {
	switch keyword {
	case "$schema", "$id", "$ref", "$anchor", "$comment", "title", "description", "format", "pattern", "contentEncoding", "contentMediaType":
		return is[string](v), "a string"
	case "uniqueItems", "deprecated", "readOnly", "writeOnly":
		return is[bool](v), "true or false"
	case "enum", "examples":
		return is[[]any](v), "an array"
	case "minLength", "maxLength", "minItems", "maxItems", "minContains", "maxContains", "minProperties", "maxProperties", MaxBytes:
		return isCount(v), "a whole number from 0"
	case "exclusiveMinimum", "exclusiveMaximum":
		if d == draft4 {
			return is[bool](v), "true or false"
		}
		return is[float64](v), "a number"
	case "minimum", "maximum":
		return is[float64](v), "a number"
	case "multipleOf":
		n, _ := v.(float64)
		return n > 0, "a number above 0"
	case "required":
		return isNames(v), "an array of different strings"
	case "dependentRequired":
		lists, ok := v.(map[string]any)
		for _, names := range lists {
			ok = ok && isNames(names)
		}
		return ok, "an object of arrays of different strings"
	case "type":
		return len(listOf(v)) > 0 && isNames(listOf(v), typeNames...), "one or more of " + strings.Join(typeNames, ", ")
	}
	return true, ""
}

// listOf puts a single value in a list.
func listOf(v any) []any {
	if items, ok := v.([]any); ok {
		return items
	}
	return []any{v}
}

// children returns the schemas that a keyword holds, by their pointers from it.
func (d dialect) children(keyword string, v any) (children map[string]any, err error) {
	children = map[string]any{}
	if keyword == "items" && d != draft2020 && is[[]any](v) {
		keyword = "prefixItems"
	}
	switch keyword {
	case "not", "if", "then", "else", "items", "additionalItems", "contains", "additionalProperties", "propertyNames",
		"unevaluatedItems", "unevaluatedProperties", "contentSchema":
		children[""] = v
	case "allOf", "anyOf", "oneOf", "prefixItems":
		items, _ := v.([]any)
		if len(items) == 0 {
			return nil, errors.New("an array of at least one schema")
		}
		for i, item := range items {
			children["/"+strconv.Itoa(i)] = item
		}
	case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
		members, ok := v.(map[string]any)
		if !ok {
			return nil, errors.New("an object of schemas")
		}
		for name, member := range members {
			if keyword != "dependencies" || !isNames(member) {
				children[step(name)] = member
			}
		}
	}
	return children, nil
}

// walk checks the form of a schema and of all within it. It calls visit for each, the outer ones first,
// and gives it what it returned for the schema around that one.
func walk[T any](d dialect, node any, pointer string, depth int, outer T, visit func(node any, pointer string, outer T) (T, error)) error {
	keywords, ok := node.(map[string]any)
	if !ok && !is[bool](node) {
		return mistake(pointer, "must be a schema: an object, true or false")
	} else if depth > maxNesting {
		return fmt.Errorf("its schemas are nested deeper than the limit of %d", maxNesting)
	}
	inner := map[string]any{}
	for _, keyword := range slices.Sorted(maps.Keys(keywords)) {
		at := pointer + step(keyword)
		if ok, want := d.form(keyword, keywords[keyword]); !ok {
			return mistake(at, "must be "+want)
		}
		children, want := d.children(keyword, keywords[keyword])
		if want != nil {
			return mistake(at, "must be "+want.Error())
		}
		for rest, child := range children {
			inner[at+rest] = child
		}
	}
	own, err := visit(node, pointer, outer)
	for _, at := range slices.Sorted(maps.Keys(inner)) {
		if err == nil {
			err = walk(d, inner[at], at, depth+1, own, visit)
		}
	}
	return err
}

func mistake(pointer, what string) error {
	if pointer == "" {
		pointer = "the document"
	}
	return errors.New(pointer + " " + what)
}

// WellFormed returns the first mistake in the form of a schema of any draft, as encoding/json decodes it.
// A schema that names no draft may use the forms of draft 7. Patterns and references to other documents are not looked at.
func WellFormed(document any) error {
	d := draft6To2019
	keywords, _ := document.(map[string]any)
	if name, _ := keywords["$schema"].(string); strings.Contains(name, "/draft-04/") {
		d = draft4
	} else if strings.Contains(name, "/2020-12/") {
		d = draft2020
	}
	return walk(d, document, "", 0, document, func(node any, pointer string, resource any) (any, error) {
		keywords, _ := node.(map[string]any)
		if id, _ := keywords["$id"].(string); id != "" && id[0] != '#' {
			resource = node
		}
		if ref, _ := keywords["$ref"].(string); strings.HasPrefix(ref, "#/") {
			if _, found := follow(resource, unescaped(ref[1:])); !found {
				return nil, mistake(pointer+"/$ref", "points at nothing")
			}
		}
		return resource, nil
	})
}
