package agent

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/explore"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
)

// An idleTime is for how long, before scaling, the agent has neither computed nor said a thing.
type idleTime = time.Duration

const (
	// hastyQuiet takes the place of QuietWindow in a hasty run.
	hastyQuiet = 20 * time.Millisecond
	// stalePatience is how long a turn may be idle before the user closes the questions of turns that are over.
	stalePatience = 800 * time.Millisecond
	longestPoll   = 40 * time.Millisecond
)

// quiet is the idle time after which the agent is taken to wait for the user.
func (p *player) quiet() idleTime {
	if p.haste > 0 {
		return hastyQuiet
	}
	return 2 * QuietWindow
}

// rest lets the agent do what the last step has set off.
func (p *player) rest(ctx context.Context) {
	p.poll(ctx, nil, nil, func(idle idleTime) bool { return idle >= p.quiet()/2 })
}

func (s *scene) idleUntil(ctx context.Context, done func(idleTime) bool) bool {
	return s.poll(ctx, s.asked, s.turn.open.Done(), done)
}

// poll reports whether done came to hold. It gives up only on an agent that is never idle.
func (p *player) poll(ctx context.Context, asked, ended <-chan struct{}, done func(idleTime) bool) bool {
	limit, seen := p.NewSpinLimit(AnswerDeadline), len(p.Log.Events())
	// late is the idle time since the limit was due. It ends the wait for an agent that talks for ever and computes little.
	for idle, late, pause := idleTime(0), idleTime(0), pollPause; !done(idle); {
		timedOut := false
		select {
		case <-asked:
		case <-ended:
			ended = nil
		case <-time.After(p.Scale(pause)):
			timedOut = true
		case <-ctx.Done():
			Inconclusive("the scenario was cut short")
		}
		if limit.Due() && !observe.Busy() {
			late += pause
		}
		if p.room > 0 && p.Log.Elapsed() > p.room+explore.Grace {
			Inconclusive("%s", explore.Overdue)
		}
		events := p.Log.Events()
		switch {
		case limit.Reached() || late > AnswerDeadline:
			return done(idle)
		case slices.ContainsFunc(events[seen:], isProgress):
			idle, pause = 0, pollPause
		case !timedOut:
		case observe.Busy():
			pause = min(2*pause, longestPoll)
		default:
			idle += pause
			pause = min(max(pollPause, idle/4), longestPoll)
		}
		seen = len(events)
	}
	return true
}

// isProgress leaves out what an agent may do for ever while it waits, such as writing a log.
func isProgress(e history.Event) bool {
	return e.Lane == history.User || e.Lane == history.Model || e.Lane == history.Target && e.Kind != history.Screen
}

// reach waits for the first of some events, or for the end of the turn, and lets go of whatever else holds the turn up.
// If the turn hangs it kills the agent, and returns nothing.
func (s *scene) reach(ctx context.Context, wanted ...scenario.Event) (reached scenario.Event) {
	c := &s.course
	c.at = ""
	wasIdle := s.idleUntil(ctx, func(idle idleTime) bool {
		ended, running := s.turn.HasEnded(), s.Process.Running()
		s.noteStopsOfOthers()
		if reached = s.advance(wanted); reached != "" {
			return true
		}
		if ended {
			// A sub-agent may work on in the background.
			s.noteEnd()
			if s.cancelled || idle >= s.quiet() || !s.turn.hasSubagentAtWork() {
				reached = scenario.Answered
			}
			return reached != ""
		}
		var retrying bool
		c.locked(func() { retrying = len(c.retries) > 0 && !s.cancelled })
		deadline := s.patience(AnswerDeadline)
		if s.cancelled {
			deadline = s.patience(StopDeadline)
		}
		switch {
		case !running:
			return idle >= QuietWindow
		case idle >= s.quiet() && (!retrying || idle >= stalePatience) && s.letGo(idle >= stalePatience):
		case idle >= s.quiet() && s.stopHangingCalls():
		case idle >= deadline && retrying && mayPause(s.turn.History()):
			s.giveUp("the next attempt")
		default:
			return idle >= deadline
		}
		return false
	})
	if c.at = reached; reached == "" {
		s.hang(wasIdle)
	}
	return reached
}

// giveUp presses Stop where the agent may rightly wait for long, in whichever session the turn is.
func (s *scene) giveUp(waitingFor string) {
	By("the user does not wait for " + waitingFor)
	s.holdReplies(true)
	s.cancelled = true
	if switcher, ok := s.Driver.(Switcher); ok && s.course.session != s.desk.current {
		s.Record(history.Event{Lane: history.User, Kind: history.TurnedAway, Text: s.desk.current.label})
		switcher.UseSession(s.course.session.id)
		defer switcher.UseSession(s.desk.current.id)
	}
	s.turn.pressStop()
	// Stop is for the whole session.
	for _, other := range s.desk.unfinished {
		other.cancelled = other.cancelled || other.course.session == s.course.session
	}
}

// stopHangingCalls reports whether it has stopped an open turn that waits for an MCP tool which never answers.
func (s *scene) stopHangingCalls() bool {
	for _, other := range append([]*scene{s}, s.desk.unfinished...) {
		if !other.cancelled && !other.turn.HasEnded() && other.isAtHangingTool() {
			other.giveUp("the MCP tool")
			return true
		}
	}
	return false
}

// isAtHangingTool reports whether one of the turn's calls has arrived at an MCP tool that hangs.
func (s *scene) isAtHangingTool() bool {
	s.turn.mu.Lock()
	sent := slices.Clone(s.turn.sent)
	s.turn.mu.Unlock()
	return slices.ContainsFunc(sent, func(c *Call) bool { return c.mcp != nil && c.mcp.tool.hangs && len(s.mcpStatus(c).reached) > 0 })
}

// advance returns the wanted event at which the turn stands, if any, and moves it on from every other.
func (s *scene) advance(wanted []scenario.Event) scenario.Event {
	c := &s.course
	var failures int
	var stalled, stopping bool
	c.locked(func() {
		failures, stopping = c.failures, c.stopping
		stalled = slices.ContainsFunc(c.stalled, func(r Reply) bool { return IsClosed(r.Hold.Reached()) })
	})
	if fresh := failures > c.failuresSeen; fresh && len(wanted) > 0 && wanted[0] == scenario.Failed {
		c.failuresSeen = failures
		return scenario.Failed
	}
	for s.takeQuestion() {
		if c.failuresSeen = failures; slices.Contains(wanted, scenario.Asked) {
			return scenario.Asked
		}
		s.answerOpen(s.otherwise)
	}
	if stalled && !stopping {
		if c.failuresSeen = failures; slices.Contains(wanted, scenario.Streaming) {
			return scenario.Streaming
		}
		s.releaseReplies()
	}
	if slices.Contains(wanted, scenario.Running) && !s.cancelled && s.isAtHangingTool() {
		return scenario.Running
	}
	if commands := s.sentCommands(); len(commands) > 0 && !c.stopsCommands {
		running := observe.Processes()
		if slices.Contains(wanted, scenario.Running) && slices.ContainsFunc(commands, func(c *longCommand) bool { return !c.released && slices.ContainsFunc(running, c.isItself) }) {
			return scenario.Running
		}
		s.releaseCommands(running)
	}
	return ""
}

func (s *scene) sentCommands() []*longCommand {
	s.turn.mu.Lock()
	defer s.turn.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.course.commands), func(c *longCommand) bool { return !slices.Contains(s.turn.sent, c.Call) })
}

// releaseCommands reports whether one was running.
func (s *scene) releaseCommands(running []observe.Process) (released bool) {
	for _, c := range s.sentCommands() {
		// A child may start only after its command was released.
		if slices.ContainsFunc(running, c.isItself) || c.released && slices.ContainsFunc(running, c.isSleeper) {
			By("the command comes to its end")
			c.release(running)
			released = true
		}
	}
	return released
}

// releaseReplies reports whether one was stalled.
func (s *scene) releaseReplies() bool {
	var stalled []Reply
	s.course.locked(func() {
		stalled, s.course.stalled = s.course.stalled, nil
		for _, reply := range stalled {
			s.course.noteReply(reply, reply.Status != 0 || reply.Fault != "")
		}
	})
	for _, reply := range stalled {
		By("the model goes on")
		s.turn.Release(reply)
	}
	return len(stalled) > 0
}

// letGo removes one thing that an idle agent may be waiting for, and reports whether there was one.
// The questions of turns that are over count only if stale is set.
func (s *scene) letGo(stale bool) bool {
	d := &s.desk
	for i, q := range slices.Backward(d.held) {
		if !stale && q.scene.turn.HasEnded() {
			continue
		}
		if d.held = slices.Delete(d.held, i, i+1); q.scene.cancelled || q.scene.turn.HasEnded() {
			Dismiss(q.Question)
		} else {
			q.Answer(choicesOf[q.scene.otherwise]...)
		}
		return true
	}
	for _, other := range append([]*scene{s}, d.unfinished...) {
		if other.takeQuestion() {
			other.answerOpen(other.otherwise)
			return true
		}
		// A reply that was held for Stop to settle goes only to an agent that has had all the time for that.
		if (stale || !other.cancelled) && other.releaseReplies() {
			return true
		}
		if other != s && !other.course.stopsCommands && len(other.sentCommands()) > 0 && other.releaseCommands(observe.Processes()) {
			s.Log.Add(history.User, "lets the command of turn %d end", other.turn.Number)
			return true
		}
	}
	return false
}

// hang ends a turn that has nothing left to wait for. A screen cannot show that.
func (s *scene) hang(wasIdle bool) {
	h := s.turn.History()
	subject, retrying := "", false
	s.course.locked(func() { retrying = len(s.course.retries) > 0 })
	switch {
	case !s.offers(Outcomes), !wasIdle && (retrying && !s.cancelled || s.mayBeHeldUp(h)):
		s.Log.Add(history.Assay, "turn %d does not end, and assay cannot tell why", s.turn.Number)
		s.moves.abandon(s.course.number)
		s.kill()
		return
	case !s.Process.Running():
		subject = "crashed"
	case !wasIdle:
		subject = "never-idle"
	case s.wasOverlapped(h):
		subject = "overlapped"
	case s.cancelled && retrying:
		subject = "while-retrying"
	case s.course.closed:
		subject = "after-close"
	case s.cancelled:
		subject = "after-stop"
	}
	s.violate(history.Unanswered, subject, []int{s.turn.from}, "turn %d had nothing left to wait for, and did not end: %s", s.turn.Number, s.instead())
	s.kill()
}

// mayBeHeldUp reports whether an agent that is never idle may only be slow, or wait for what assay lets go once it is idle.
func (s *scene) mayBeHeldUp(h history.History) bool {
	since := (s.Log.Elapsed() - s.Scale(2*AnswerDeadline)).Milliseconds()
	return slices.ContainsFunc(h, func(e history.Event) bool { return e.AtMS > since && isProgress(e) }) || s.letGo(true) || s.stopHangingCalls()
}

// wasOverlapped reports whether another prompt was open in the turn's session. h is the turn's history.
func (s *scene) wasOverlapped(h history.History) bool {
	return len(h.Of(history.Prompt)) > 0 && s.course.session == s.desk.current ||
		slices.ContainsFunc(s.desk.unfinished, func(other *scene) bool { return other.course.session == s.course.session })
}
