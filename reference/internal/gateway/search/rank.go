package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

type candidate struct {
	Match
	hits      []string
	precision float64
	score     int
}

func (q Query) rank(candidates []candidate, terms []string) {
	for i, c := range candidates {
		name := strings.ToLower(c.Action)
		parts := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' })
		c.precision, c.score = precision(parts, c.hits), q.score(name, terms)
		if destructive(parts) && !destructive(terms) && !q.Faults.On(fault.DestructiveFirst) {
			c.precision--
		}
		candidates[i] = c
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.precision, a.precision), b.score-a.score,
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Action, b.Action))
	})
}

// precision is the share of a name's parts that the query accounts for.
func precision(parts, hits []string) float64 {
	covered := 0
	for _, part := range parts {
		if slices.ContainsFunc(hits, func(hit string) bool { return strings.Contains(part, hit) || strings.Contains(hit, part) }) {
			covered++
		}
	}
	return float64(covered) / float64(max(len(parts), 1))
}

func destructive(words []string) bool {
	return len(without(words, []string{"delete", "remove", "destroy", "drop", "purge", "uninstall"})) < len(words)
}

func (q Query) score(name string, terms []string) int {
	inside := 0
	for _, term := range terms {
		if strings.Contains(name, term) {
			inside++
		}
	}
	switch {
	case name == strings.ToLower(strings.TrimSpace(q.Text)):
		return 10*inside + 100
	case inside == len(terms):
		return 10*inside + 50
	}
	return 10 * inside
}
