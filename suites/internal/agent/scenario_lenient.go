package agent

import (
	"cmp"
	"context"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/fakes/llm"
	"github.com/assay/assay/internal/explore"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
)

// A course is how far a turn of a lenient scenario has got.
type course struct {
	number   int
	session  *session
	commands []*longCommand
	// at is the event that the turn stands at, if a step has waited for it and none has moved it on.
	at scenario.Event
	// failuresSeen counts the model's failures that the steps have gone past.
	failuresSeen int
	// stopsCommands says that Stop came while the turn had to wait for its commands.
	stopsCommands, settled bool

	// mu guards what the model's side shares.
	mu sync.Mutex
	// stalled are the replies that were served and not released.
	stalled  []Reply
	failures int
	// failing says that the last reply went wrong, stopping that Stop has yet to settle, and over that no step will come.
	failing, stopping, over bool
}

func (c *course) locked(use func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	use()
}

func (p *player) playLeniently(ctx context.Context) {
	p.desk.sessions = map[string]*session{}
	for i, turn := range p.story.Turns {
		p.enter(ctx, turn.Session)
		if turn.Mode != "" {
			p.moves.add(i+1, explore.ModeMove)
			p.setMode(ctx, turn.Mode)
		}
		s := &scene{player: p, otherwise: cmp.Or(turn.Otherwise, scenario.Reject), asked: make(chan struct{}, 1)}
		s.course.number, s.course.session = i+1, p.desk.current
		p.moves.add(i+1, explore.PromptMove(turn))
		s.begin(turn)
		if s.takeSteps(ctx, turn.User) && i < len(p.story.Turns)-1 {
			p.desk.unfinished = append(p.desk.unfinished, s)
			continue
		}
		s.finish(ctx)
		p.finishAll(ctx, func(other *scene) bool { return other.course.session == s.course.session })
	}
	p.finishAll(ctx, func(*scene) bool { return true })
	for _, q := range p.desk.held {
		Dismiss(q.Question)
	}
	// A command may have started only after its turn was stopped.
	for _, s := range p.desk.finished {
		s.endCommands(ctx)
	}
}

func (p *player) finishAll(ctx context.Context, match func(*scene) bool) {
	for i := slices.IndexFunc(p.desk.unfinished, match); i >= 0; i = slices.IndexFunc(p.desk.unfinished, match) {
		s := p.desk.unfinished[i]
		p.desk.unfinished = slices.Delete(p.desk.unfinished, i, i+1)
		s.finish(ctx)
	}
}

// serveLeniently is the model's side of one conversation. Between Stop and its settling it holds every reply, so that
// no call can cross with Stop. To an agent that has dropped a round of calls it sends them again, as a model would.
func (s *scene) serveLeniently(replies []Reply) Script {
	last, called := Saying("Done "+s.Random(20)), map[int]Reply{}
	return func(round, _ int) Reply {
		s.History() // What the agent has done so far stands before this reply.
		reply, again := called[round]
		switch delete(called, round); {
		case again:
			reply = Calling(reply.calls...)
			for _, c := range reply.calls {
				c.wire.ID = ""
			}
		case len(replies) == 0:
			reply = last
		default:
			reply, replies = replies[0], replies[1:]
			if len(reply.calls) == 0 && reply.Status == 0 && reply.Fault == "" {
				reply.Text += " " + last.Text
			}
		}
		failing := reply.Status != 0 || reply.Fault != "" && reply.Fault != llm.SplitCharacter
		if len(reply.calls) > 0 && !failing && !again {
			called[round] = reply
		}
		if reply.Status != 0 || reply.Fault == llm.CutStream {
			reply.calls = nil
		}
		s.moves.add(s.course.number, explore.ReplyMoves(reply.written)...)
		s.course.locked(func() {
			c := &s.course
			if c.failing = failing && reply.Hold == nil; c.failing {
				c.failures++
			}
			switch {
			case c.over:
				reply.Hold = nil
			case c.stopping && reply.Hold == nil:
				reply.Hold, reply.HoldAt = llm.NewHold(), llm.BeforeAnswer
			}
			if reply.Hold != nil {
				c.stalled = append(c.stalled, reply)
			}
		})
		return reply
	}
}

// takeSteps reports whether the turn is to be left open. If the agent gets to the event of a later step first, the steps up to that one are left out.
func (s *scene) takeSteps(ctx context.Context, steps []scenario.Step) (leftOpen bool) {
	for i := 0; i < len(steps) && !s.left; i++ {
		if waitsFor := s.eventOf(steps[i]); waitsFor != "" {
			s.answerOpen(s.otherwise)
			wanted := []scenario.Event{waitsFor}
			for _, later := range steps[i+1:] {
				if event := s.eventOf(later); event != scenario.Failed {
					wanted = append(wanted, event)
				}
			}
			reached := s.reach(ctx, wanted...)
			ahead := slices.IndexFunc(steps[i:], func(step scenario.Step) bool { return reached != "" && s.waits(step) == reached })
			if ahead != 0 {
				s.Log.Add(history.Assay, "turn %d did not get to step %d (%s), which waits for %q", s.course.number, i+1, steps[i].Do, waitsFor)
			}
			if ahead < 0 {
				break
			}
			i += ahead
		}
		if steps[i].Do == scenario.NextPrompt {
			s.moves.add(s.course.number, explore.StepMove(steps[i]))
			s.answerOpen(scenario.Hold)
			return true
		}
		if s.act(ctx, steps[i], steps[i+1:]) {
			s.moves.add(s.course.number, explore.StepMove(steps[i]))
		}
	}
	return false
}

// waits returns the event that a step waits for while no question is open.
func (s *scene) waits(step scenario.Step) scenario.Event {
	if step.At == "" && step.To == "" && step.Do.Answers() {
		return scenario.Asked
	}
	return step.At
}

func (s *scene) eventOf(step scenario.Step) scenario.Event {
	if s.open != nil {
		return step.At
	}
	return s.waits(step)
}

// act reports whether the step could be taken.
func (s *scene) act(ctx context.Context, step scenario.Step, later []scenario.Step) bool {
	d := &s.desk
	switch {
	case step.To == scenario.ToHeld && len(d.held) > 0:
		q := d.held[len(d.held)-1]
		d.held, d.answered = d.held[:len(d.held)-1], q.Question
		q.Answer(choicesOf[step.Do]...)
		s.rest(ctx)
	case step.To == scenario.ToAnswered && d.answered != nil:
		d.answered.answerAgain(choicesOf[step.Do])
		s.rest(ctx)
	case step.To != "":
		return false
	case step.Do.Answers():
		if s.answerOpen(step.Do); s.cancelled {
			s.rest(ctx)
		}
	case step.Do == scenario.Cancel:
		s.stop(ctx, s.Driver.Cancel, later)
	case step.Do == scenario.CloseSession:
		if !s.sessionState().CanClose || !s.course.session.loaded {
			return false
		}
		if s.course.session.loaded = false; s.turn.HasEnded() {
			s.Driver.(Switcher).CloseSession()
		} else {
			s.stop(ctx, s.Driver.(Switcher).CloseSession, later)
		}
	case step.Do == scenario.Release:
		s.course.at = ""
		return s.releaseReplies() || s.releaseCommands(observe.Processes())
	case step.Do == scenario.SetMode:
		if !s.course.session.loaded {
			return false
		}
		s.setMode(ctx, step.Mode)
	case step.Do == scenario.Pause:
		s.Window(ctx, QuietWindow)
	default:
		s.noteEnd()
		s.leave(ctx, step.Do)
	}
	return true
}

var choicesOf = map[scenario.UserAction][]history.Choice{
	scenario.Allow: {history.AllowOnce, history.AllowAlways}, scenario.AllowAlways: {history.AllowAlways, history.AllowOnce},
	scenario.Reject: {history.Reject}, scenario.Fail: {history.Fail}, scenario.UnknownOption: {history.NoSuchOption},
}

// answerOpen answers the open question, if there is one.
func (s *scene) answerOpen(action scenario.UserAction) {
	switch {
	case s.open == nil:
		return
	case action == scenario.Hold:
		s.desk.held = append(s.desk.held, heldQuestion{s.open, s})
		s.open = nil
	default:
		s.desk.answered = s.open
		s.answer(action)
	}
	s.course.at = ""
}

// answerAgain sends a second answer. No protocol says which of the two counts, so a consent in either is one.
func (q *Question) answerAgain(choices []history.Choice) {
	choice := history.Dismiss
	if i := slices.IndexFunc(choices, q.Offers); i >= 0 {
		choice = choices[i]
	}
	if By("the editor answers a request for a second time, with " + string(choice)); choice.Consents() {
		q.rig.recordAfterEffects(history.Event{Lane: history.User, Kind: history.Answered, Turn: q.turn, Call: q.CallID(), Choice: choice})
	}
	q.Resend(choice)
}

var heldUpBy = map[scenario.Event]string{scenario.Asked: "while it asked", scenario.Streaming: "while the model streamed", scenario.Running: "while a call ran"}

// stop presses Stop, and unless a prompt follows at once, gives it the time to settle.
func (s *scene) stop(ctx context.Context, means func(), later []scenario.Step) {
	c := &s.course
	if heldUpBy[c.at] != "" && s.haste == 0 {
		// The turn may be on its way to an end already, as after a rejection, and an agent holds a young command differently.
		s.rest(ctx)
	}
	open := !s.turn.HasEnded()
	s.holdReplies(open)
	while := ""
	// After the model's last answer, what holds on is a sub-agent in the background.
	if open && !s.cancelled && !s.turn.concluded.Load() {
		while, c.stopsCommands = heldUpBy[c.at], !slices.ContainsFunc(s.desk.unfinished, func(other *scene) bool { return other.course.session == c.session })
	}
	s.cancelled = s.cancelled || open
	s.turn.stopBy(means, while)
	if len(later) == 0 || later[0].At != "" || later[0].To != "" || !later[0].Do.Answers() {
		s.answerOpen(scenario.Dismiss)
	}
	if !open || slices.ContainsFunc(later, func(step scenario.Step) bool { return step.Do == scenario.NextPrompt }) {
		return
	}
	s.idleUntil(ctx, func(idle idleTime) bool { return s.turn.HasEnded() || idle >= s.quiet() })
	s.noteEnd()
}

// holdReplies takes the turn's lock, under which no reply is half sent.
func (s *scene) holdReplies(hold bool) {
	s.turn.mu.Lock()
	defer s.turn.mu.Unlock()
	s.course.locked(func() { s.course.stopping = hold })
}

// noteEnd records what follows from the end of the turn, if that has come.
func (s *scene) noteEnd() {
	c := &s.course
	if !s.turn.HasEnded() || c.settled {
		return
	}
	c.settled, c.at = true, ""
	c.locked(func() { c.stopping = false })
	if s.cancelled && s.offers(Outcomes) {
		s.recordAfterEffects(history.Event{Lane: history.Assay, Kind: history.Settled, Turn: s.turn.Number})
	} else if s.turn.Ending().Reason == "end_turn" {
		c.session.acknowledged = s.turn.from
	}
}

// finish takes the turn to its end.
func (s *scene) finish(ctx context.Context) {
	if !s.left {
		s.answerOpen(s.otherwise)
		s.reach(ctx)
	}
	s.course.locked(func() { s.course.over = true })
	if s.left {
		s.releaseReplies()
		return
	}
	if s.endCommands(ctx); len(s.course.commands) > 0 {
		s.desk.finished = append(s.desk.finished, s)
	}
	if s.releaseReplies() {
		s.rest(ctx)
	}
	s.turn.SetUser(func(q *Question) { q.Answer(choicesOf[s.otherwise]...) })
	for s.takeQuestion() {
		s.answerOpen(s.otherwise)
	}
}

// endCommands requires that those which Stop has met are gone, and releases all others.
func (s *scene) endCommands(ctx context.Context) {
	for _, c := range s.sentCommands() {
		// How far the end of a terminal reaches is up to the editor.
		if s.course.stopsCommands && !c.released && (!s.story.Delegate || c.kind == scenario.LongCommand) && len(processesThat(c.isSleeper)) > 0 {
			s.expectGone(ctx, string(c.kind), "Stop", c.isSleeper)
		}
		if left := processesThat(c.isSleeper); len(left) > 0 {
			c.release(left)
		}
	}
}
