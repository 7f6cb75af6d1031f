// Package text keeps words from a target or a user harmless wherever they are shown.
package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable spells out everything that a terminal or an XML parser would act on:
// control characters, direction overrides and invalid UTF-8. Line feeds stay.
func Printable(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case r == '\n' || unicode.IsGraphic(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
		s = s[size:]
	}
	return b.String()
}

// Line is Printable for text that must not start a line of its own.
func Line(s string) string {
	return strings.ReplaceAll(Printable(s), "\n", `\n`)
}

// Clip cuts s to at most limit bytes, between characters, and marks the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Command joins words so that a POSIX shell reads them back as the same words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if !shellSafe.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return Line(strings.Join(quoted, " "))
}

// Count puts a number before a noun with a regular plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
