package schema

import (
	"math"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"
)

const base64Pattern = `^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`

// compilePattern agrees with package regexp, which is ten times slower on the patterns of ids and of base64.
func compilePattern(pattern string) (func(string) bool, error) {
	if pattern == base64Pattern {
		digit := classOf('A', 'Z', 'a', 'z', '0', '9', '+', '+', '/', '/')
		return func(text string) bool {
			digits := strings.TrimRight(text, "=")
			return len(text)%4 == 0 && len(text)-len(digits) <= 2 && digit.span(digits) == len(digits)
		}, nil
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	// Compiling fails only where parsing does.
	general := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	runs := runsOf(tree)
	return func(text string) bool { return runs != nil && runs.match(text) || general().MatchString(text) }, nil
}

// A class is a set of ASCII characters.
type class [256]bool

// classOf takes the first and the last character of each range.
func classOf(ranges ...rune) *class {
	var c class
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= min(ranges[i+1], utf8.RuneSelf-1); r++ {
			c[r] = true
		}
	}
	return &c
}

// span counts the characters of the class that the text starts with.
func (c *class) span(text string) int {
	for i := range len(text) {
		if !c[text[i]] {
			return i
		}
	}
	return len(text)
}

// A run is from min to max characters of a class.
type run struct {
	class    *class
	min, max int
}

type runs []run

// match never goes back, and knows only ASCII. So a yes is right, and a no is left to package regexp.
func (runs runs) match(text string) bool {
	for _, r := range runs {
		n := r.class.span(text[:min(r.max, len(text))])
		if n < r.min {
			return false
		}
		text = text[n:]
	}
	return text == ""
}

// runsOf returns nil unless the pattern is only runs, between ^ and $.
func runsOf(tree *syntax.Regexp) (all runs) {
	parts := tree.Sub
	if tree.Op != syntax.OpConcat || parts[0].Op != syntax.OpBeginText || parts[len(parts)-1].Op != syntax.OpEndText {
		return nil
	}
	for _, part := range parts[1 : len(parts)-1] {
		least, most := 1, 1
		switch part.Op {
		case syntax.OpStar:
			least, most, part = 0, -1, part.Sub[0]
		case syntax.OpPlus:
			most, part = -1, part.Sub[0]
		case syntax.OpQuest:
			least, part = 0, part.Sub[0]
		case syntax.OpRepeat:
			least, most, part = part.Min, part.Max, part.Sub[0]
		default:
		}
		if most < 0 {
			most = math.MaxInt
		}
		switch {
		case part.Op == syntax.OpCharClass:
			all = append(all, run{classOf(part.Rune...), least, most})
		case part.Op == syntax.OpLiteral && (len(part.Rune) == 1 || least == 1 && most == 1):
			for _, r := range part.Rune {
				all = append(all, run{classOf(r, r), least, most})
			}
		default:
			return nil
		}
	}
	return all
}
