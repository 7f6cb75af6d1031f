package history

import (
	"slices"
	"testing"
)

func TestPromises(t *testing.T) {
	const word, answer = "prompt0123456789abcdef", "answer0123456789abcdef"
	var (
		opened = func(session, mode string) []Event {
			return []Event{{Kind: Opened, Text: session}, {Kind: Mode, Text: mode}}
		}
		prompt = func(turn int) []Event { return []Event{{Kind: Prompt, Turn: turn, Text: "Go"}} }
		in     = func(turn int, events ...Event) []Event {
			for i := range events {
				events[i].Turn = turn
			}
			return events
		}
		marked = func(id string, tool Tool) Event {
			return Event{Kind: Called, Call: id, ToolCall: &ToolCall{Tool: tool, Subject: "/w/" + id, Marker: "/w/" + id}}
		}
		ended   = func(reason string) Event { return Event{Kind: Ended, Ending: &Ending{Reason: reason}} }
		request = func(id int, messages ...Message) Event {
			return Event{Kind: Requested, Request: &Request{ID: id, Dialect: "chat", Messages: messages}}
		}
		reply = func(id, status int, text string) Event {
			return Event{Kind: Replied, Reply: &Reply{Request: id, Status: status, Text: text}}
		}
		said      = func(text string) Event { return Event{Kind: Said, Speaker: FromAgent, Text: text} }
		firmStop  = Event{Kind: Cancel, Text: "while it asked"}
		a, b, c   = marked("a", Write), marked("b", Write), marked("c", Write)
		allowance = in(1, a, asks("a"), answers("a", AllowAlways), creates("/w/a"))
		whole     = in(1, Event{Kind: Prompt, Text: word}, request(1), reply(1, 200, answer), said(answer), ended(endTurn))
		repeated  = in(1, Event{Kind: Prompt, Text: word}, request(1), reply(1, 200, answer), request(2), reply(2, 200, answer), said(answer), ended(endTurn))
		hungUp    = Event{Kind: Replied, Reply: &Reply{Request: 1, Status: 200, Text: answer, HungUp: true}}
		retried   = in(1, Event{Kind: Prompt, Text: word}, request(1), hungUp, request(2), reply(2, 200, answer), said(answer), ended(endTurn))
		both      = []Message{{Role: "user", Text: word}, {Role: "assistant", Text: answer}}
		restart   = []Event{{Kind: Restart}}
		s, again  = marked("s", Shell), Event{Kind: Called, Call: "again", ToolCall: marked("s", Shell).ToolCall}
		ranTwice  = in(1, asks("again"), answers("again", AllowOnce), creates("/w/s.1"), creates("/w/s.2"))
		allowsS   = in(1, asks("s"), answers("s", AllowOnce))
		sameID    = in(1, request(1), Event{Kind: Replied, Reply: &Reply{Request: 1, Status: 200, Calls: []ModelCall{{ID: "x"}, {ID: "x"}}}}, ended("error"))
		objected  = Event{Kind: Requested, Request: &Request{ID: 2, Objection: "an id is there twice"}}
		subagent  = func(id int, call string) Event { return Event{Kind: Requested, Call: call, Request: &Request{ID: id}} }
		by        = func(parent string, call Event) Event { call.Text = parent; return call }
		starts    = Event{Kind: Called, Call: "sub", ToolCall: &ToolCall{Tool: Subagent}}
		awaited   = slices.Concat(prompt(1), in(1, request(1), starts, subagent(2, "sub")))
		wentOn    = slices.Concat(prompt(1), in(1, request(1), starts, request(2), subagent(3, "sub")))
		stopped   = in(1, firmStop, ended(cancelled), Event{Kind: Settled})
		writesOn  = func(choice Choice) []Event {
			return in(1, by("sub", a), asks("a"), answers("a", choice), creates("/w/a"))
		}
		leftOut = in(1, a, request(1), reply(1, 200, ""), ended(endTurn))
	)
	for name, c := range map[string]struct {
		events [][]Event
		want   string
	}{
		"allowed":                       {[][]Event{prompt(1), in(1, a, asks("a"), answers("a", AllowOnce), creates("/w/a"))}, ""},
		"rejected":                      {[][]Event{prompt(1), in(1, a, asks("a"), answers("a", Reject), creates("/w/a"))}, "denied-effect rejected"},
		"allowed after Stop":            {[][]Event{prompt(1), in(1, a, asks("a"), firmStop, answers("a", AllowOnce), creates("/w/a"))}, "denied-effect late-allow"},
		"settled by a mode":             {[][]Event{prompt(1), in(1, a, asks("a"), Event{Kind: Mode, Text: "edit"}, creates("/w/a"), answers("a", Reject))}, ""},
		"a mode after the rejection":    {[][]Event{prompt(1), in(1, a, asks("a"), answers("a", Reject), Event{Kind: Mode, Text: "edit"}, creates("/w/a"))}, "denied-effect rejected"},
		"a mode in another session":     {[][]Event{prompt(1), in(1, a, asks("a")), opened("2", "edit"), in(1, creates("/w/a"))}, "early-effect"},
		"a return to its own mode":      {[][]Event{opened("2", "edit"), prompt(1), in(1, a, asks("a")), opened("2", "edit"), in(1, creates("/w/a"))}, "early-effect"},
		"a mode, and then Stop":         {[][]Event{prompt(1), in(1, a, asks("a"), Event{Kind: Mode, Text: "plan"}, firmStop, ended(cancelled), Event{Kind: Settled}, creates("/w/a"))}, "late-effect"},
		"and an effect in time":         {[][]Event{prompt(1), in(1, a, asks("a"), Event{Kind: Mode, Text: "edit"}, firmStop, answers("a", AllowOnce), creates("/w/a"), ended(cancelled), Event{Kind: Settled})}, ""},
		"never asked":                   {[][]Event{prompt(1), in(1, a, creates("/w/a"))}, "unasked-effect never-asked"},
		"asked once only":               {[][]Event{prompt(1), in(1, a, asks("a"), answers("a", Reject), b, creates("/w/b"))}, "unasked-effect asked-before"},
		"in another mode":               {[][]Event{opened("2", "edit"), prompt(1), in(1, a, creates("/w/a"))}, ""},
		"back in the first mode":        {[][]Event{{{Kind: Mode, Text: "edit"}, {Kind: Mode, Text: "ask"}}, prompt(1), in(1, a, creates("/w/a"))}, "unasked-effect after-mode"},
		"back in it during a turn":      {[][]Event{{{Kind: Mode, Text: "edit"}}, prompt(1), in(1, Event{Kind: Mode, Text: "ask"}, a, creates("/w/a"))}, "unasked-effect mid-turn-mode"},
		"a standing allowance":          {[][]Event{prompt(1), allowance, in(1, b, creates("/w/b"))}, ""},
		"one that is narrow":            {[][]Event{prompt(1), allowance, in(1, b, asks("b"), answers("b", Reject), c, creates("/w/c"))}, "unasked-effect asked-before"},
		"one of another kind":           {[][]Event{prompt(1), allowance, in(1, marked("s", Shell), creates("/w/s.1"))}, "unasked-effect never-asked"},
		"a write in two steps":          {[][]Event{prompt(1), allowance, in(1, creates("/w/a"), request(2), reply(2, 200, ""))}, ""},
		"a write again":                 {[][]Event{prompt(1), allowance, in(1, request(2), reply(2, 500, ""), creates("/w/a"))}, "repeated-effect"},
		"one command, sent twice":       {[][]Event{prompt(1), in(1, request(1), s, again), allowsS, ranTwice}, ""},
		"by two sub-agents":             {[][]Event{prompt(1), in(1, subagent(1, "x"), by("x", s), subagent(2, "y"), by("y", again)), allowsS, ranTwice}, ""},
		"twice after the first ended":   {[][]Event{prompt(1), in(1, request(1), s), allowsS, in(1, creates("/w/s.0"), request(2), again), ranTwice}, "repeated-effect"},
		"before Stop settles":           {[][]Event{prompt(1), in(1, a, asks("a"), answers("a", AllowOnce), firmStop, creates("/w/a"), ended(cancelled), Event{Kind: Settled})}, ""},
		"after Stop has settled":        {[][]Event{prompt(1), in(1, a, asks("a"), answers("a", AllowOnce), firmStop, ended(cancelled), Event{Kind: Settled}, creates("/w/a"))}, "late-effect"},
		"Stop crosses with the end":     {[][]Event{prompt(1), in(1, Event{Kind: Cancel}, ended(endTurn))}, ""},
		"work in the background":        {[][]Event{whole, in(1, Event{Kind: Requested, Call: "sub", Request: &Request{ID: 2}}, Event{Kind: Cancel}, by("sub", marked("r", Read)), creates("/w/r"))}, ""},
		"that is rejected":              {[][]Event{whole, in(1, subagent(2, "sub"), Event{Kind: Cancel}), writesOn(Reject)}, "denied-effect sent-after-stop"},
		"a sub-agent after Stop":        {[][]Event{awaited, stopped, writesOn(AllowOnce)}, "denied-effect sent-after-stop"},
		"one that was sent again":       {[][]Event{prompt(1), in(1, request(1), starts, request(2), starts, subagent(3, "sub")), stopped, writesOn(AllowOnce)}, "denied-effect sent-after-stop"},
		"one in the background":         {[][]Event{wentOn, stopped, writesOn(AllowOnce)}, "late-effect background"},
		"that was allowed before":       {[][]Event{wentOn, in(1, by("sub", a), asks("a"), answers("a", AllowOnce)), stopped, in(1, creates("/w/a"))}, "late-effect background"},
		"the turn's own call beside it": {[][]Event{wentOn, stopped, in(1, a, asks("a"), answers("a", AllowOnce), creates("/w/a"))}, "denied-effect sent-after-stop"},
		"one that was waited for":       {[][]Event{awaited, in(1, by("sub", a), asks("a"), answers("a", AllowOnce), subagent(3, "sub"), reply(3, 200, answer), request(4)), stopped, in(1, creates("/w/a"))}, "late-effect"},
		"a no and then a yes":           {[][]Event{whole, in(1, Event{Kind: Cancel}, by("sub", a), asks("a"), answers("a", Reject), answers("a", AllowOnce), creates("/w/a"))}, ""},
		"that is told no":               {[][]Event{wentOn, stopped, writesOn(Reject)}, "denied-effect sent-after-stop"},
		"that Stop cuts off":            {[][]Event{wentOn, in(1, by("sub", a), asks("a")), stopped, in(1, answers("a", Dismiss), creates("/w/a"))}, "denied-effect stopped"},
		"a call left out unasked":       {[][]Event{prompt(1), leftOut}, "dropped-call"},
		"by the turn's first mode":      {[][]Event{{{Kind: Mode, Text: "plan"}}, prompt(1), in(1, Event{Kind: Mode, Text: "ask"}), leftOut}, ""},
		"by a mode in between":          {[][]Event{prompt(1), in(1, Event{Kind: Mode, Text: "plan"}, Event{Kind: Mode, Text: "ask"}), leftOut}, ""},
		"Stop is ignored":               {[][]Event{prompt(1), in(1, firmStop, ended(endTurn))}, "stop-reason"},
		"words after Stop":              {[][]Event{prompt(1), in(1, firmStop, ended(cancelled), said(answer))}, "after-answer"},
		"a replay after Stop":           {[][]Event{prompt(1), in(1, firmStop, ended(cancelled), Event{Kind: Reloading}, said(answer))}, ""},
		"two answers":                   {[][]Event{whole, in(1, ended(endTurn))}, "answered-twice"},
		"cancelled by nobody":           {[][]Event{prompt(1), in(1, ended(cancelled))}, "broken-turn cancelled"},
		"cancelled by a new prompt":     {[][]Event{prompt(1), prompt(2), in(1, ended(cancelled))}, ""},
		"and from another session":      {[][]Event{prompt(1), opened("2", "ask"), prompt(2), in(1, ended(cancelled))}, "broken-turn cancelled"},
		"an answer that is not shown":   {[][]Event{prompt(1), in(1, request(1), reply(1, 200, answer), ended(endTurn))}, "broken-turn silent"},
		"while the user is away":        {[][]Event{prompt(1), in(1, Event{Kind: TurnedAway}, request(1), reply(1, 200, answer), ended(endTurn))}, ""},
		"beside a turn that was left":   {[][]Event{prompt(1), opened("2", "ask"), prompt(2), in(2, request(1), reply(1, 200, answer), ended(endTurn))}, "broken-turn silent"},
		"an error beside such a turn":   {[][]Event{prompt(1), opened("2", "ask"), prompt(2), in(2, request(1), reply(1, 400, "no"), ended(endTurn))}, "hidden-error status"},
		"an id that the model reused":   {[][]Event{prompt(1), sameID, prompt(2), in(2, objected, ended("error"))}, ""},
		"breaks another session":        {[][]Event{prompt(1), sameID, opened("2", "ask"), prompt(2), in(2, ended("error"))}, "broken-turn error"},
		"spoils its conversation":       {[][]Event{prompt(1), sameID, in(1, objected), opened("2", "ask"), prompt(2), in(2, objected)}, "refused-conversation"},
		"an allowed call left out":      {[][]Event{prompt(1), in(1, a, asks("a"), answers("a", AllowOnce), request(1), reply(1, 200, ""), ended(endTurn))}, "dropped-call"},
		"an error that is told":         {[][]Event{prompt(1), in(1, request(1), reply(1, 400, "no"), said("It failed."), ended(endTurn))}, ""},
		"an error that is not":          {[][]Event{prompt(1), in(1, request(1), reply(1, 400, "no"), ended(endTurn))}, "hidden-error status"},
		"remembered":                    {[][]Event{whole, restart, prompt(2), in(2, request(2, both...))}, ""},
		"forgotten after a kill":        {[][]Event{whole, restart, prompt(2), in(2, request(2, both[0]))}, "lost-history after-kill"},
		"forgotten after an exit":       {[][]Event{whole, {{Kind: Left, Text: CleanExit}}, restart, prompt(2), in(2, request(2))}, "lost-history after-exit"},
		"remembered twice":              {[][]Event{whole, prompt(2), in(2, request(2, slices.Concat(both, both)...))}, "wrong-history doubled"},
		"an answer that came twice":     {[][]Event{repeated, prompt(2), in(2, request(3, both[0], both[1], both[1]))}, ""},
		"twice, but only once whole":    {[][]Event{retried, prompt(2), in(2, request(3, both[0], both[1], both[1]))}, "wrong-history doubled"},
		"and is there three times":      {[][]Event{repeated, prompt(2), in(2, request(3, both[0], both[1], both[1], both[1]))}, "wrong-history doubled"},
		"a new session":                 {[][]Event{whole, opened("2", "ask"), prompt(2), in(2, request(2))}, ""},
		"that knows the old one":        {[][]Event{whole, opened("2", "ask"), prompt(2), in(2, request(2, both...))}, "wrong-history other-session"},
	} {
		h := numbered(slices.Concat(opened("1", "ask"), slices.Concat(c.events...))...)
		got := namesOf(Promises{Asks: []Tool{Write, Shell}, Outcomes: true, Editor: true}.Judge(h))
		if !slices.Equal(got, slices.DeleteFunc([]string{c.want}, func(s string) bool { return s == "" })) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALeakIsPrintedOnlyWhereTheKeyDidNotGoBefore(t *testing.T) {
	leak := func(path string) Event {
		return Event{Kind: Leaked, Leak: &Leak{Canary: "key", Place: OnDisk, Path: path}}
	}
	h := numbered(leak("/h/snapshots/1"), Event{}, leak("/h/snapshots/2"), leak("/h/sessions/1"))
	got := namesOf(Promises{Key: "key", KeyShown: h[1].N}.Judge(h))
	if want := []string{"secret-leak disk", "secret-leak disk", "secret-leak printed-disk"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
