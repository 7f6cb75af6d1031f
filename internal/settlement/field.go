package settlement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/settlement/jsvalue"
	"github.com/assay/assay/internal/text"
)

// A field is a value that knows where in the bundle it lies, so that a rule can say so.
type field struct {
	jsvalue.Value
	// row is nil outside the events.
	row *row
	// The path is joined only when a rule breaks.
	parent, key string
}

func (f field) path() string {
	if f.parent == "" || f.key == "" {
		return f.parent + f.key
	}
	return f.parent + "." + f.key
}

func (f field) at(keys ...string) field {
	for _, key := range keys {
		f = field{f.Get(key), f.row, f.path(), key}
	}
	return f
}

func (f field) text() string {
	s, _ := f.Text()
	return s
}

func (f field) id() ID { return ID(f.text()) }

func (f field) int() int64 {
	n, _ := f.Int()
	return n
}

func (f field) ms() int64 {
	ms, _ := jsvalue.ParseDate(f.text())
	return ms
}

func (f field) isObject() bool { return f.Kind() == jsvalue.KindObject }

// A row is one of the events.
type row struct {
	field
	index     int
	eventType string
	prpEvent  jsvalue.Value
}

func rowsOf(events []jsvalue.Value) []*row {
	rows := make([]*row, len(events))
	for i, event := range events {
		r := &row{index: i, prpEvent: event.Get("payload", "prpEvent")}
		r.field = field{Value: event, row: r}
		r.eventType = r.at("eventType").text()
		rows[i] = r
	}
	return rows
}

func (r *row) envelope() field { return field{r.prpEvent, r, "", "envelope"} }
func (r *row) body() field     { return field{r.prpEvent.Get("payload"), r, "", "envelope.payload"} }

func (r *row) sourceSeq() field { return r.envelope().at("sourceSeq") }

// A form is one of the format's types of value.
type form struct {
	name string
	fits func(field) bool
}

func textForm(name string, fits func(string) bool) form {
	return form{name, func(f field) bool {
		s, ok := f.Text()
		return ok && fits(s)
	}}
}

func pattern(name, expression string) form {
	// Compiled on first use: every worker and every start of the reference would pay for it otherwise.
	compiled := text.Pattern(`^(?:` + expression + `)$`)
	return textForm(name, func(text string) bool { return compiled().MatchString(text) })
}

func oneOf(words ...string) form {
	return textForm(`"`+strings.Join(words, `" or "`)+`"`, func(s string) bool { return slices.Contains(words, s) })
}

const (
	uuidPattern = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`
	redacted    = "[REDACTED]"
)

var (
	anObject = form{"an object", field.isObject}
	anInt    = form{"an integer", func(f field) bool {
		_, ok := f.Int()
		return ok
	}}
	aCount = form{"a positive integer", func(f field) bool { return f.int() > 0 }}
	anID   = textForm("an id (1 to 240 characters, no control character, not redacted)", func(s string) bool {
		return s != "" && jsvalue.Length(s) <= 240 && !strings.ContainsFunc(s, isControl) && !strings.Contains(s, redacted)
	})
	aDate = textForm("a date", func(s string) bool {
		_, ok := jsvalue.ParseDate(s)
		return ok
	})
	aTime = textForm("a time (YYYY-MM-DDT...Z, not before 1970)", func(s string) bool {
		ms, ok := jsvalue.ParseDate(s)
		return ok && ms >= 0 && timeShape().MatchString(s)
	})
	aClock  = pattern("a clock (a string of 1 to 30 digits, no leading zero)", `[1-9][0-9]{0,29}`)
	aUUID   = pattern("a uuid in lower case", uuidPattern)
	aDigest = pattern("sha256: and 64 hex digits in lower case", `sha256:[0-9a-f]{64}`)

	timeShape = text.Pattern(`(?s)^[0-9]{4}-[0-9]{2}-[0-9]{2}T.*Z$`)
)

func isControl(r rune) bool { return r < ' ' || r == 0x7F }

// compareClocks needs no arithmetic, since a clock has no leading zero.
func compareClocks(a, b field) int {
	return cmp.Or(cmp.Compare(len(a.text()), len(b.text())), cmp.Compare(a.text(), b.text()))
}

// show words a value for a message.
func show(v jsvalue.Value) string {
	if v.Kind() == jsvalue.KindUndefined {
		return "nothing"
	}
	data, _ := v.MarshalJSON()
	return clip(string(data))
}

func clip(s string) string {
	const limit = 160
	if len(s) <= limit {
		return s
	}
	return fmt.Sprintf("%s... (%d bytes)", strings.ToValidUTF8(s[:limit], ""), len(s))
}
