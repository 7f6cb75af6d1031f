// Package schema validates values against JSON Schema 2020-12, with x-maxBytes and without $dynamicRef.
//
// It stands in for a library because of what one cost: about 10 ms at the start of every process, of which
// a run has a thousand, to compile meta-schemas, and 60% of the time to verify a capture. The tests of
// package vectors hold it to the verdicts of that library, santhosh-tekuri/jsonschema.
package schema

import (
	"cmp"
	"strconv"

	"github.com/assay/assay/internal/strictjson"
)

type value = strictjson.Value

// A Schema is compiled, and safe for concurrent use.
type Schema struct {
	// gates are type, const and enum. A value that fails one is told nothing else.
	gates []rule
	rules []rule
	// tracks is set if a rule needs to know which items the others evaluated.
	tracks bool

	place place
	// inPlace are the schemas that it applies to the very value that it is given.
	inPlace []*Schema
	extent  extent
}

// A rule is one keyword. It marks the items that it evaluates in seen, unless that is nil.
type rule func(v *value, r *report, seen []bool) bool

// A Failure is a keyword that a value breaks. It has only words of the schema, and none of the value.
type Failure struct {
	Keyword string
	// Pointer is the place in the value. A key that no schema names came from the input, and shows as a star.
	Pointer string
	What    string
}

// Valid allocates nothing, except to compare containers or long arrays, for a fractional multipleOf, and for unevaluated*.
func (s *Schema) Valid(v *strictjson.Value) bool { return s.check(v, nil, nil) }

// maxFailures keeps a long array of wrong items from taking far more memory than the value does.
const maxFailures = 4096

// Failures lists what is wrong with a value, up to 4,096 things.
func (s *Schema) Failures(v *strictjson.Value) []Failure {
	r := &report{set: s.place.set}
	s.check(v, r, nil)
	return r.failures
}

func (s *Schema) check(v *value, r *report, seen []bool) bool {
	for _, gate := range s.gates {
		if !gate(v, r, nil) {
			return false
		}
	}
	var own []bool
	if s.tracks || seen != nil {
		own = make([]bool, len(v.Items))
	}
	ok := true
	for _, rule := range s.rules {
		if !rule(v, r, own) {
			if ok = false; r == nil {
				return false
			}
		}
	}
	for i := range seen {
		seen[i] = seen[i] || ok && own[i]
	}
	return ok
}

// checkItem holds an item or a member of v to the schema.
func (s *Schema) checkItem(v *value, i int, r *report, seen []bool) bool {
	if seen != nil {
		seen[i] = true
	}
	item := &v.Items[i]
	if r == nil {
		return s.check(item, nil, nil)
	}
	outer, step := r.pointer, "*"
	if v.Kind == strictjson.Array {
		step = strconv.Itoa(i)
	} else if _, named := r.set.keys.Load(item.Name); named {
		step = item.Name
	}
	r.pointer += "/" + step
	ok := s.check(item, r, nil)
	r.pointer = outer
	return ok
}

// A report collects failures. With a nil one, only the verdict is wanted.
type report struct {
	set      *Set
	pointer  string
	failures []Failure
}

// fail returns false. Without words of its own, the failure names its keyword.
func (r *report) fail(keyword, what string) bool {
	if r != nil && len(r.failures) < maxFailures {
		r.failures = append(r.failures, Failure{keyword, r.pointer, cmp.Or(what, "breaks its schema's "+keyword)})
	}
	return false
}

func (r *report) missing(name string) {
	if r != nil && len(r.failures) < maxFailures {
		r.failures = append(r.failures, Failure{"required", r.pointer + "/" + name, "is missing"})
	}
}
