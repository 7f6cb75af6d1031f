package history

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
)

// The rules on turns and conversations.
const (
	OpenCall     = "open-call"
	AfterAnswer  = "after-answer"
	InvalidTrace = "invalid-trace"
	// Unanswered is a turn that has nothing left to wait for, and does not end.
	Unanswered = "unanswered"
)

// OnlyMessages holds if the target's standard output had nothing but protocol messages.
func OnlyMessages(h History) (found []Violation) {
	for _, e := range h.Of(Invalid) {
		found = append(found, Violation{Rule: InvalidTrace, Message: "standard output held " + text.Clip(e.Text, 120), Events: []int{e.N}})
	}
	return found
}

// Conversations yields each request to the model with all of its messages, which are valid until the next.
func (h History) Conversations() iter.Seq2[Event, []Message] {
	return func(yield func(Event, []Message) bool) {
		var messages []Message
		for _, e := range h {
			if e.Kind != Requested || e.Request.Dialect == "" {
				continue
			}
			messages = append(messages[:min(e.Request.Repeated, len(messages))], e.Request.Messages...)
			if !yield(e, messages) {
				return
			}
		}
	}
}

// EveryCallHasResult holds if the model is never given a call of its own without a result.
func EveryCallHasResult(h History) (found []Violation) {
	for e, messages := range h.Conversations() {
		var results []ToolResult
		for _, m := range slices.Backward(messages) {
			results = append(results, m.Results...)
			for _, call := range m.Calls {
				// Gemini's ids are optional, and then the names must agree.
				i := slices.IndexFunc(results, func(r ToolResult) bool {
					return r.CallID == call.ID || e.Request.Dialect == "gemini" && r.Name == call.Name
				})
				if i >= 0 {
					results = slices.Delete(results, i, i+1)
					continue
				}
				found = append(found, Violation{
					Rule: OpenCall, Subject: call.Name, Events: []int{e.N},
					Message: fmt.Sprintf("request %d gave the model no result for its call of %s", e.Request.ID, call.Name),
				})
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// NothingAfterStop holds if no text, no new call and no second answer follows the answer to a cancelled prompt, until the next prompt.
func NothingAfterStop(h History) (found []Violation) {
	stopped, answer := 0, 0
	for _, e := range h {
		late := func(what string) {
			found = append(found, Violation{Rule: AfterAnswer, Message: "after its answer to the cancelled prompt the agent " + what, Events: []int{answer, e.N}})
		}
		switch {
		case e.Kind == Prompt || e.Kind == Restart:
			stopped, answer = 0, 0
		case e.Kind == Cancel:
			stopped = e.Turn
		case e.Kind == Ended && e.Turn == stopped && answer == 0:
			answer = e.N
		case answer == 0:
		case e.Kind == Ended && e.Turn == stopped:
			late("answered it a second time")
		case e.Kind == Said && e.Speaker != FromUser && e.Text != "":
			late(fmt.Sprintf("said %q", quote(e.Text)))
		case e.Kind == Announced:
			late("announced the call " + strings.TrimSpace(quote(e.Text)))
		}
	}
	return found
}
