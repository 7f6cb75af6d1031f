package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	maxSuggestions = 8
	maxFallback    = 15
	// maxCompared bounds the characters of a name that similarity reads, as its cost is cubic.
	maxCompared = 200
)

// Suggest returns the names nearest to the wanted one, or the first few if none is near.
func Suggest(wanted string, names []string, faults fault.Set) []string {
	if faults.On(fault.NoSuggestions) {
		return nil
	}
	found, limit := nearest(wanted, names, faults), maxSuggestions
	if len(found) == 0 {
		found, limit = names, maxFallback
	}
	if faults.On(fault.UnboundedSuggestions) {
		return found
	}
	return found[:min(limit, len(found))]
}

func nearest(wanted string, names []string, faults fault.Set) []string {
	wantedWords := wordSet(wanted)
	scores := map[string]float64{}
	var near []string
	for _, name := range names {
		score := similarity(strings.ToLower(Cut(wanted, maxCompared)), strings.ToLower(Cut(name, maxCompared)))
		if !faults.On(fault.SuggestByOrder) {
			score += wordScore(wantedWords, wordSet(name))
		}
		if score >= 0.5 || faults.On(fault.SuggestAnything) {
			scores[name], near = score, append(near, name)
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	return near
}

func wordSet(name string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return r == '-' }) {
		if len([]rune(word)) >= 4 {
			word = strings.TrimSuffix(word, "s")
		}
		words[word] = true
	}
	return words
}

func wordScore(a, b map[string]bool) float64 {
	shared := 0
	for word := range b {
		if a[word] {
			shared++
		}
	}
	if shared == len(a) && shared == len(b) {
		return float64(2*shared + 10)
	}
	return float64(2 * shared)
}

// similarity is the Ratcliff/Obershelp ratio. It is not symmetric.
func similarity(a, b string) float64 {
	x, y := []rune(a), []rune(b)
	if len(x)+len(y) == 0 {
		return 1
	}
	return 2 * float64(matched(x, y)) / float64(len(x)+len(y))
}

func matched(a, b []rune) int {
	var inA, inB, longest int
	for i := range a {
		for j := range b {
			n := 0
			for i+n < len(a) && j+n < len(b) && a[i+n] == b[j+n] {
				n++
			}
			if n > longest {
				inA, inB, longest = i, j, n
			}
		}
	}
	if longest == 0 {
		return 0
	}
	return matched(a[:inA], b[:inB]) + longest + matched(a[inA+longest:], b[inB+longest:])
}

// Cut returns the first limit characters of a text.
func Cut(text string, limit int) string {
	for offset := range text {
		if limit--; limit < 0 {
			return text[:offset]
		}
	}
	return text
}
