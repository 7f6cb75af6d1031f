package strictjson

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxSafeInteger = 1<<53 - 1

// A Refusal says which rule a message breaks. It never repeats the message.
type Refusal struct{ Rule, Message string }

// Limits bound a message. Depth counts nested objects and arrays, the outermost as 1.
type Limits struct{ Bytes, Depth int }

// A Parser reuses its memory from one message to the next. Its zero value is ready to use.
type Parser struct {
	text     string
	at       int
	maxDepth int
	refusal  *Refusal
	// open has the values whose container has not ended, and closed those of the containers that have.
	open, closed []Value
	unescaped    []byte
}

// Parse reads one value, which is good until the next call. Its strings stay good, and share the message's memory.
//
// A whole number must be written as plain digits: 1.0, 1e2 and -0 are refused, since parsers disagree on them.
func (p *Parser) Parse(message string, limits Limits) (*Value, *Refusal) {
	switch {
	case len(message) > limits.Bytes:
		return nil, &Refusal{"json.size", fmt.Sprintf("the message is over the limit of %d bytes", limits.Bytes)}
	case !utf8.ValidString(message):
		return nil, &Refusal{"json.invalid-utf8", "the message is not valid UTF-8"}
	case strings.HasPrefix(message, "\uFEFF"):
		return nil, &Refusal{"json.byte-order-mark", "the message has a byte order mark, at byte 0"}
	}
	// A value that was left in the spare room would keep the whole of its message in memory.
	clear(p.open)
	clear(p.closed)
	*p = Parser{text: message, maxDepth: limits.Depth, open: p.open[:0], closed: p.closed[:0], unescaped: p.unescaped}
	if !p.value("", 0) {
		return nil, p.refusal
	}
	if end := p.at; p.peek() != 0 || p.at < len(p.text) {
		p.refuse("json.trailing-data", "data follows the JSON value", end)
		return nil, p.refusal
	}
	return &p.open[0], nil
}

// refuse returns false, as every step of the parser does that has refused.
func (p *Parser) refuse(rule, what string, offset int) bool {
	p.refusal = &Refusal{rule, fmt.Sprintf("%s, at byte %d", what, offset)}
	return false
}

func (p *Parser) malformed(offset int) bool {
	return p.refuse("json.syntax", "the message is not JSON", offset)
}

// peek passes over white space. It returns 0 at the end.
func (p *Parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

func (p *Parser) take(c byte) bool {
	if p.at < len(p.text) && p.text[p.at] == c {
		p.at++
		return true
	}
	return false
}

// value adds the next value to p.open.
func (p *Parser) value(name string, depth int) (ok bool) {
	p.open = append(p.open, Value{Name: name})
	switch v := &p.open[len(p.open)-1]; p.peek() {
	case '{':
		v.Kind = Object
		return p.container('}', depth+1)
	case '[':
		v.Kind = Array
		return p.container(']', depth+1)
	case '"':
		v.Kind = String
		v.Text, ok = p.quoted()
		return ok
	case 't':
		v.Kind, v.Text = Bool, "true"
		return p.literal(v.Text)
	case 'f':
		v.Kind, v.Text = Bool, "false"
		return p.literal(v.Text)
	case 'n':
		return p.literal("null")
	default:
		return p.number(v)
	}
}

func (p *Parser) literal(word string) bool {
	for i := range len(word) {
		if !p.take(word[i]) {
			return p.malformed(p.at)
		}
	}
	return true
}

func (p *Parser) container(end byte, depth int) bool {
	if p.at++; depth > p.maxDepth {
		return p.refuse("json.depth", fmt.Sprintf("the nesting is deeper than %d", p.maxDepth), p.at)
	}
	first := len(p.open)
	var names map[string]bool
	for p.peek() != end {
		if len(p.open) > first {
			if comma := p.at; !p.take(',') || p.peek() == end {
				return p.malformed(comma)
			}
		}
		name, ok := "", true
		if end == '}' {
			name, ok = p.key(p.open[first:], &names)
		}
		if !ok || !p.value(name, depth) {
			return false
		}
	}
	p.at++
	start := len(p.closed)
	p.closed = append(p.closed, p.open[first:]...)
	p.open = slices.Delete(p.open, first, len(p.open))
	p.open[first-1].Items = p.closed[start:]
	return true
}

// fewKeys is how many keys are compared one by one, before a set of them is worth making.
const fewKeys = 32

func (p *Parser) key(earlier []Value, names *map[string]bool) (string, bool) {
	if p.peek() != '"' {
		return "", p.malformed(p.at)
	}
	start := p.at
	name, ok := p.quoted()
	if !ok {
		return "", false
	}
	repeated := false
	for i := range min(len(earlier), fewKeys) {
		repeated = repeated || earlier[i].Name == name
	}
	if len(earlier) >= fewKeys {
		if *names == nil {
			*names = map[string]bool{}
		}
		repeated = repeated || (*names)[name]
		(*names)[name] = true
	}
	if repeated {
		return "", p.refuse("json.duplicate-key", "an object repeats a key", start)
	}
	p.peek()
	return name, p.take(':') || p.malformed(p.at)
}

func (p *Parser) digits() bool {
	start := p.at
	for p.at < len(p.text) && p.text[p.at]-'0' <= 9 {
		p.at++
	}
	return p.at > start
}

func (p *Parser) number(v *Value) bool {
	start := p.at
	p.take('-')
	ok := p.take('0') || p.digits()
	whole := p.at
	if ok && p.take('.') {
		ok = p.digits()
	}
	if ok && (p.take('e') || p.take('E')) {
		_ = p.take('+') || p.take('-')
		ok = p.digits()
	}
	if !ok && p.at == len(p.text) {
		return p.malformed(start)
	} else if !ok {
		return p.malformed(p.at)
	}
	v.Kind, v.Text = Number, p.text[start:p.at]
	// The syntax is known to be good, and a number out of range comes back as an infinity.
	v.Float, _ = strconv.ParseFloat(v.Text, 64)
	switch {
	case math.Abs(v.Float) > maxSafeInteger:
		return p.refuse("json.unsafe-integer", "a number is beyond ±(2^53-1)", p.at)
	case v.Text == "-0", p.at > whole && v.Float == math.Trunc(v.Float):
		return p.refuse("json.integer-form", "a whole number is not written as plain digits", p.at)
	}
	return true
}
