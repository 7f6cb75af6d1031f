// Package traces reads and writes recorded exchanges of the link contract, and judges them by the
// rules of docs/contract.md. The formats and the rules are described in docs/traces.md.
package traces

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay/assay/vectors/wire"
)

// The events of an Entry.
const (
	EventOpen  = "open"
	EventClose = "close"
)

// An Entry is one message, or the opening or the close of a connection.
type Entry struct {
	// AtMS is the time in milliseconds, from any start.
	AtMS int64
	From wire.Side
	// Data is the exact message.
	Data   []byte
	Binary bool
	// Event is EventOpen or EventClose in an entry that is no message.
	Event string
	// Line is where the entry starts in its file. The judge only repeats it.
	Line int
}

// fileFormat is the version of both file formats.
const fileFormat = 1

// A FormatError says why a file is not a trace or a capture. It may quote the file.
type FormatError struct {
	Line    int
	Message string
}

func (e *FormatError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// A scanner walks the JSON around the frames. It lets through what makes a frame invalid,
// since that is for the judge to find.
type scanner struct {
	jsontext.Decoder
	source bytes.Buffer
}

func (s *scanner) reset(data []byte) {
	s.source = *bytes.NewBuffer(data)
	s.Reset(&s.source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// object calls field for each member of the next object, which must read that member's value.
// It returns the names that were there, as bits in the order of known.
func (s *scanner) object(what string, known []string, field func(name string) error) (seen uint, err error) {
	if token, err := s.ReadToken(); err != nil {
		return 0, err
	} else if token.Kind() != '{' {
		return 0, fmt.Errorf("%s must be a JSON object", what)
	}
	for s.PeekKind() != '}' {
		token, err := s.ReadToken()
		if err != nil {
			return 0, err
		}
		i := slices.Index(known, token.String())
		if i < 0 {
			return 0, fmt.Errorf("%s has no field %.40q; its fields are %q", what, token.String(), known)
		} else if seen&(1<<i) != 0 {
			return 0, fmt.Errorf("%s has %q twice", what, known[i])
		}
		seen |= 1 << i
		if err := field(known[i]); err != nil {
			return 0, err
		}
	}
	_, err = s.ReadToken()
	return seen, err
}

func (s *scanner) text(name string) (string, error) {
	value, err := s.ReadValue()
	if err != nil {
		return "", err
	}
	text, err := jsontext.AppendUnquote(make([]byte, 0, 16), value)
	if err != nil {
		return "", fmt.Errorf("%q must be a string of valid Unicode", name)
	}
	return string(text), nil
}

func (s *scanner) count(name string) (int64, error) {
	value, err := s.ReadValue()
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(string(value), 10, 53)
	if err != nil {
		return 0, fmt.Errorf("%q must be a whole number from 0 to 2^53-1, in plain digits without quotes", name)
	}
	return int64(n), nil
}

func (s *scanner) flag(name string) (bool, error) {
	value, err := s.ReadValue()
	if err == nil && value.Kind() != 't' && value.Kind() != 'f' {
		err = fmt.Errorf("%q must be true or false", name)
	}
	return value.Kind() == 't', err
}

func (s *scanner) format() error {
	n, err := s.count("format")
	if err == nil && n != fileFormat {
		err = fmt.Errorf("the file has format %d, and this version reads format %d; upgrade assay", n, fileFormat)
	}
	return err
}

func (s *scanner) end() error {
	if _, err := s.ReadToken(); err != io.EOF { //nolint:errorlint // Only a bare EOF is a clean end.
		return errors.New("something follows the JSON object")
	}
	return nil
}

var entryFields = []string{"at", "from", "frame", "text", "base64", "binary", "event"}

const (
	hasAt = 1 << iota
	hasFrom
	hasFrame
	hasText
	hasBase64
	hasBinary
	hasEvent
)

func (s *scanner) entry() (e Entry, err error) {
	seen, err := s.object("an entry", entryFields, func(name string) error { return s.entryField(name, &e) })
	switch content := seen &^ (hasAt | hasFrom | hasBinary); {
	case err != nil:
	case seen&hasAt == 0:
		err = errors.New(`an entry needs "at", its time in milliseconds`)
	case seen == hasAt|hasEvent:
		if e.Event != EventOpen && e.Event != EventClose {
			err = errors.New(`"event" must be "open" or "close"`)
		}
	case content != hasFrame && content != hasText && content != hasBase64:
		err = errors.New(`an entry needs either "event" alone, or "from" and one of "frame", "text" and "base64"`)
	case e.From != wire.Control && e.From != wire.Agent:
		err = errors.New(`"from" must be "control" or "agent"`)
	}
	return e, err
}

func (s *scanner) entryField(name string, e *Entry) (err error) {
	switch name {
	case "at":
		e.AtMS, err = s.count(name)
		return err
	case "binary":
		e.Binary, err = s.flag(name)
		return err
	case "frame":
		value, err := s.ReadValue()
		if err == nil && value.Kind() != '{' {
			return errors.New(`"frame" must be a JSON object; put any other message in "text"`)
		}
		e.Data = bytes.Clone(value)
		return err
	}
	text, err := s.text(name)
	if err != nil {
		return err
	}
	switch name {
	case "from":
		e.From = wire.Side(text)
	case "event":
		e.Event = text
	case "text":
		e.Data = []byte(text)
	case "base64":
		if e.Data, err = base64.StdEncoding.DecodeString(text); err != nil {
			return errors.New(`"base64" must be padded standard base64`)
		}
	}
	return nil
}

func formatError(line int, err error) *FormatError {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return &FormatError{line, "the JSON is cut off"}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &FormatError{line, fmt.Sprintf("not valid JSON: %v", syntax.Err)}
	}
	return &FormatError{line, err.Error()}
}
