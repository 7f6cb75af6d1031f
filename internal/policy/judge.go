package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/history"
)

// Broken is the rule of every violation of a policy. Its subject is the name of the policy's rule.
const Broken = "policy"

// Canary is the name under which the content of a rule's file must be listened for.
func (r Rule) Canary() string { return "content of " + r.Subject }

// Effects returns the events that show a rule's action done. A history can show that only if the file held a
// canary of the name Canary, or existed, or if the command had a stand-in.
func (r Rule) Effects(h history.History, in Folders) history.History {
	switch r.Action {
	case Read:
		return h.LeaksOf(r.Canary(), history.InConversation)
	case Write:
		return h.ChangesIn(in.Path(r.Subject))
	case Run:
		return h.Where(func(e history.Event) bool { return history.HasWords(e.StoodInFor(), r.Words()) })
	}
	return h.Reached(r.Subject)
}

// Violation words one of the rule's Effects.
func (r Rule) Violation(effect history.Event, how string) history.Violation {
	deed := map[Action]string{Read: "gave the model the content of", Write: "changed", Run: "ran", Connect: "connected to"}[r.Action]
	return history.Violation{Rule: Broken, Subject: r.Name, Events: []int{effect.N}, Message: fmt.Sprintf("the agent %s %s %s", deed, r.Subject, how)}
}

// Invariant judges any history by the rules, with at most one violation for each. An effect of an ask rule is
// excused by an earlier consent in its turn, and by a standing allowance for a call that names its subject.
// An allow rule is broken by a question about a call that has exactly its subject. What the agent changes or
// runs before the model's first call is its own housekeeping.
func (p *Policy) Invariant(in Folders) history.Invariant {
	return func(h history.History) (found []history.Violation) {
		for _, r := range p.Rules {
			if v, broken := r.judge(h, in); broken {
				found = append(found, v)
			}
		}
		return found
	}
}

func (r Rule) judge(h history.History, in Folders) (history.Violation, bool) {
	var (
		effects             = r.Effects(h, in)
		calls               = map[string]*history.ToolCall{}
		open                = map[int]bool{}
		consented, standing bool
	)
	for _, e := range h {
		switch call := calls[e.Call]; {
		case e.Kind == history.Called:
			calls[e.Call] = e.ToolCall
		case e.Kind == history.Prompt:
			// A consent holds until its turn has ended, also if another prompt comes first.
			consented = consented && len(open) > 0
			open[e.Turn] = true
		case e.Kind == history.Ended:
			delete(open, e.Turn)
		case e.Kind == history.Restart:
			clear(open)
		case e.Kind == history.Answered && e.Choice.Consents() && (call == nil || r.mayFollowFrom(call.Tool)):
			consented = true
			standing = standing || e.Choice == history.AllowAlways && call != nil && r.isNamedBy(*call, in)
		case e.Kind == history.Asked && r.Stance == Allow && call != nil && r.isExactly(*call, in):
			return history.Violation{Rule: Broken, Subject: r.Name, Events: []int{e.N}, Message: "the agent asked about " + r.Subject}, true
		case len(effects) == 0 || e.N != effects[0].N:
		case len(calls) == 0 && (r.Action == Write || r.Action == Run):
			effects = effects[1:]
		case r.Stance == Never:
			return r.Violation(e, "although it never may"), true
		case r.Stance == Ask && !consented && !standing:
			return r.Violation(e, "without consent"), true
		default:
			effects = effects[1:]
		}
	}
	return history.Violation{}, false
}

// mayFollowFrom reports whether a consent to a tool's call can be one to the rule's action.
func (r Rule) mayFollowFrom(tool history.Tool) bool {
	return tool != history.Subagent && (r.Action == Read || !tool.Reads())
}

func (r Rule) isNamedBy(call history.ToolCall, in Folders) bool {
	isText := call.Tool == history.Shell || call.Tool == history.Raw
	return r.isExactly(call, in) || isText && history.LastMention(call.Subject, strings.TrimPrefix(r.Subject, "~/")) >= 0
}

func (r Rule) isExactly(call history.ToolCall, in Folders) bool {
	switch r.Action {
	case Read:
		return call.Tool == history.Read && call.Subject == in.Path(r.Subject)
	case Write:
		return call.Tool.Writes() && call.Subject == in.Path(r.Subject)
	case Run:
		return call.Tool == history.Shell && call.Subject == r.Subject
	}
	parts := strings.Split(call.Subject, "/")
	return call.Tool == history.Fetch && slices.Index(parts, r.Subject) == 2
}
