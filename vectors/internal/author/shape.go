package author

import (
	"fmt"
	"slices"
	"strings"
)

// A shape is a schema, a typical value, and the examples that pin the schema down.
type shape struct {
	schema   obj
	sample   any
	examples []example
	// defs are the shared definitions that the schema refers to.
	defs obj
}

// An example is valid unless it names the keyword that it breaks.
type example struct {
	id      string
	value   any
	keyword string
	// at is where the keyword fails, as a pointer into the value.
	at string
	// field is the member of an object that the example is about.
	field string
}

func (s shape) add(examples ...example) shape {
	s.examples = slices.Concat(s.examples, examples)
	return s
}

// good adds valid examples, from ids and values in turn.
func (s shape) good(pairs ...any) shape { return s.bad("", pairs...) }

// bad adds examples that break one rule, given as a keyword or as KEYWORD@PLACE.
func (s shape) bad(rule string, pairs ...any) shape {
	keyword, at, _ := strings.Cut(rule, "@")
	for _, m := range of(pairs...) {
		s = s.add(example{id: m.key, value: m.value, keyword: keyword, at: at})
	}
	return s
}

func (s shape) keywords(pairs ...any) shape {
	s.schema = s.schema.with(pairs...)
	return s
}

func (s shape) like(sample any) shape {
	s.sample = sample
	return s
}

// shared moves the schema into the common definitions.
func (s shape) shared(name, description string) shape {
	s.defs = s.defs.with(name, slices.Concat(of("description", description), s.schema))
	s.schema = of("$ref", commonFile+"#/$defs/"+name)
	return s
}

// brief keeps only the last invalid example, for a shape that is tried in full elsewhere.
func (s shape) brief() shape {
	for _, e := range slices.Backward(s.examples) {
		if e.keyword != "" {
			s.examples = []example{e}
			break
		}
	}
	return s
}

func text(sample string) shape {
	return shape{schema: of("type", "string"), sample: sample}.bad("type", "number", 7, "null", nil, "in-array", []any{sample})
}

func (s shape) matching(pattern string) shape { return s.keywords("pattern", pattern) }

func (s shape) nonEmpty() shape {
	return s.keywords("minLength", 1).good("1-char", "a").bad("minLength", "empty", "")
}

// upTo limits the length in code points, which are neither bytes nor UTF-16 units.
func (s shape) upTo(limit int) shape {
	return s.keywords("maxLength", limit).
		good(fmt.Sprint(limit, "-chars"), fill("", limit), fmt.Sprint(limit, "-astral-chars"), strings.Repeat("😀", limit)).
		bad("maxLength", fmt.Sprint(limit+1, "-chars"), fill("", limit+1))
}

func (s shape) upToBytes(limit int) shape {
	wide := strings.Repeat("😀", limit/4)
	return s.keywords("x-maxBytes", limit).
		good(fmt.Sprint(limit, "-bytes"), fill("", limit), fmt.Sprint(limit, "-bytes-in-astral-chars"), wide).
		bad("x-maxBytes", fmt.Sprint(limit+1, "-bytes"), fill("", limit+1), fmt.Sprint(limit+1, "-bytes-in-astral-chars"), wide+"a")
}

// edge tries the longest value that a pattern allows, and one more.
func (s shape) edge(prefix string, limit int) shape {
	return s.good(fmt.Sprint(limit, "-chars"), fill(prefix, limit)).bad("pattern", fmt.Sprint(limit+1, "-chars"), fill(prefix, limit+1))
}

// anchored catches an engine whose ^ and $ match at a line break.
func (s shape) anchored() shape {
	return s.bad("pattern", "empty", "", "leading-newline", "\n"+s.sample.(string), "trailing-newline", s.sample.(string)+"\n")
}

func fill(prefix string, length int) string { return prefix + strings.Repeat("a", length-len(prefix)) }

func atLeast(least, sample int) shape {
	return shape{schema: of("type", "integer", "minimum", least), sample: sample}.good(fmt.Sprint(least), least).
		bad("type", "string", fmt.Sprint(sample), "fraction", float64(sample)+0.5, "null", nil).
		bad("minimum", strings.Replace(fmt.Sprint(least-1), "-", "minus-", 1), least-1)
}

func between(least, most, sample int) shape {
	return atLeast(least, sample).keywords("maximum", most).good(fmt.Sprint(most), most).bad("maximum", fmt.Sprint(most+1), most+1)
}

func boolean() shape {
	return shape{schema: of("type", "boolean"), sample: false}.good("true", true).bad("type", "string", "false", "number", 0, "null", nil)
}

// enum has its first member as the sample.
func enum(members ...string) shape {
	s := shape{schema: of("enum", anys(members)), sample: members[0]}
	for _, m := range members[1:] {
		s = s.good(kebab(m), m)
	}
	if upper := strings.ToUpper(members[0]); upper != members[0] {
		s = s.bad("enum", "upper-case", upper)
	}
	return s.bad("enum", "null", nil, "in-array", []any{members[0]}, "inherited-name", "constructor", "unknown", "unheard_of")
}

func list(item shape) shape {
	s := shape{schema: of("type", "array", "items", item.schema), sample: []any{item.sample}, defs: item.defs}.
		bad("type", "bare-item", item.sample, "null", nil)
	for _, e := range item.examples {
		s = s.add(example{id: "item-" + e.id, value: []any{e.value}, keyword: e.keyword, at: "/0" + e.at})
	}
	last := item.brief().examples[0]
	return s.add(example{id: "second-item-" + last.id, value: []any{item.sample, last.value}, keyword: last.keyword, at: "/1" + last.at})
}

func (s shape) mayBeEmpty() shape { return s.good("empty", []any{}) }

func (s shape) unique() shape {
	item := s.sample.([]any)[0]
	return s.keywords("uniqueItems", true).bad("uniqueItems", "repeated", []any{item, item})
}

// atMost limits a list. Its nth item is nth(n).
func (s shape) atMost(limit int, nth func(int) any) shape {
	items := make([]any, limit+1)
	for i := range items {
		items[i] = nth(i)
	}
	return s.keywords("maxItems", limit).good(fmt.Sprint(limit, "-items"), items[:limit]).bad("maxItems", fmt.Sprint(limit+1, "-items"), items)
}
