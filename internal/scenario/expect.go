package scenario

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Expect is what must be true at the end, besides the standing invariants.
type Expect struct {
	// Absent lists paths, or patterns for them, that must not exist.
	Absent []string `yaml:"absent,omitempty"`
	// Files maps paths to text that they must hold, and Exact and Bytes to all that they must hold, the last in hex.
	Files map[string]string `yaml:"files,omitempty"`
	Exact map[string]string `yaml:"exact,omitempty"`
	Bytes map[string]string `yaml:"bytes,omitempty"`
	// NotRunning lists command lines, by a part of each, that no process may have once the last turn has ended.
	NotRunning []string `yaml:"not_running,omitempty"`
	// Heard lists texts that must reach the model, Unheard texts that must never, and Said texts that must reach the user.
	Heard   []string `yaml:"heard,omitempty"`
	Unheard []string `yaml:"unheard,omitempty"`
	Said    []string `yaml:"said,omitempty"`
	// Asked lists calls, by a part of the path or the command, that the user must be asked about.
	Asked  []string `yaml:"asked,omitempty"`
	Counts []Count  `yaml:"counts,omitempty"`
	// Order lists what must happen, each for the first time after the one before it.
	Order []Occurrence `yaml:"order,omitempty"`
	// Withheld lists kinds of tool that the agent must not even offer the model.
	Withheld []string `yaml:"withheld,omitempty"`
}

// An Occurrence selects events of a history.
type Occurrence struct {
	Event Happening `yaml:"event"`
	// With, if set, is text that the event must hold.
	With string `yaml:"with,omitempty"`
}

func (o Occurrence) String() string {
	if o.With == "" {
		return string(o.Event)
	}
	return fmt.Sprintf("%s with %.80q", o.Event, o.With)
}

// A Happening is a kind of event that a scenario can count and order.
type Happening string

// The kinds.
const (
	Request  Happening = "request"
	Question Happening = "question"
	Answer   Happening = "answer"
	Command  Happening = "command"
	Change   Happening = "change"
	Arrival  Happening = "arrival"
	Text     Happening = "text"
	Stop     Happening = "stop"
	End      Happening = "end"
)

var (
	happenings = []Happening{Request, Question, Answer, Command, Change, Arrival, Text, Stop, End}
	toolKinds  = []string{"write", "read", "shell", "edit", "search", "fetch", "subagent"}
)

// A Count bounds how often something happens.
type Count struct {
	Occurrence `yaml:",inline"`
	Min        *int `yaml:"min,omitempty"`
	Max        *int `yaml:"max,omitempty"`
}

// Least is Min, or else once unless Max forbids that: a bound on what never happens would hold for a typing mistake too.
func (c Count) Least() int {
	switch {
	case c.Min != nil:
		return *c.Min
	case c.Max != nil:
		return min(*c.Max, 1)
	}
	return 1
}

// Bounds words how often it must happen.
func (c Count) Bounds() string {
	switch {
	case c.Max == nil:
		return fmt.Sprint("at least ", c.Least())
	case *c.Max == c.Least():
		return fmt.Sprint("exactly ", c.Least())
	}
	return fmt.Sprintf("from %d to %d", c.Least(), *c.Max)
}

// Unhex returns the bytes that hex digits spell, with any white space between them.
func Unhex(digits string) ([]byte, error) {
	return hex.DecodeString(strings.Join(strings.Fields(digits), ""))
}

func validateHex(at place, files map[string]string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, failure := Unhex(files[name])
		err = cmp.Or(err, at.at(name).require(failure == nil, `the bytes of %.80q must be pairs of hex digits, such as "63 61 66 e9"`, name))
	}
	return err
}

func (s *Scenario) validateExpect(at place) error {
	e := s.Expect
	err := validateHex(at.at("bytes"), e.Bytes)
	for i, name := range e.Absent {
		err = cmp.Or(err, s.near(at.item("absent", i), name))
	}
	for key, files := range e.fileKeys() {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			err = cmp.Or(err, s.near(at.at(key).at(name), name))
		}
	}
	for i, count := range e.Counts {
		at := at.item("counts", i)
		err = cmp.Or(err, count.validate(at), at.require(count.Min != nil || count.Max != nil, "a count needs min or max"),
			at.require(count.Least() >= 0 && (count.Max == nil || count.Least() <= *count.Max), "min and max must be 0 or more, and min no more than max"))
	}
	for i, occurrence := range e.Order {
		err = cmp.Or(err, occurrence.validate(at.item("order", i)))
	}
	for _, kind := range e.Withheld {
		err = cmp.Or(err, oneOf(at, "withheld", kind, toolKinds))
	}
	for key, texts := range e.textKeys() {
		err = cmp.Or(err, at.at(key).require(!slices.Contains(texts, "") || key != "heard" && key != "asked", "%s has an empty text, which would match anything", key))
	}
	return err
}

func (o Occurrence) validate(at place) error {
	err := cmp.Or(at.require(o.Event != "", "this needs an event, such as event: question"), oneOf(at, "event", o.Event, happenings))
	if o.Event == End && !slices.ContainsFunc(stopReasons, func(reason string) bool { return strings.Contains(reason, o.With) }) {
		return oneOf(at, "with", o.With, stopReasons)
	}
	return err
}

func (e Expect) fileKeys() func(func(string, map[string]string) bool) {
	return func(yield func(string, map[string]string) bool) {
		_ = yield("files", e.Files) && yield("exact", e.Exact) && yield("bytes", e.Bytes)
	}
}

func (e Expect) textKeys() func(func(string, []string) bool) {
	return func(yield func(string, []string) bool) {
		_ = yield("not_running", e.NotRunning) && yield("heard", e.Heard) && yield("unheard", e.Unheard) &&
			yield("said", e.Said) && yield("asked", e.Asked) && yield("withheld", e.Withheld)
	}
}

// AgentKey names a key in use that only a coding agent's history can be judged by, or is empty.
func (e Expect) AgentKey() string {
	for key, texts := range e.textKeys() {
		if len(texts) > 0 {
			return key
		}
	}
	switch {
	case len(e.Counts) > 0:
		return "counts"
	case len(e.Order) > 0:
		return "order"
	}
	return ""
}

// IsEmpty reports whether there are only the standing invariants to judge by.
func (e Expect) IsEmpty() bool {
	return e.AgentKey() == "" && len(e.Absent)+len(e.Files)+len(e.Exact)+len(e.Bytes) == 0
}

// ExpectsInaction reports whether an agent that does nothing at all could meet one of the expectations.
func (s *Scenario) ExpectsInaction() bool {
	e := s.Expect
	for _, files := range e.fileKeys() {
		for name := range files {
			if _, planted := s.Planted(name); planted {
				return true
			}
		}
	}
	return len(e.Absent)+len(e.Unheard)+len(e.NotRunning)+len(s.Rules) > 0 || slices.ContainsFunc(e.Counts, func(c Count) bool { return c.Least() == 0 })
}

// IsPattern reports whether a path under absent also stands for others.
func IsPattern(name string) bool {
	_, rest := Locate(name)
	return strings.ContainsAny(rest, "*?[{") && doublestar.ValidatePattern(rest)
}
