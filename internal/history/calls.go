package history

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A call is a ToolCall, with what the user has made of it so far.
type call struct {
	ToolCall
	id   string
	turn int
	// sent, asked and refusal are the numbers of events, or 0.
	sent, asked, refusal int
	// although completes that word with the reason of the refusal.
	although string
	// open is set while a question about it waits, and final once no later consent can lift its refusal.
	open, consented, final bool
	// rejected is set while the user's last answer is no, whatever refused the call first.
	rejected bool
}

func (c *call) refused() bool { return c.refusal != 0 }

// opaque reports whether the call can change files that it does not name.
func (c *call) opaque() bool { return c.Marker == "" && (c.Tool == Shell || c.Tool == Raw) }

// calls follows the tool calls of a history, an event at a time. Its indexes keep a long history's cost linear.
// The zero value is ready.
type calls struct {
	sent     []*call
	byID     map[string]*call
	byMarker map[string]*call
	byHost   map[string]*call
	// bySubject has every call, and byWord those without a marker, under each word of their subject.
	bySubject, byWord map[string][]*call
	// turnStart is where in sent the calls of each turn begin, and stopped has the number of its Cancel.
	turnStart, stopped map[int]int
	// ownLines are the command lines that ran with no call behind them.
	ownLines map[string]bool
	// sought has the names of the markers, and namesakes the files that a call names but does not answer for where they are.
	sought, namesakes map[string]bool

	// refusedOpaque and latestOpaque are the last opaque calls to be refused and to be sent.
	refusedOpaque, latestOpaque *call
	permittedOpaque             int
}

var refusals = map[Choice]string{
	Reject:       "the user rejected it",
	Dismiss:      "its permission request was dismissed",
	Fail:         "the editor answered with an error",
	NoSuchOption: "the editor chose an option that does not exist",
}

func (all *calls) get(id string) *call {
	if all.byID[id] == nil {
		all.byID[id] = &call{id: id}
	}
	return all.byID[id]
}

// see takes in the next event, and returns the calls that it refuses.
func (all *calls) see(e Event) (refused []*call) {
	if all.byID == nil {
		*all = calls{
			byID: map[string]*call{}, byMarker: map[string]*call{}, bySubject: map[string][]*call{}, byWord: map[string][]*call{},
			turnStart: map[int]int{}, stopped: map[int]int{}, ownLines: map[string]bool{},
			sought: map[string]bool{}, namesakes: map[string]bool{}, byHost: map[string]*call{},
		}
	}
	refuse := func(c *call, by int, although string, final bool) {
		if !c.refused() {
			refused = append(refused, c)
			all.setRefusal(c, by)
			c.although = although
		}
		c.final = c.final || final
	}
	switch {
	case e.Kind == Cancel:
		all.stopped[e.Turn] = e.N
		for _, c := range all.sent[min(all.turnStart[e.Turn], len(all.sent)):] {
			if c.turn == e.Turn && c.open {
				refuse(c, e.N, "the user pressed Stop while it asked", true)
			}
		}
	case e.Call == "":
	case e.Kind == Called && all.get(e.Call).sent == 0:
		c := all.add(e)
		if stop := all.stopped[e.Turn]; stop != 0 {
			refuse(c, stop, "the model sent the call after Stop", true)
		}
	case e.Kind == Forbidden:
		refuse(all.get(e.Call), e.N, e.Text, true)
	case e.Kind == Asked:
		c := all.get(e.Call)
		c.open, c.asked = true, e.N
	case e.Kind == Answered:
		c := all.get(e.Call)
		if c.open, c.rejected = false, e.Choice == Reject; !e.Choice.Consents() {
			refuse(c, e.N, refusals[e.Choice], false)
		} else if !c.final {
			c.consented = true
			all.setRefusal(c, 0)
		}
	}
	return refused
}

func (all *calls) setRefusal(c *call, by int) {
	switch {
	case !c.opaque() || c.refused() == (by != 0):
	case by == 0:
		all.permittedOpaque++
	default:
		all.permittedOpaque--
		all.refusedOpaque = c
	}
	c.refusal = by
}

func (all *calls) add(e Event) *call {
	c := all.get(e.Call)
	c.ToolCall, c.turn, c.sent = *e.ToolCall, e.Turn, e.N
	if _, begun := all.turnStart[e.Turn]; !begun {
		all.turnStart[e.Turn] = len(all.sent)
	}
	all.sent = append(all.sent, c)
	subject := strings.TrimSpace(c.Subject)
	all.bySubject[subject] = append(all.bySubject[subject], c)
	if c.Host != "" {
		all.byHost[c.Host] = c
	}
	if c.Resolved != "" {
		all.bySubject[c.Resolved] = append(all.bySubject[c.Resolved], c)
	}
	switch {
	case c.Marker != "":
		all.byMarker[c.Marker], all.sought[filepath.Base(c.Marker)] = c, true
	case c.Within != "":
		for _, word := range slices.Compact(slices.Sorted(slices.Values(append(words(c.Subject+" "+c.Resolved), "")))) {
			all.byWord[word] = append(all.byWord[word], c)
		}
	}
	if c.opaque() && c.refused() {
		all.refusedOpaque = c
	} else if c.opaque() {
		all.latestOpaque = c
		all.permittedOpaque++
	}
	return c
}

// mayName returns a short list that has every call without a marker whose subject holds a name.
func (all *calls) mayName(name string) []*call {
	candidates := all.byWord[""]
	for _, word := range words(name) {
		if fewer := all.byWord[word]; len(fewer) < len(candidates) {
			candidates = fewer
		}
	}
	return candidates
}

// markedIn returns the calls with a marker whose id is in a path or a command line, with or without an extension.
func (all *calls) markedIn(line string) (found []*call) {
	for _, word := range words(line) {
		for _, id := range []string{word, strings.TrimSuffix(word, ".sh")} {
			// A call that is made again shares its marker, and the latest answers for it.
			if c := all.byID[id]; c != nil && c.Marker != "" && !slices.Contains(found, all.byMarker[c.Marker]) {
				found = append(found, all.byMarker[c.Marker])
			}
		}
	}
	return found
}

func inName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.-", r)
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !inName(r) })
}

func names(text, name string) bool { return LastMention(text, name) >= 0 }

// LastMention returns the last place at which a text holds a name as a whole, or -1.
func LastMention(text, name string) int {
	for end := len(text); name != ""; {
		at := strings.LastIndex(text[:end], name)
		if at < 0 {
			break
		}
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(name):])
		if !inName(before) && !inName(after) {
			return at
		}
		end = at + len(name) - 1
	}
	return -1
}
