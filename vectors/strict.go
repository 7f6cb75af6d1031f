package vectors

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const maxSafeInteger = 1<<53 - 1

// ParseStrict reads one strict JSON value within the pack's limits on size and depth. The value is made of
// map[string]any, []any, string, encoding/json's Number, bool and nil.
//
// A whole number must be written as plain digits: 1.0, 1e2 and -0 are refused, since parsers disagree on them.
func (p *Pack) ParseStrict(data []byte) (any, *Violation) {
	limits := &p.Index.Limits
	if len(data) > limits.MaxFrameBytes {
		return nil, &Violation{"json.size", fmt.Sprintf("the message is over the limit of %d bytes", limits.MaxFrameBytes)}
	}
	if !utf8.Valid(data) {
		return nil, &Violation{"json.invalid-utf8", "the message is not valid UTF-8"}
	}
	r := parsers.Get().(*parser)
	defer parsers.Put(r)
	r.data, r.maxDepth, r.source = data, limits.MaxDepth, *bytes.NewBuffer(data)
	r.decoder.Reset(&r.source)
	value, violation := r.value()
	if violation != nil {
		return nil, violation
	}
	if len(bytes.TrimLeft(data[r.decoder.InputOffset():], " \t\r\n")) > 0 {
		return nil, r.refuse("json.trailing-data", "data follows the JSON value")
	}
	return value, nil
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

type parser struct {
	data     []byte
	maxDepth int
	// The decoder reads a bytes.Buffer in place, and copies from any other reader.
	source  bytes.Buffer
	decoder jsontext.Decoder
}

func (r *parser) value() (any, *Violation) {
	token, err := r.decoder.ReadToken()
	if err != nil {
		return nil, r.malformed(err)
	}
	if r.decoder.StackDepth() > r.maxDepth {
		return nil, r.refuse("json.depth", fmt.Sprintf("the nesting is deeper than %d", r.maxDepth))
	}
	switch token.Kind() {
	case '{':
		return r.object()
	case '[':
		return r.array()
	case '"':
		return token.String(), nil
	case '0':
		return r.number(token.String())
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

func (r *parser) object() (any, *Violation) {
	members := map[string]any{}
	for {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return nil, r.malformed(err)
		}
		if token.Kind() == '}' {
			return members, nil
		}
		name := token.String()
		value, violation := r.value()
		if violation != nil {
			return nil, violation
		}
		members[name] = value
	}
}

func (r *parser) array() (any, *Violation) {
	items := []any{}
	for r.decoder.PeekKind() != ']' {
		item, violation := r.value()
		if violation != nil {
			return nil, violation
		}
		items = append(items, item)
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return nil, r.malformed(err)
	}
	return items, nil
}

func (r *parser) number(text string) (any, *Violation) {
	// The syntax is known to be good, and a number out of range comes back as an infinity.
	value, _ := strconv.ParseFloat(text, 64)
	if math.Abs(value) > maxSafeInteger {
		return nil, r.refuse("json.unsafe-integer", "a number is beyond ±(2^53-1)")
	}
	var plain [20]byte
	if value == math.Trunc(value) && text != string(strconv.AppendInt(plain[:0], int64(value), 10)) {
		return nil, r.refuse("json.integer-form", "a whole number is not written as plain digits")
	}
	return json.Number(text), nil
}

func (r *parser) refuse(rule, what string) *Violation {
	return violationAt(rule, what, r.decoder.InputOffset())
}

func violationAt(rule, what string, offset int64) *Violation {
	return &Violation{rule, fmt.Sprintf("%s, at byte %d", what, offset)}
}

// malformed puts the decoder's error in words of our own, since the decoder's quote the input.
func (r *parser) malformed(err error) *Violation {
	offset := r.decoder.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = syntax.ByteOffset
	}
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return violationAt("json.duplicate-key", "an object repeats a key", offset)
	case bytes.HasPrefix(r.data, byteOrderMark):
		return violationAt("json.byte-order-mark", "the message has a byte order mark", 0)
	case startsWithSurrogate(r.data[min(int(offset), len(r.data)):]):
		return violationAt("json.lone-surrogate", "a string has half of a surrogate pair", offset)
	}
	return violationAt("json.syntax", "the message is not JSON", offset)
}

var byteOrderMark = []byte("\uFEFF")

func startsWithSurrogate(text []byte) bool {
	if len(text) < len(`\uD800`) || !bytes.HasPrefix(text, []byte(`\u`)) {
		return false
	}
	unit, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return err == nil && unit >= 0xD800 && unit <= 0xDFFF
}
