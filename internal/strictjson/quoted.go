package strictjson

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// plainUntil returns the offset of the next quote, backslash or control character, or the length of the text.
// It looks at eight bytes at a time: a borrow sets the high bit of the first byte that is below its subtrahend.
func plainUntil(text string, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		b := text[at : at+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		if found := ((word - ones*' ') | (word ^ ones*'"' - ones) | (word ^ ones*'\\' - ones)) &^ word & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}

// quoted reads the string that starts at p.at. Only one with an escape is copied.
func (p *Parser) quoted() (string, bool) {
	p.at++
	p.unescaped = p.unescaped[:0]
	for {
		start := p.at
		p.at = plainUntil(p.text, start)
		plain := p.text[start:p.at]
		switch {
		case p.take('"'):
			if len(p.unescaped) == 0 {
				return plain, true
			}
			return string(p.unescaped) + plain, true
		case p.at == len(p.text) || p.text[p.at] != '\\':
			return "", p.malformed(p.at)
		}
		r, ok := p.escape()
		if !ok {
			return "", false
		}
		p.unescaped = utf8.AppendRune(append(p.unescaped, plain...), r)
	}
}

func (p *Parser) escape() (rune, bool) {
	start := p.at
	if start+1 < len(p.text) {
		if i := strings.IndexByte(`"\/bfnrt`, p.text[start+1]); i >= 0 {
			p.at += 2
			return rune("\"\\/\b\f\n\r\t"[i]), true
		}
	}
	r, ok := p.codeUnit()
	if !ok {
		return 0, p.malformed(start)
	}
	if utf16.IsSurrogate(r) {
		low, _ := p.codeUnit()
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			return 0, p.refuse("json.lone-surrogate", "a string has half of a surrogate pair", start)
		}
	}
	return r, true
}

func (p *Parser) codeUnit() (rune, bool) {
	digits, ok := strings.CutPrefix(p.text[p.at:], `\u`)
	if !ok || len(digits) < 4 {
		return 0, false
	}
	p.at += len(`\u0000`)
	unit, err := strconv.ParseUint(digits[:4], 16, 16)
	return rune(unit), err == nil
}
