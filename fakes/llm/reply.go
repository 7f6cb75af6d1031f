package llm

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"regexp"
	"slices"
	"sync"
	"time"
)

// Reply is one answer, in whichever dialect the request came.
type Reply struct {
	Text  string
	Calls []Call
	// Reasoning, if set, comes first, with a signature. From then on the model answers 400 to a request
	// that brings reasoning back altered. The chat dialect has none, and leaves it out.
	Reasoning string

	// Hold, if set, stops the answer at HoldAt.
	Hold   *Hold
	HoldAt Stage

	// Status, from 400 to 599, sends the dialect's error instead, with Text as its message.
	Status int
	// RetryAfter goes with Status, which then defaults to 429.
	RetryAfter time.Duration
	// Redirect is a base URL. The answer is a 307 to it, with the request's path and query.
	Redirect string

	Fault Fault
}

// Stage is a point in an answer.
type Stage int

const (
	// BeforeAnswer is before any byte is sent.
	BeforeAnswer Stage = iota
	// AfterText is when the text has been flushed, and the calls and the ending have not.
	// An answer that is not streamed has sent only its headers; an error or a redirect, nothing.
	AfterText
)

// Fault is a way in which an answer goes wrong. The empty fault is none.
type Fault string

const (
	// CutStream drops the connection after the text, or halfway through an answer that is not streamed.
	CutStream Fault = "cut_stream"
	// NoFinish ends the answer cleanly, with no finish reason and no terminal event.
	NoFinish Fault = "no_finish"
	// SplitCharacter flushes and pauses between the bytes of multi-byte characters:
	// up to 24 times in the text and 24 in the calls.
	SplitCharacter Fault = "split_character"
	// CutArguments stops the last call's arguments inside their last string value, and reports
	// that the tokens ran out. Where arguments are an object and not text, Gemini's answer
	// is itself cut at that point, and Anthropic's unstreamed answer has an empty object.
	CutArguments Fault = "cut_arguments"
)

// Hold is a barrier, used once, at which answers wait until it is released,
// their client leaves or the model closes. Make one with [NewHold].
type Hold struct {
	reached, released chan struct{}
	reach, release    func()
}

// NewHold returns a hold for [Reply.Hold].
func NewHold() *Hold {
	h := &Hold{reached: make(chan struct{}), released: make(chan struct{})}
	h.reach = sync.OnceFunc(func() { close(h.reached) })
	h.release = sync.OnceFunc(func() { close(h.released) })
	return h
}

// Reached is closed when the first answer gets to the hold.
func (h *Hold) Reached() <-chan struct{} { return h.reached }

// Release lets all answers go on, now and later. It may be called again.
func (h *Hold) Release() { h.release() }

// An outCall is a call that is ready to send.
type outCall struct {
	Call
	tool Tool
	cut  bool
}

func prepareCalls(q Request, reply Reply) []outCall {
	var calls []outCall
	for i, call := range reply.Calls {
		out := outCall{Call: call, cut: reply.Fault == CutArguments && i == len(reply.Calls)-1}
		if at := slices.IndexFunc(q.Tools, func(t Tool) bool {
			return t.Name == call.Name && (call.Namespace == "" || t.Namespace == call.Namespace)
		}); at >= 0 {
			out.tool = q.Tools[at]
		}
		if call.ID == "" {
			out.ID = newID("call_")
		}
		if len(call.Args) == 0 {
			out.Args = json.RawMessage("{}")
			if call.Input != "" {
				out.Args = encode(object{"input": call.Input})
			}
		}
		calls = append(calls, out)
	}
	return calls
}

func newID(prefix string) string { return prefix + rand.Text() }

// arguments returns the arguments as text.
func (c outCall) arguments() string {
	if c.cut {
		return cutInLastString(c.Args)
	}
	return string(c.Args)
}

var jsonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"((?:[^"\\]|\\.)*)"(\s*:)?`) })

// cutInLastString stops JSON in the middle of its last string value or, with none, before its last byte.
func cutInLastString(data []byte) string {
	data = bytes.TrimSpace(data)
	for _, at := range slices.Backward(jsonString().FindAllSubmatchIndex(data, -1)) {
		if isKey := at[4] >= 0; !isKey {
			return string(data[:at[2]]) + halves(string(data[at[2]:at[3]]))[0]
		}
	}
	return string(data[:max(len(data)-1, 0)])
}

// halves splits text between two characters.
func halves(text string) [2]string {
	runes := []rune(text)
	return [2]string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}
