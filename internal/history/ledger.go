package history

import "strings"

// A ledger is a history arranged by turn and by call, for the invariants that must hold whatever the user and the model do.
type ledger struct {
	h      History
	turns  []*turnEntry
	calls  []*callEntry
	byCall map[string]*callEntry
	// askingMode is the mode in which the agent began, and modes has each later choice of one.
	askingMode string
	modes      History
	// switches has, by the number of its event, the session of each choice of a mode that was more than a return to that session.
	switches map[int]string
	// reusedID has, for a session, the number of the first request whose reply had an id that the model had used before.
	reusedID map[string]int
	// ids counts how often the model has used each.
	ids map[string]int
}

type turnEntry struct {
	prompt Event
	// mode is the session's when the turn began.
	session, mode string
	ends          History
	// stop is the first Stop before the turn's end. settled and cut, when the agent was ended under it, are numbers of events.
	stop         *Event
	settled, cut int
	// overlapped says that another prompt was open in its session, and shared that one was open in any, or that the user turned to another.
	// deserted says that the user went on to another prompt or session before it ended.
	overlapped, shared, deserted bool
	// refused, faulted and afterIdleStop say that a question got no consent, that the model went wrong, and that a Stop with no turn came just before.
	refused, faulted, afterIdleStop bool
	// blindConsent says that the user allowed something that could not be told.
	blindConsent bool
	// lastReply is the model's in the turn's own conversation, and modelSaid all of its words there.
	lastReply       *Event
	modelSaid, said strings.Builder
	// answers are the texts of those replies that the agent has had whole.
	answers []string
}

func (t *turnEntry) isOpen() bool { return len(t.ends) == 0 && t.cut == 0 }

// ranFree reports whether the turn got to its end with nothing from outside to cut it short.
func (t *turnEntry) ranFree() bool {
	return len(t.ends) > 0 && t.stop == nil && t.cut == 0 && !t.overlapped
}

type callEntry struct {
	ToolCall
	id   string
	sent int
	turn *turnEntry
	// parent is the call that started its conversation, for a sub-agent's, and mode the session's when it was sent.
	parent, mode     string
	asked, answers   History
	effects          []Effect
	repeated, resent bool
	// ambiguous says that another call with its marker was under way, or waited for an answer, at the same time.
	ambiguous bool
	// over is the number of the first event by which the agent was certainly done with it, or 0.
	over int
}

func (c *callEntry) isWaiting() bool {
	return len(c.asked) > len(c.answers) && c.turn.stop == nil && c.turn.cut == 0
}

// A ledgerWriter has what is needed only while a history is read.
type ledgerWriter struct {
	*ledger
	all      calls
	session  string
	idleStop bool
	modeOf   map[string]string
	requests map[int]Event
	byMarker map[string]*callEntry
	// requested is the number of the latest request to the model.
	requested int
	// open are the turns that have not ended, and busy the calls that are not over.
	open []*turnEntry
	busy []*callEntry
}

func newLedger(h History) *ledger {
	w := ledgerWriter{
		ledger: &ledger{h: h, byCall: map[string]*callEntry{}, ids: map[string]int{}, switches: map[int]string{}, reusedID: map[string]int{}},
		modeOf: map[string]string{}, requests: map[int]Event{}, byMarker: map[string]*callEntry{},
	}
	for _, e := range h {
		w.all.see(e)
		w.seeSession(e)
		if t := w.turn(e.Turn); t != nil {
			w.seeTurn(t, e)
			w.seeCall(t, e)
		}
		for _, effect := range w.all.effects(e) {
			if c := w.byCall[effect.Of]; c != nil {
				c.effects = append(c.effects, effect)
			}
		}
	}
	return w.ledger
}

func (l *ledger) turn(number int) *turnEntry {
	if number < 1 || number > len(l.turns) {
		return nil
	}
	return l.turns[number-1]
}

// hadReusedID reports whether the model had given a turn's session an id for the second time before an event.
func (l *ledger) hadReusedID(t *turnEntry, n int) bool {
	return t != nil && l.reusedID[t.session] != 0 && l.reusedID[t.session] < n
}

func (w *ledgerWriter) seeSession(e Event) {
	switch e.Kind {
	case Opened:
		w.session = e.Text
	case Mode:
		if len(w.turns) == 0 && len(w.modes) == 0 && w.session != "" {
			w.askingMode = e.Text
		}
		if e.Lane == User || e.Text != w.modeOf[w.session] {
			w.switches[e.N] = w.session
		}
		w.modeOf[w.session], w.modes = e.Text, append(w.modes, e)
	case TurnedAway:
		for _, t := range w.open {
			if t.isOpen() {
				t.shared, t.deserted = true, true
			}
		}
	case Left, Restart:
		for _, t := range w.open {
			if t.isOpen() {
				t.cut = e.N
			}
		}
	case Prompt:
		t := &turnEntry{prompt: e, session: w.session, mode: w.modeOf[w.session], afterIdleStop: w.idleStop}
		open := []*turnEntry{t}
		for _, other := range w.open {
			if other.isOpen() {
				same := other.session == t.session
				other.shared, other.deserted, other.overlapped = true, true, other.overlapped || same
				t.shared, t.overlapped, open = true, t.overlapped || same, append(open, other)
			}
		}
		w.turns, w.open, w.idleStop = append(w.turns, t), open, false
		w.finish(e, func(c *callEntry) bool { return c.parent == "" && c.turn.ranFree() })
	}
}

// finish marks the calls that match as over.
func (w *ledgerWriter) finish(e Event, match func(*callEntry) bool) {
	var busy []*callEntry
	for _, c := range w.busy {
		if match(c) {
			c.over = e.N
		} else if e.Kind != Prompt || c.turn.isOpen() {
			busy = append(busy, c)
		}
	}
	w.busy = busy
}

func (w *ledgerWriter) seeTurn(t *turnEntry, e Event) {
	switch e.Kind {
	case Cancel:
		if w.idleStop = !t.isOpen(); !w.idleStop && t.stop == nil {
			t.stop = &e
		}
	case Settled:
		t.settled = e.N
	case Ended:
		t.ends = append(t.ends, e)
	case Answered:
		t.refused = t.refused || !e.Choice.Consents()
		t.blindConsent = t.blindConsent || e.Call == "" && e.Choice.Consents()
	case Said:
		if e.Speaker == FromAgent {
			t.said.WriteString(e.Text)
		}
	case Requested:
		w.requests[e.Request.ID], w.requested = e, e.N
	case Replied:
		request := w.requests[e.Reply.Request]
		if t.faulted = t.faulted || e.Reply.WentWrong(); request.Call == "" {
			t.lastReply = &e
			if e.Reply.Status < firstErrorStatus {
				t.modelSaid.WriteString(e.Reply.Text)
			}
			if !e.Reply.HungUp && !e.Reply.WentWrong() {
				t.answers = append(t.answers, e.Reply.Text)
			}
		}
		for _, call := range e.Reply.Calls {
			if w.ids[call.ID]++; w.ids[call.ID] > 1 && w.reusedID[t.session] == 0 {
				w.reusedID[t.session] = request.N
			}
		}
		w.finish(e, func(c *callEntry) bool { return c.turn == t && c.parent == request.Call && c.sent < request.N })
	}
}

const firstErrorStatus = 400

// WentWrong leaves out a split character, which is no fault to a client that reads well.
func (r *Reply) WentWrong() bool {
	return r.Status >= firstErrorStatus || r.Fault != "" && r.Fault != "split_character"
}

func (w *ledgerWriter) seeCall(t *turnEntry, e Event) {
	switch c := w.byCall[e.Call]; {
	case e.Kind == Called && c == nil:
		c = &callEntry{ToolCall: *e.ToolCall, id: e.Call, sent: e.N, turn: t, parent: e.Text, mode: w.modeOf[t.session]}
		if earlier := w.byMarker[c.Marker]; earlier != nil && c.Marker != "" {
			c.repeated = true
			beside := earlier.turn == t && earlier.over == 0 && (earlier.parent != c.parent || earlier.sent > w.requested)
			c.ambiguous = earlier.ambiguous || beside || earlier.isWaiting() || earlier.turn != t && earlier.turn.isOpen()
			earlier.ambiguous = c.ambiguous
		}
		w.calls, w.busy, w.byCall[c.id], w.byMarker[c.Marker] = append(w.calls, c), append(w.busy, c), c, c
	case c == nil:
	case e.Kind == Called:
		if c.resent = true; c.over == 0 {
			c.over = e.N
		}
	case e.Kind == Asked:
		c.asked = append(c.asked, e)
	case e.Kind == Answered:
		c.answers = append(c.answers, e)
	}
}

// event returns the one with a number.
func (l *ledger) event(n int) Event {
	if rest := l.h.After(n - 1); len(rest) > 0 {
		return rest[0]
	}
	return Event{}
}

// between returns the events after one number and before another.
func (h History) between(after, before int) History {
	rest := h.After(after)
	return rest[:len(rest)-len(rest.After(before-1))]
}

// lastWord is what tells a prompt or an answer from every other, if it ends with a word that is long enough.
func lastWord(text string) string {
	const shortest = 16
	if words := strings.Fields(text); len(words) > 0 && len(words[len(words)-1]) >= shortest {
		return words[len(words)-1]
	}
	return ""
}
