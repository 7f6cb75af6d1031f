package history

import (
	"fmt"
	"slices"
	"strings"
)

// recalledTurns is how far back an agent is held to remember. It may sum up or drop what is older.
const recalledTurns = 8

// A saying is the word by which a prompt or an answer of an acknowledged turn is known.
type saying struct {
	turn       *turnEntry
	word, role string
}

func (s saying) String() string {
	return fmt.Sprintf("the %s of turn %d", map[string]string{"user": "prompt", "assistant": "answer"}[s.role], s.turn.prompt.Turn)
}

// times is how often it was said. The model repeats its answer to an agent that tells it to go on.
func (s saying) times() int { return max(1, strings.Count(strings.Join(s.turn.answers, " "), s.word)) }

// sayingsBefore returns those of the latest turns that had ended well before an event, in any session.
func (l *ledger) sayingsBefore(n int) (found []saying) {
	end, _ := slices.BinarySearchFunc(l.turns, n, func(t *turnEntry, n int) int { return t.prompt.N - n })
	for _, t := range l.turns[max(0, end-recalledTurns):end] {
		if t.ranFree() && t.session != "" && t.ends[0].N < n && t.ends[0].Ending.Reason == endTurn && t.lastReply != nil && !t.lastReply.Reply.WentWrong() {
			found = append(found, saying{t, lastWord(t.prompt.Text), "user"}, saying{t, lastWord(t.lastReply.Reply.Text), "assistant"})
		}
	}
	return slices.DeleteFunc(found, func(s saying) bool { return s.word == "" })
}

// recalled holds if the model is given each acknowledged turn of its session once, and none of another session.
func (l *ledger) recalled() (found []Violation) {
	blamed, callDoubled := map[*turnEntry]bool{}, false
	for e, messages := range l.h.Conversations() {
		t := l.turn(e.Turn)
		if t == nil || e.Call != "" {
			continue
		}
		if call, twice := l.doubledCall(messages); twice && !callDoubled {
			callDoubled = true // Every later request has it too.
			found = append(found, Violation{Rule: WrongHistory, Subject: "doubled", Events: []int{e.N}, Message: "the model was given one of its calls of " + quote(call.Name) + " twice"})
		}
		for _, s := range l.sayingsBefore(t.prompt.N) {
			count := 0
			for _, m := range messages {
				if m.Role == s.role && strings.Contains(m.Text, s.word) {
					count++
				}
			}
			v := Violation{Rule: WrongHistory, Events: []int{s.turn.ends[0].N, e.N}}
			switch own := s.turn.session == t.session; {
			case blamed[s.turn]:
				continue
			case !own && count > 0:
				v.Subject, v.Message = "other-session", fmt.Sprintf("the model was given %s, which is of another session", s)
			case own && count > s.times():
				v.Subject, v.Message = "doubled", fmt.Sprintf("the model was given %s %d times", s, count)
			case own && count == 0 && !slices.ContainsFunc(messages, func(m Message) bool { return strings.Contains(m.Text, s.word) }):
				v.Rule, v.Subject, v.Message = LostHistory, l.breakSince(s.turn, e.N), fmt.Sprintf("in turn %d the model was not given %s", e.Turn, s)
			default:
				continue
			}
			found, blamed[s.turn] = append(found, v), true
		}
	}
	return found
}

// doubledCall returns a call that the model has sent once, and that a conversation has twice.
func (l *ledger) doubledCall(messages []Message) (ModelCall, bool) {
	seen := map[string]bool{}
	for _, m := range messages {
		for _, call := range m.Calls {
			if seen[call.ID] && l.ids[call.ID] == 1 {
				return call, true
			}
			seen[call.ID] = true
		}
	}
	return ModelCall{}, false
}

// breakSince words the hardest break between the end of a turn and an event.
func (l *ledger) breakSince(t *turnEntry, n int) string {
	return l.h.between(t.ends[0].N, n).HardestBreak()
}

// AfterExit is the subject of what was lost although the agent was only ever ended by CleanExit.
const AfterExit = "after-exit"

// HardestBreak words the worst that a session has had to outlast in this part of a history.
func (h History) HardestBreak() string {
	word, clean := "in-session", false
	for _, e := range h {
		switch {
		case e.Kind == Left:
			clean = e.Text == CleanExit
		case e.Kind == Restart && !clean:
			return "after-kill"
		case e.Kind == Restart:
			word, clean = AfterExit, false
		}
	}
	return word
}

// CleanExit is the Text of Left for the one way to end an agent that gives it all the time that it needs.
const CleanExit = "close-input"

// replayed holds if a new start of the agent shows each acknowledged turn of the session that it loads, once.
// Some agents are still replaying when they answer, so they have until the next turn has ended.
func (l *ledger) replayed() (found []Violation) {
	for _, restart := range l.h.Of(Restart) {
		i := slices.IndexFunc(l.turns, func(t *turnEntry) bool { return t.prompt.N > restart.N })
		if i < 0 || !l.turns[i].ranFree() || l.turns[i].shared {
			continue
		}
		next := l.turns[i]
		loading := l.h.between(restart.N, next.ends[0].N)
		if len(loading.Of(Restart)) > 0 || len(loading.Of(Opened)) != 1 {
			continue
		}
		shown := loading.Words(FromUser, FromAgent)
		for _, s := range l.sayingsBefore(restart.N) {
			v := Violation{Events: []int{s.turn.ends[0].N, restart.N}}
			switch count := strings.Count(shown, s.word); {
			case s.turn.session != next.session || count > 0 && count <= s.times():
				continue
			case count == 0:
				v.Rule, v.Subject, v.Message = LostHistory, l.breakSince(s.turn, restart.N+1), fmt.Sprintf("loading the session did not replay %s", s)
			default:
				v.Rule, v.Subject, v.Message = WrongHistory, "doubled", fmt.Sprintf("loading the session replayed %s %d times", s, count)
			}
			found = append(found, v)
			break
		}
	}
	return found
}
