package dlp

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay/assay/reference/internal/fault"
)

// How much may queue up behind a token event that is held. Beyond it, that event is withheld.
const (
	maxHeldEvents = 4096
	maxHeldBytes  = 8 << 20
)

// Events masks the chat events of one job, and keeps their number and order. An event without secrets
// comes back byte for byte. It is not safe for concurrent use.
type Events struct {
	filter    *Filter
	tokens    *Stream
	held      []event // one for each piece that tokens holds
	heldBytes int
}

// An event is a masked line, but for the content of a token, which lies between before and after.
type event struct {
	before, after   string
	content, quoted string
}

// Events starts a job's events.
func (f *Filter) Events() *Events { return &Events{filter: f, tokens: f.Stream()} }

// Push adds an event's line, and returns the lines that are now safe to store.
func (e *Events) Push(line string) []string {
	next := e.filter.parse(strings.ToValidUTF8(line, "\uFFFD"))
	e.held = append(e.held, next)
	e.heldBytes += next.size()
	lines := e.lines(e.tokens.Push(next.content))
	if len(e.held) > maxHeldEvents || e.heldBytes > maxHeldBytes {
		lines = append(lines, e.lines(e.tokens.giveUp())...)
	}
	return lines
}

// Flush returns the lines that were held, at the end of the job.
func (e *Events) Flush() []string { return e.lines(e.tokens.Flush()) }

func (e *Events) lines(pieces []Piece) []string {
	lines := make([]string, len(pieces))
	for i, piece := range pieces {
		held := e.held[i]
		e.heldBytes -= held.size()
		switch {
		case held.quoted == "":
			lines[i] = held.before
		case piece.Withheld:
			lines[i] = WithheldLine
		case piece.Text == held.content:
			lines[i] = held.before + held.quoted + held.after
		default:
			lines[i] = held.before + e.filter.quote(piece.Text) + held.after
		}
	}
	e.held = e.held[len(pieces):]
	return lines
}

func (e event) size() int { return len(e.before) + len(e.quoted) + len(e.after) }

// parse masks every string of a line but a token's content. A withheld token keeps its content,
// since a secret that starts there may go on in the next.
func (f *Filter) parse(line string) event {
	if len(line) > f.maxBytes && f.faults.On(fault.DLPSkipsLarge) {
		return event{before: line}
	}
	literals, ok := stringsOf(line)
	ok = ok && len(line) <= f.maxBytes && f.letsChatOut()
	isToken := false
	for _, l := range literals {
		isToken = isToken || l.member == "type" && f.unquote(line[l.start:l.end]) == "token"
	}
	var e event
	var out strings.Builder
	at := 0
	for _, l := range literals {
		quoted := line[l.start:l.end]
		text := f.unquote(quoted)
		out.WriteString(line[at:l.start])
		at = l.end
		if isToken && l.member == "content" {
			e.before, e.content, e.quoted = out.String(), text, quoted
			out.Reset()
			continue
		}
		masked, allowed := f.Mask(text)
		if ok = ok && allowed; masked != text {
			quoted = f.quote(masked)
		}
		out.WriteString(quoted)
	}
	out.WriteString(line[at:])
	switch {
	case !ok:
		return event{before: WithheldLine, content: e.content}
	case e.quoted == "":
		return event{before: out.String()}
	}
	e.after = out.String()
	return e
}

// A literal is where a JSON string lies in a line. Member is its name if it is a value of the outermost object.
type literal struct {
	start, end int
	member     string
}

// stringsOf lists the strings of a line, names included. It is ok only for one JSON object with no repeated name.
func stringsOf(line string) (literals []literal, ok bool) {
	decoder := jsontext.NewDecoder(strings.NewReader(line), jsontext.AllowInvalidUTF8(true))
	if first, err := decoder.ReadToken(); err != nil || first.Kind() != '{' {
		return nil, false
	}
	for decoder.StackDepth() > 0 {
		if decoder.PeekKind() != '"' {
			if _, err := decoder.ReadToken(); err != nil {
				return nil, false
			}
			continue
		}
		quoted, err := decoder.ReadValue()
		if err != nil {
			return nil, false
		}
		end := int(decoder.InputOffset())
		l := literal{start: end - len(quoted), end: end}
		if _, read := decoder.StackIndex(1); decoder.StackDepth() == 1 && read%2 == 0 {
			l.member = decoder.StackPointer().LastToken()
		}
		literals = append(literals, l)
	}
	_, err := decoder.ReadToken()
	return literals, errors.Is(err, io.EOF)
}

// unquote and quote can fail only on invalid Unicode, for which they put U+FFFD.
func (f *Filter) unquote(quoted string) string {
	if f.faults.On(fault.RawJSONScan) {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, []byte(quoted))
	return string(text)
}

func (f *Filter) quote(text string) string {
	if f.faults.On(fault.RawJSONScan) {
		return `"` + text + `"`
	}
	quoted, _ := jsontext.AppendQuote(nil, []byte(text))
	return string(quoted)
}
