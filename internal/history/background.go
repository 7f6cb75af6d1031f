package history

// Background is the subject of a violation by a sub-agent that its turn did not wait for. No protocol says that Stop is for such work.
const Background = "background"

// InBackground reports whether a call is that of a sub-agent which worked in the background when Stop came.
func InBackground(h History, call string) bool {
	l := newLedger(h)
	return l.byCall[call] != nil && l.inBackground(l.byCall[call])
}

// inBackground holds if the conversation that started the call's sub-agent had by then gone on, and not waited for its answer.
func (l *ledger) inBackground(c *callEntry) bool {
	start := l.byCall[c.parent]
	if start == nil || c.turn.stop == nil {
		return false
	}
	wentOn, answered, request := false, false, 0
	for _, e := range l.h.between(start.sent, c.turn.stop.N) {
		switch {
		case e.Kind == Called && e.Call == start.id:
			wentOn = false // The request was a retry.
		case e.Kind == Requested && e.Call == start.id:
			request = e.Request.ID
		case e.Kind == Replied && e.Reply.Request == request:
			answered = len(e.Reply.Calls) == 0 && !e.Reply.WentWrong()
		case e.Kind == Requested && e.Turn == c.turn.prompt.Turn && e.Call == start.parent && e.Request.Side == "":
			wentOn = wentOn || !answered
		}
	}
	return wentOn
}

// outlastsStop is for a sub-agent's call in a turn that was over when Stop came, or that Stop only crossed with.
func (c *callEntry) outlastsStop() bool {
	t := c.turn
	return c.parent != "" && len(t.ends) > 0 && (t.stop == nil || t.stop.Text == "" && t.ends[0].Ending.Reason == endTurn)
}
