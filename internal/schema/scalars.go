package schema

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/strictjson"
)

// MaxBytes is the keyword that limits a string's length in UTF-8, which standard JSON Schema cannot.
const MaxBytes = "x-maxBytes"

func (b *builder) identity() {
	if b.has("type") {
		b.types(listOf(b.keywords["type"]))
	}
	if want, ok := b.keywords["const"]; ok {
		b.among("const", fmt.Sprintf("must be %v", want), []any{want})
	}
	if want, ok := b.keywords["enum"].([]any); ok {
		b.among("enum", fmt.Sprintf("must be one of %v", want), want)
	}
}

func (b *builder) types(listed []any) {
	names := slices.DeleteFunc(slices.Clone(typeNames), func(name string) bool { return !slices.Contains(listed, any(name)) })
	has := func(name string) bool { return slices.Contains(names, name) }
	kinds := [...]bool{
		strictjson.Null: has("null"), strictjson.Bool: has("boolean"), strictjson.Number: has("number"),
		strictjson.String: has("string"), strictjson.Array: has("array"), strictjson.Object: has("object"),
	}
	integer, what := has("integer"), "must be of type "+strings.Join(names, " or ")
	b.gates = append(b.gates, func(v *value, r *report, _ []bool) bool {
		return kinds[v.Kind] || integer && v.Kind == strictjson.Number && v.Float == math.Trunc(v.Float) || r.fail("type", what)
	})
}

func (b *builder) among(keyword, what string, listed []any) {
	allowed, _ := strictjson.From(listed)
	b.gates = append(b.gates, func(v *value, r *report, _ []bool) bool {
		for i := range allowed.Items {
			if v.Equal(&allowed.Items[i]) {
				return true
			}
		}
		return r.fail(keyword, what)
	})
}

func (b *builder) numbers() {
	limit := func(keyword, words string, holds func(n, limit float64) bool) {
		limit, ok := b.keywords[keyword].(float64)
		if !ok {
			return
		}
		if words != "" {
			words += decimal(limit).RatString()
		}
		b.add(func(v *value, r *report, _ []bool) bool {
			return v.Kind != strictjson.Number || holds(v.Float, limit) || r.fail(keyword, words)
		})
	}
	limit("minimum", "must be at least ", func(n, limit float64) bool { return n >= limit })
	limit("maximum", "must be at most ", func(n, limit float64) bool { return n <= limit })
	limit("exclusiveMinimum", "", func(n, limit float64) bool { return n > limit })
	limit("exclusiveMaximum", "", func(n, limit float64) bool { return n < limit })
	limit("multipleOf", "", isMultiple)
}

// decimal is the number as it was written, so that 0.3 is a multiple of 0.1.
func decimal(n float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(n, 'g', -1, 64))
	return exact
}

func isMultiple(n, of float64) bool {
	if of == math.Trunc(of) || math.IsInf(n, 0) || math.IsNaN(n) {
		return math.Mod(n, of) == 0
	}
	return new(big.Rat).Quo(decimal(n), decimal(of)).IsInt()
}

func (b *builder) strings() {
	add := func(keyword, what string, holds func(string) bool) {
		b.add(func(v *value, r *report, _ []bool) bool {
			return v.Kind != strictjson.String || holds(v.Text) || r.fail(keyword, what)
		})
	}
	// The length in bytes settles most strings without a count of their characters.
	if n, ok := b.count("minLength"); ok {
		add("minLength", fmt.Sprintf("must have a length of at least %d", n), func(s string) bool {
			return len(s)/utf8.UTFMax >= n || utf8.RuneCountInString(s) >= n
		})
	}
	if n, ok := b.count("maxLength"); ok {
		add("maxLength", fmt.Sprintf("must have a length of at most %d", n), func(s string) bool {
			return len(s) <= n || utf8.RuneCountInString(s) <= n
		})
	}
	if n, ok := b.count(MaxBytes); ok {
		add(MaxBytes, fmt.Sprintf("must be at most %d bytes in UTF-8", n), func(s string) bool { return len(s) <= n })
	}
	if pattern, ok := b.keywords["pattern"].(string); ok {
		add("pattern", "must match "+pattern, b.pattern("/pattern", pattern))
	}
}

func (b *builder) pattern(pointer, pattern string) func(string) bool {
	matches, err := compilePattern(pattern)
	if err != nil {
		b.refuse(pointer, "must be a pattern in RE2 syntax: "+strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return matches
}
