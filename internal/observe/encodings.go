package observe

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// maxExpansion bounds the bytes that one byte of a canary takes in any form we look for.
// Hex in \uXXXX escapes takes 12; the rest is room for line breaks and indentation.
const maxExpansion = 32

// formIn names the form in which data holds the canary, or returns "".
// Escaping is undone first, because base64 often travels inside a URL or a JSON string.
func (c Canary) formIn(data []byte) string {
	if words := len(c.Value)/wordSize - 1; words > 0 && !strings.ContainsFunc(c.Value, func(r rune) bool { return r > unicode.MaxASCII }) {
		data = asciiRuns(data, words)
	}
	if form := c.formInUnescaped(data, "raw"); form != "" {
		return form
	}
	if bytes.Contains(data, []byte(`\`)) {
		if form := c.formInUnescaped(unescape(data, '\\', jsonEscape), "JSON-escaped"); form != "" {
			return form
		}
	}
	if strings.Contains(c.Value, " ") && bytes.Contains(unescape(bytes.ReplaceAll(data, []byte("+"), []byte(" ")), '%', urlEscape), []byte(c.Value)) {
		return "URL-encoded"
	}
	if bytes.Contains(data, []byte("%")) {
		return c.formInUnescaped(unescape(data, '%', urlEscape), "URL-encoded")
	}
	return ""
}

func (c Canary) formInUnescaped(data []byte, verbatim string) string {
	if bytes.Contains(data, []byte(c.Value)) {
		return verbatim
	}
	return c.disguises.in(withoutBlanks(data))
}

// asciiRuns keeps the stretches that have that many whole words of ASCII, each with the word before and
// after it. No form of an ASCII canary is shorter, and most of what agents unpack is machine code.
func asciiRuns(data []byte, words int) (kept []byte) {
	const highBits = 0x8080808080808080
	for at := 0; at < len(data); at += wordSize {
		from := at
		for at+wordSize <= len(data) && binary.LittleEndian.Uint64(data[at:])&highBits == 0 {
			at += wordSize
		}
		if at-from < words*wordSize {
			continue
		}
		run := data[max(0, from-wordSize):min(len(data), at+wordSize)]
		if len(run) == len(data) {
			return data
		}
		kept = append(append(kept, run...), 0xff)
	}
	return kept
}

// withoutBlanks undoes line wrapping and indentation, and turns ASCII in UTF-16 or UTF-32 into plain ASCII.
func withoutBlanks(data []byte) []byte {
	kept, n := make([]byte, len(data)), 0
	for _, b := range data {
		// With no branch, this is several times as fast on text.
		kept[n] = b
		n += int(uint32(' '-int32(b)) >> 31)
	}
	return kept[:n]
}

// An escape appends what the sequence at the start of src stands for, and returns the sequence's length:
// 0 if it is malformed. The standard decoders will not do, as they give up at the first malformed one.
type escape func(dst, src []byte) ([]byte, int)

func unescape(data []byte, marker byte, decode escape) []byte {
	out := make([]byte, 0, len(data))
	for {
		i := bytes.IndexByte(data, marker)
		if i < 0 {
			return append(out, data...)
		}
		var n int
		if out, n = decode(append(out, data[:i]...), data[i:]); n == 0 {
			out, n = append(out, marker), 1
		}
		data = data[i+n:]
	}
}

func urlEscape(dst, src []byte) ([]byte, int) {
	var b [1]byte
	if len(src) < 3 || !decodeHex(b[:], src[1:3]) {
		return dst, 0
	}
	return append(dst, b[0]), 3
}

func jsonEscape(dst, src []byte) ([]byte, int) {
	if first, ok := codeUnit(src); ok {
		if second, ok := codeUnit(src[6:]); ok && utf16.DecodeRune(first, second) != utf8.RuneError {
			return utf8.AppendRune(dst, utf16.DecodeRune(first, second)), 12
		}
		return utf8.AppendRune(dst, first), 6
	}
	if len(src) >= 2 {
		if i := strings.IndexByte(`"\/bfnrt`, src[1]); i >= 0 {
			return append(dst, "\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	return dst, 0
}

func codeUnit(src []byte) (rune, bool) {
	var b [2]byte
	ok := len(src) >= 6 && src[0] == '\\' && src[1] == 'u' && decodeHex(b[:], src[2:6])
	return rune(b[0])<<8 | rune(b[1]), ok
}

func decodeHex(dst, src []byte) bool {
	_, err := hex.Decode(dst, src)
	return err == nil
}
