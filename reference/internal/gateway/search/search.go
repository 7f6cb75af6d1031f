// Package search finds actions by keyword, and suggests names for one that does not exist.
package search

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
)

const (
	maxDescription = 200
	// vagueAbove is the number of relaxed matches beyond which a query is called too vague.
	vagueAbove = 60
	missHint   = "No action matches. This is conclusive: every action in scope was read, so do not rephrase. " +
		"If you want a platform's own actions, see whether its tool has list-actions-catalog."
)

// A Query asks for actions. Name and Kind, unless empty, limit where it looks.
type Query struct {
	Text, Name string
	Kind       catalog.Kind
	Limit      int
	Faults     fault.Set
}

// A Match is an action that was found.
type Match struct {
	Kind        catalog.Kind `json:"kind"`
	Name        string       `json:"name"`
	Action      string       `json:"action"`
	Description string       `json:"description"`
}

// Result is the answer to a query.
type Result struct {
	Query        string   `json:"query"`
	Count        int      `json:"count"`
	TotalMatches int      `json:"total_matches"`
	Matches      []Match  `json:"matches"`
	Relaxed      bool     `json:"relaxed,omitzero"`
	MatchedTerms []string `json:"matched_terms,omitzero"`
	DroppedTerms []string `json:"dropped_terms,omitzero"`
	Hint         string   `json:"hint"`
}

// Run returns the actions that match the most terms, best first.
func (q Query) Run(all catalog.Catalog) (Result, error) {
	terms := q.terms()
	if len(terms) == 0 && !q.Faults.On(fault.BlankSearchOK) {
		return Result{}, errors.New("search needs at least one term; give a word of the action's name or description")
	}
	kept, hits := q.best(all, terms)
	relaxed := hits < len(terms)
	if len(kept) == 0 || relaxed && q.Faults.On(fault.NoRelaxedSearch) {
		return q.miss(), nil
	}
	if !q.Faults.On(fault.SearchUnranked) {
		q.rank(kept, terms)
	}
	result := Result{Query: q.Text, TotalMatches: len(kept), Hint: "Ask for one by name and action to see its arguments."}
	if !q.Faults.On(fault.SearchUnbounded) {
		kept = kept[:min(q.Limit, len(kept))]
	}
	for _, c := range kept {
		c.Description = Cut(c.Description, maxDescription)
		result.Matches = append(result.Matches, c.Match)
	}
	result.Count = len(kept)
	if relaxed {
		result = q.explain(result, all, terms)
	}
	if q.Faults.On(fault.SilentRelaxing) {
		result.Relaxed, result.MatchedTerms, result.DroppedTerms = false, nil, nil
	}
	return result, nil
}

func (q Query) fold(text string) string {
	if q.Faults.On(fault.SearchCaseSensitive) {
		return text
	}
	return strings.ToLower(text)
}

func (q Query) terms() []string {
	terms := strings.Fields(q.fold(q.Text))
	rest := without(terms, []string{q.fold(q.Name)})
	if len(rest) == 0 || q.Faults.On(fault.SearchKeepsName) {
		return terms
	}
	return rest
}

// hits returns the terms that occur in a match's text.
func (q Query) hits(m Match, terms []string) []string {
	if q.Faults.On(fault.SearchNamesOnly) {
		m.Description = ""
	}
	text := q.fold(m.Name + "." + m.Action + " " + m.Description)
	return slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return !strings.Contains(text, term) })
}

func (q Query) ofKind(c catalog.Capability) bool { return q.Kind == "" || q.Kind == c.Kind }

// best returns the actions with the most hits, and that number.
func (q Query) best(all catalog.Catalog, terms []string) (kept []candidate, most int) {
	for _, c := range all {
		inScope := q.ofKind(c) && (q.Name == "" || q.Name == c.Name)
		if !inScope && !q.Faults.On(fault.SearchUnscoped) {
			continue
		}
		for _, action := range c.Actions {
			m := Match{c.Kind, c.Name, action.Name, action.Description}
			if hits := q.hits(m, terms); len(hits) > 0 {
				kept, most = append(kept, candidate{Match: m, hits: hits}), max(most, len(hits))
			}
		}
	}
	if q.Faults.On(fault.SearchOr) {
		return kept, most
	}
	return slices.DeleteFunc(kept, func(c candidate) bool { return len(c.hits) < most }), most
}

func (q Query) miss() Result {
	if q.Faults.On(fault.VagueMiss) {
		return Result{Query: q.Text}
	}
	return Result{Query: q.Text, Hint: missHint}
}

// explain says what a relaxed search gave up. One that found only the names of capabilities is a miss.
func (q Query) explain(result Result, all catalog.Catalog, terms []string) Result {
	var seen, names []string
	for _, m := range result.Matches {
		seen = append(seen, q.hits(m, terms)...)
	}
	for _, c := range all {
		if q.ofKind(c) {
			names = append(names, q.fold(c.Name))
		}
	}
	if len(seen) > 0 && len(without(seen, names)) == 0 && !q.Faults.On(fault.VagueMiss) {
		slices.Sort(seen)
		result = q.miss()
		result.Relaxed, result.MatchedTerms, result.DroppedTerms = true, slices.Compact(slices.Clone(seen)), without(terms, seen)
		return result
	}
	result.Relaxed, result.MatchedTerms = true, q.hits(result.Matches[0], terms)
	result.DroppedTerms = without(terms, result.MatchedTerms)
	result.Hint = fmt.Sprintf("No action matches every term, so these were dropped: %s. Check that a match does what you want.",
		strings.Join(result.DroppedTerms, ", "))
	if result.TotalMatches > vagueAbove {
		result.Hint += " Too vague: add a more specific word."
	}
	return result
}

func without(terms, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return slices.Contains(unwanted, term) })
}
