package redact

import (
	"strings"

	"github.com/assay/assay/internal/text"
)

// A span is text[from:to].
type span struct{ from, to int }

// A quote is a quotation mark with the backslashes before it: none in plain text, one inside a
// JSON string, three inside a JSON string in a JSON string.
type quote struct {
	mark    byte
	escapes int
}

func (q quote) size() int { return q.escapes + 1 }

// quoteAt reads the quote that starts at i, if any.
func quoteAt(text string, i int) (q quote, ok bool) {
	for at(text, i+q.escapes) == '\\' && q.escapes < 15 {
		q.escapes++
	}
	q.mark = at(text, i+q.escapes)
	return q, q.mark == '"' || q.mark == '\'' || q.mark == '`'
}

// closing returns where the quote that ends a string starts, or -1. A doubled mark, as in SQL and YAML, ends none.
func (q quote) closing(text string, from int) int {
	for i, run := from, 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			run++
			continue
		case text[i] != q.mark || run%(2*q.size()) != q.escapes:
		case at(text, i+1) == q.mark && q.mark == '\'':
			i++
		default:
			return i - q.escapes
		}
		run = 0
	}
	return -1
}

func skipBlanks(text string, i int) int {
	for at(text, i) == ' ' || at(text, i) == '\t' {
		i++
	}
	return i
}

func lineEnd(text string, i int) int {
	if n := strings.IndexAny(text[i:], "\r\n"); n >= 0 {
		return i + n
	}
	return len(text)
}

// quoted reads the string that starts at i, with its prefix if it has one such as Python's b. One that is
// never closed runs to the end of the text, so that no second search covers the same ground.
func quoted(text string, i int) (value span, end int, ok bool) {
	if strings.IndexByte("brfu@$", at(text, i)) >= 0 {
		i++
	}
	q, ok := quoteAt(text, i)
	if !ok {
		return span{}, 0, false
	}
	mark, to := text[i:i+q.size()], -1
	if triple := strings.Repeat(mark, 3); strings.HasPrefix(text[i:], triple) {
		if mark = triple; strings.Contains(text[i+len(mark):], mark) {
			to = i + len(mark) + strings.Index(text[i+len(mark):], mark)
		}
	} else {
		to = q.closing(text, i+len(mark))
	}
	if to < 0 {
		return span{i + len(mark), len(text)}, len(text), true
	}
	return span{i + len(mark), to}, to + len(mark), true
}

// bare reads a value with no quotes. It ends with its line, at one of stops, or with the string around it.
func (s *scanner) bare(from int, stops string) span {
	to := from
	for ; to < len(s.text) && s.text[to] != '\n' && s.text[to] != '\r' && strings.IndexByte(stops, s.text[to]) < 0; to++ {
		if q, ok := quoteAt(s.text, to); ok && s.closes(q, to) {
			break
		}
		if s.text[to] != '\\' {
			continue
		}
		if len(s.open) > 0 && s.escapedLineFeed(to) > 0 {
			break
		}
		if to+1 < len(s.text) && s.text[to+1] != '\n' {
			to++
		}
	}
	return span{from, from + len(strings.TrimRight(s.text[from:to], " \t,;"))}
}

// indented reads the lines after the one that holds i, as long as they lie below the label: YAML's block.
func (s *scanner) indented(i int) span {
	depth := skipBlanks(s.text, s.line) - s.line
	if strings.HasPrefix(s.text[s.line+depth:], "- ") {
		depth += 2
	}
	block := span{}
	for i = lineEnd(s.text, i); i < len(s.text); {
		start := skipBlanks(s.text, i+1)
		end := lineEnd(s.text, start)
		if below := start - (i + 1); start < end {
			if below < depth || below == depth && !strings.HasPrefix(s.text[start:], "- ") {
				break
			}
			if block.to == 0 {
				block.from = start
			}
			block.to = end
		}
		i = end
	}
	return block
}

var (
	// code is an expression that fetches a secret, such as os.Getenv("X") or process.env.X.
	code   = text.Pattern(`^(?:await |new )?[A-Za-z_][\w.:]*(?:\((?:\)|["'&]|[A-Za-z_.]+(?:,|\)(?:\W|$)))|\[["'])|^(?:process\.env|self|this|args|config|cfg|settings|var)\.[A-Za-z_.]+(?:[\s,;)]|$)`)
	scheme = text.Pattern(`(?i)^(?:bearer|basic|token|digest|apikey|negotiate) +`)
	// wrapper is a call that only gives a string its type.
	wrapper = text.Pattern(`^(?:new String|String::from|Secret(?:Str|String)?|\[\]byte)\(`)
	// givesSecret is a function whose argument is the secret, where getToken's is a name.
	givesSecret = text.Pattern(`(?i)(?:^|\.)(?:(?:set|with)\w+|password|api_?key)$`)
	// variableDefault follows the name of a Terraform variable.
	variableDefault = text.Pattern(`^ *\{[^{}]*?\bdefault *= *`)
	// assignedLine starts a line of a list of variables, and plainWords are a line's rest with nothing of a command about it.
	assignedLine = text.Pattern(`^\s*[A-Z_][A-Z0-9_]*=`)
	plainWords   = text.Pattern(`^[^\s;]+(?: +[^\s=;|&<>$/\\"'-][^\s=;|&<>/\\"']*)+\s*$`)
	// qualifier comes before "key" in a sentence.
	qualifier = text.Pattern(`(?i)\b(?:api|secret|access|private|license|master|encryption) $`)
	// blockTag is a YAML tag or anchor before a block, such as Ansible's !vault.
	blockTag = text.Pattern(`^[!&]!?\w+ +([|>])`)
	// typed is what a declaration has between its name and its value.
	typed = text.Pattern(`^:? +&?(?i:str|string|bytes|secretstr) *=`)
	// setter comes before a name whose value follows after a blank.
	setter = text.Pattern(`(?:\b(?:login|machine) +\S+|\b(?:ENV|set|setx|setenv|config))\s+\S*$`)
	verb   = text.Pattern(`^(?:for \S+ )?(?:is|was|to)(?: now)?:? +`)
)
