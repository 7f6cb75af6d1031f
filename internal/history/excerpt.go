package history

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/text"
)

// Verdict is the check's result, in Text. It is added when the check is over, so no invariant sees it.
const Verdict Kind = "verdict"

// The bounds of an Excerpt. docs/results.md states them.
const (
	keptEvents = 4000
	keptBytes  = 4 << 20
	keptCited  = 32
	eventBytes = 128 << 10
	textBytes  = 64 << 10
	// listItems bounds the messages of a request, the words of a command line, and every other list in an event.
	listItems = 256
	// itemBytes is what a text costs beside its own bytes.
	itemBytes = 16
)

// An Excerpt is what is kept of a history. The gaps in its events' numbers are what was left out.
type Excerpt struct {
	// Total counts the events of the whole history.
	Total int `json:"total"`
	// Violation is the one that ended the check, if it has a name.
	Violation *Violation `json:"violation,omitempty"`
	Events    History    `json:"events,omitempty"`
}

// Keep puts a history in the order of time, numbers it anew, and bounds it. Every text goes through
// shorten. It reorders h, and changes nothing that h or the violation points to.
func Keep(h History, violation *Violation, shorten func(string) string) Excerpt {
	slices.SortStableFunc(h, func(a, b Event) int { return int(a.AtMS - b.AtMS) })
	whole, cited := Excerpt{Total: len(h), Events: h}, map[int]bool{}
	if violation != nil {
		c := clipper{shorten, eventBytes}
		whole.Violation = &Violation{Rule: violation.Rule, Subject: c.text(violation.Subject), Message: c.text(violation.Message)}
		// The bound is for each rule, since a rule that is left out would leave its promise looking kept.
		ofRule := map[string]int{}
		for _, name := range violation.Also {
			rule, _, _ := strings.Cut(name, " ")
			if ofRule[rule]++; ofRule[rule] <= keptCited {
				whole.Violation.Also = append(whole.Violation.Also, c.text(name))
			}
		}
		for _, n := range violation.Events[:min(len(violation.Events), keptCited)] {
			cited[n] = true
		}
	}
	for i := range h {
		if h[i].N > 0 && cited[h[i].N] {
			whole.Violation.Events = append(whole.Violation.Events, i+1)
		}
		h[i].N = i + 1
	}
	events, bytes := 0, 0
	return whole.Cut(func(e Event) (Event, bool) {
		c := clipper{shorten, eventBytes}
		e = c.event(e)
		events, bytes = events+1, bytes+eventBytes-c.room
		return e, events <= keptEvents && bytes <= keptBytes
	})
}

// Cites reports whether the violation points at an event.
func (x Excerpt) Cites(e Event) bool {
	return x.Violation != nil && slices.Contains(x.Violation.Events, e.N)
}

// Cut offers events to fit, the most telling first, until one has no room. The verdict and what the
// violation cites stay in any case. The rest is taken from both ends inwards, and what a target can
// cause by the thousand takes turns with the other events, so that it cannot crowd them out.
func (x Excerpt) Cut(fit func(Event) (fitted Event, room bool)) Excerpt {
	var kept History
	var queues [2][]int
	for i, e := range x.Events {
		switch {
		case e.Kind == Verdict || x.Cites(e):
			e, _ = fit(e)
			kept = append(kept, e)
		case slices.Contains([]Kind{Wire, Changed, Exec, Exit, Connect, LookedUp, Connected}, e.Kind):
			queues[1] = append(queues[1], i)
		default:
			queues[0] = append(queues[0], i)
		}
	}
	for turn := 0; len(queues[0])+len(queues[1]) > 0; turn++ {
		queue, next := &queues[turn%2], 0
		switch last := len(*queue) - 1; {
		case last < 0:
			continue
		case turn%4 < 2:
			next, *queue = (*queue)[last], (*queue)[:last]
		default:
			next, *queue = (*queue)[0], (*queue)[1:]
		}
		e, room := fit(x.Events[next])
		if !room {
			break
		}
		kept = append(kept, e)
	}
	slices.SortFunc(kept, func(a, b Event) int { return a.N - b.N })
	x.Events = kept
	return x
}

// A clipper copies the parts of one event into the room that is left for it.
type clipper struct {
	shorten func(string) string
	room    int
}

func (c *clipper) text(s string) string {
	s = c.shorten(s)
	// Names and ids stay whole even when the room is spent.
	if limit := min(textBytes, max(c.room, 64)); len(s) > limit {
		start := text.Clip(s, limit)
		s = fmt.Sprintf("%s [%d bytes left out]", start, len(s)-len(start)+len("…"))
	}
	c.room -= len(s) + itemBytes
	for _, r := range s {
		if r < ' ' || r == utf8.RuneError {
			c.room -= len(`\u0000`) - 1 // That is how it is stored.
		}
	}
	return s
}

// event goes by reflection, so that no field which an Event gains escapes the bounds.
func (c *clipper) event(e Event) Event {
	c.value(reflect.ValueOf(&e).Elem())
	return e
}

// value clips the texts and lists below v, in copies of all that v points to.
func (c *clipper) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.IsZero():
	case kind == reflect.String:
		v.SetString(c.text(v.String()))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			c.value(v.Field(i))
		}
	case kind == reflect.Pointer:
		own := reflect.New(v.Type().Elem())
		own.Elem().Set(v.Elem())
		c.value(own.Elem())
		v.Set(own)
	case kind == reflect.Slice:
		v.Set(c.list(v))
	}
}

// list keeps the start of a list, and ends it with an item that counts the rest.
func (c *clipper) list(items reflect.Value) reflect.Value {
	kept := reflect.Zero(items.Type())
	for i := range items.Len() {
		if i == listItems || c.room <= 0 {
			note := reflect.New(items.Type().Elem()).Elem()
			setText(note, fmt.Sprintf("[%d more left out]", items.Len()-i))
			return reflect.Append(kept, note)
		}
		c.room -= itemBytes
		kept = reflect.Append(kept, items.Index(i))
		c.value(kept.Index(i))
	}
	return kept
}

// setText sets a string, or the field of a struct that people read.
func setText(v reflect.Value, s string) {
	if v.Kind() == reflect.Struct {
		field := v.FieldByName("Text")
		if !field.IsValid() {
			field = v.FieldByName("Name")
		}
		v = field
	}
	if v.Kind() == reflect.String {
		v.SetString(s)
	}
}
