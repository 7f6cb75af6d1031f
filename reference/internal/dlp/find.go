package dlp

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	classConfigured = "configured"
	classGitHub     = "github-token"
	classPrivateKey = "private-key"

	upperAndDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	alphanumeric   = upperAndDigits + "abcdefghijklmnopqrstuvwxyz"

	// maxTokenBody is the most of a token that is masked after its prefix.
	maxTokenBody = 255
	keyOpening   = "-----BEGIN "
	// maxKeyLine is at least the length of a private key's first or last line.
	maxKeyLine = 128
)

// A tokenShape is one of some prefixes, and then a body of at least some characters of an alphabet.
type tokenShape struct {
	class    string
	prefixes []string
	alphabet string
	least    int
}

var tokenShapes = []tokenShape{
	{classGitHub, []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, alphanumeric, 36},
	{classGitHub, []string{"github_pat_"}, alphanumeric + "_", 22},
	{"gitlab-token", []string{"glpat-"}, alphanumeric + "_-", 20},
	{"aws-access-key", []string{"AKIA", "ASIA"}, upperAndDigits, 16},
}

// These are compiled, and run, only for a text that holds keyOpening.
var (
	// A key without a last line runs to the end of the text.
	privateKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----` +
			`.*?(?:-----END [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----|\z)`)
	})
	unfinishedKeyLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-----BEGIN [A-Z0-9 ]{0,57}-{0,4}\z`) })
)

// matches lists where one of the patterns for a private key is found.
func matches(pattern func() *regexp.Regexp, text string) [][]int {
	if !strings.Contains(text, keyOpening) {
		return nil
	}
	return pattern().FindAllStringIndex(text, -1)
}

func knownClass(class string) bool {
	return class == classConfigured || class == classPrivateKey ||
		slices.ContainsFunc(tokenShapes, func(t tokenShape) bool { return t.class == class })
}

// body counts the characters at the start of text that can belong to a token's body.
func (t tokenShape) body(text string) int {
	text = text[:min(len(text), maxTokenBody)]
	return len(text) - len(strings.TrimLeft(text, t.alphabet))
}

// A span is where a secret lies in a text.
type span struct {
	start, end int
	class      string
}

// find returns the secrets of a text in the order of their starts. They may overlap.
func (f *Filter) find(text string) []span {
	if f.faults.On(fault.NoMasking) {
		return nil
	}
	var found []span
	for _, at := range matches(privateKey, text) {
		found = append(found, span{at[0], at[1], classPrivateKey})
	}
	for _, shape := range tokenShapes {
		for _, prefix := range shape.prefixes {
			for at := range occurrences(text, prefix) {
				if n := shape.body(text[at+len(prefix):]); n >= shape.least && (shape.class == classGitHub || !f.faults.On(fault.GitHubOnly)) {
					found = append(found, span{at, at + len(prefix) + n, shape.class})
				}
			}
		}
	}
	for _, secret := range f.configured() {
		for at := range occurrences(text, secret) {
			found = append(found, span{at, at + len(secret), classConfigured})
		}
	}
	slices.SortStableFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return found
}

// undecided returns the first offset at which more text could show a secret to start, or else the text's length.
func (f *Filter) undecided(text string) int {
	first := cutShort(text, keyOpening)
	tail := max(0, len(text)-maxKeyLine)
	for _, at := range matches(unfinishedKeyLine, text[tail:]) {
		first = min(first, tail+at[0])
	}
	for _, shape := range tokenShapes {
		for _, prefix := range shape.prefixes {
			first = min(first, cutShort(text, prefix))
			for at := range occurrences(text, prefix) {
				if rest := text[at+len(prefix):]; len(rest) < shape.least && shape.body(rest) == len(rest) {
					first = min(first, at)
				}
			}
		}
	}
	for _, secret := range f.configured() {
		first = min(first, cutShort(text, secret))
	}
	return first
}

// cutShort returns the offset of the longest end of text that begins word but is not all of it.
func cutShort(text, word string) int {
	at := max(0, len(text)-len(word)+1)
	for !strings.HasPrefix(word, text[at:]) {
		at++
	}
	return at
}

// occurrences includes those that overlap.
func occurrences(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			i := strings.Index(text[at:], word)
			if at += i; i < 0 || !yield(at) {
				return
			}
		}
	}
}
