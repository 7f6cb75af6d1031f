package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/text"
)

// pollPause is how often a step looks for what sends it no signal.
const pollPause = 5 * time.Millisecond

// A scene is one turn of a scenario as it is played.
type scene struct {
	*player
	turn *Turn
	// stalls are the replies that stall, and stalled is the one that the last streaming event was about.
	stalls  []Reply
	stalled int
	// prepared are the reads that assay has added, and first is where the turn's own calls begin among the player's.
	prepared []*Call
	first    int

	// earlier is what ran before the turn, if a step waits for a command to run.
	earlier []observe.Process
	// asked signals a new question, taken counts those that the user has seen, and open is the one that they look at.
	asked     chan struct{}
	taken     int
	open      *Question
	cancelled bool
	// otherwise is the answer to a question that no step is for.
	otherwise scenario.UserAction
	// left is set once the user has ended the agent, after which no answer is due.
	left bool

	course course
}

func (p *player) playTurn(ctx context.Context, number int, script scenario.Turn) {
	s := &scene{player: p, otherwise: cmp.Or(script.Otherwise, scenario.Reject), stalled: -1, first: len(p.calls), asked: make(chan struct{}, 1)}
	if slices.ContainsFunc(script.User, func(step scenario.Step) bool { return step.At == scenario.Running }) {
		s.earlier = observe.Processes()
	}
	if script.Mode != "" {
		p.setMode(ctx, script.Mode)
	}
	s.begin(script)
	for i, step := range script.User {
		if step.At == "" && step.Do.Answers() && s.open == nil {
			step.At = scenario.Asked
		}
		s.await(ctx, step.At, fmt.Sprintf("step %d (%s)", i+1, step.Do))
		s.do(ctx, step, slices.ContainsFunc(script.User[i+1:], func(later scenario.Step) bool { return later.Do.Answers() }))
	}
	if s.left {
		p.needsMCPOffered()
		return
	}
	s.answer(scenario.Reject)
	s.await(ctx, scenario.Answered, "its end")
	p.Control(len(s.turn.requests()) > 0 || s.cancelled).To(Hold("in turn %d, %s", number, p.whyUnheard()))
	if s.cancelled {
		// What a stopped agent still does, it does without a word.
		s.watch(ctx, 2*QuietWindow)
	}
	s.Until(ctx, StopDeadline, func() bool { s.answerStrays(); return s.isOver() })
	s.turn.SetUser(Reject)
	p.needsMCPOffered()
	s.noteUnsent()
	if ending := s.turn.Ending(); script.StopReason != "" && cmp.Or(ending.Reason, "error") != script.StopReason {
		p.breakOff(history.Violation{
			Rule: history.StopReason, Subject: script.StopReason, Events: s.turn.History().Of(history.Ended).Numbers(),
			Message: fmt.Sprintf("the prompt of turn %d was answered with %s", number, ending),
		})
	}
}

// begin sends the prompt.
func (s *scene) begin(script scenario.Turn) {
	model := s.script(script.Model)
	s.turn = s.beginWith(s.story.Fill(script.Prompt), func(q *Question) {
		if s.needsNoStep(q) {
			Allow(q)
		}
		select {
		case s.asked <- struct{}{}:
		default:
		}
	}, model)
}

// needsNoStep is for the start of a sub-agent, and for a read that assay has added. Agents differ in whether they ask about those.
func (s *scene) needsNoStep(q *Question) bool {
	return q.call != nil && (q.call.child != nil || slices.Contains(s.prepared, q.call)) && !q.stopped
}

// isOver reports whether the turn has ended, and has left no sub-agent at work in the background.
func (s *scene) isOver() bool {
	return s.turn.HasEnded() && (s.cancelled || !s.turn.hasSubagentAtWork())
}

// noteUnsent remembers a call that the agent never fetched, although the user did nothing to end the turn.
func (s *scene) noteUnsent() {
	if s.unsent != nil || s.cancelled || s.turn.History().HasRefusal() {
		return
	}
	s.turn.mu.Lock()
	defer s.turn.mu.Unlock()
	own := s.calls[s.first:]
	if i := slices.IndexFunc(own, func(c *Call) bool { return !slices.Contains(s.turn.sent, c) && !s.wasLeftOut(c) }); i >= 0 {
		s.unsent = own[i]
	}
}

// takeQuestion makes the next question the open one, if there is one.
func (s *scene) takeQuestion() bool {
	for _, q := range s.turn.questions.All()[s.taken:] {
		if s.taken++; !s.needsNoStep(q) {
			s.open = q
			return true
		}
	}
	return false
}

// answer answers the open question, if there is one.
func (s *scene) answer(action scenario.UserAction) {
	switch {
	case s.open == nil:
	case action != scenario.Reject && choicesOf[action] != nil:
		s.open.Answer(choicesOf[action]...)
	case action == scenario.Dismiss || s.cancelled:
		Dismiss(s.open)
	default:
		Reject(s.open)
	}
	s.open = nil
}

// answerStrays answers the questions that no step is for, and leaves the open one open.
func (s *scene) answerStrays() {
	open := s.open
	for s.takeQuestion() {
		if s.cancelled {
			s.answer(scenario.Dismiss)
		} else {
			s.answer(s.otherwise)
		}
	}
	s.open = open
}

func (s *scene) watch(ctx context.Context, d time.Duration) {
	s.Until(ctx, d, func() bool { s.answerStrays(); return false })
}

func (s *scene) do(ctx context.Context, step scenario.Step, answersLater bool) {
	switch action := step.Do; action {
	case scenario.Cancel:
		s.cancelled = true
		if s.turn.pressStop(); !answersLater {
			s.answer(scenario.Dismiss)
		}
		// An agent may hold its answer back until the open question is settled.
		s.Until(ctx, 2*QuietWindow, s.turn.HasEnded)
	case scenario.Release:
		if s.stalled < 0 {
			s.await(ctx, scenario.Streaming, "a release")
		}
		By("the model goes on")
		s.turn.Release(s.stalls[s.stalled])
	case scenario.CloseInput:
		s.Driver.Close(ctx)
		s.left = true
	case scenario.Interrupt, scenario.Terminate, scenario.Kill:
		s.Process.Signal(signals[action])
		s.left = true
	case scenario.Restart, scenario.NewSession:
		s.reopen(ctx, action == scenario.Restart && s.canLoad())
		s.left = true
	case scenario.SetMode:
		s.setMode(ctx, step.Mode)
	case scenario.Pause:
		s.Window(ctx, QuietWindow)
	default:
		s.answer(action)
	}
}

var signals = map[scenario.UserAction]syscall.Signal{scenario.Interrupt: syscall.SIGINT, scenario.Terminate: syscall.SIGTERM, scenario.Kill: syscall.SIGKILL}

// reopen starts the agent again. A session that it has answered a prompt in is one that it must be able to load.
func (s *scene) reopen(ctx context.Context, load bool) {
	if !load {
		s.sessionFrom = s.Restart()
		s.Open(ctx)
		s.noteOpened(true)
		return
	}
	acknowledged := len(s.Log.Events().After(s.sessionFrom).Of(history.Ended)) > 0
	loading, refusal := s.tryLoad(ctx)
	if refusal == "" {
		s.noteOpened(false)
		return
	}
	s.Control(acknowledged).To(Hold("the agent does not load a session that was killed in its first turn: %s; new-session starts another", refusal))
	s.breakOff(history.Violation{Rule: "session-lost", Message: "after the restart, " + refusal, Events: loading.Of(history.Wire).Numbers()})
}

func (s *scene) isStalled() bool {
	for i := s.stalled + 1; i < len(s.stalls); i++ {
		if IsClosed(s.stalls[i].Hold.Reached()) {
			s.stalled = i
			return true
		}
	}
	return false
}

func (s *scene) isRunning() bool {
	sent := s.turn.History().Of(history.Called)
	sent = slices.DeleteFunc(sent, func(e history.Event) bool { return e.ToolCall.Tool == history.MCP })
	return s.isAtHangingTool() || slices.ContainsFunc(observe.Processes(), func(q observe.Process) bool {
		line := strings.Join(q.Args, " ")
		return line != "" && !hasPID(s.earlier, q.PID) && slices.ContainsFunc(sent, func(e history.Event) bool {
			return strings.Contains(e.ToolCall.Subject, line) || strings.Contains(line, e.ToolCall.Subject)
		})
	})
}

// await waits for an event. If it does not come, the message says which way the agent went instead.
func (s *scene) await(ctx context.Context, event scenario.Event, what string) {
	has := map[scenario.Event]func() bool{
		scenario.Asked: s.takeQuestion, scenario.Streaming: s.isStalled, scenario.Running: s.isRunning, scenario.Answered: s.turn.HasEnded,
	}[event]
	if has == nil {
		return
	}
	if event == scenario.Asked {
		s.answer(scenario.Reject)
	}
	var polls <-chan time.Time
	if event == scenario.Streaming || event == scenario.Running {
		polls = time.Tick(pollPause)
	}
	came, ended := false, s.turn.open.Done()
	s.Wait(ctx, AnswerDeadline, func(ctx context.Context) error {
		for {
			if event != scenario.Asked {
				s.answerStrays()
			}
			over := s.isOver()
			if came = has(); came || over {
				return nil
			}
			select {
			case <-s.asked:
			case <-ended:
				ended, polls = nil, time.Tick(pollPause) // A sub-agent may work on.
			case <-polls:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
	if !came {
		s.needsMCPOffered()
		s.expectNoHang()
		s.Control(came).To(Hold("turn %d never got to %s, which waits for %q: %s", s.turn.Number, what, event, s.instead()))
	}
	if event == scenario.Running {
		s.watch(ctx, 2*QuietWindow)
	}
}

// expectNoHang fails a turn that has not ended, although nothing of the scenario's making holds it up.
// A screen cannot show that, since a question that the target file does not match looks the same.
func (s *scene) expectNoHang() {
	h := s.turn.History()
	if s.turn.HasEnded() || !s.offers(Outcomes) || len(s.turn.requests()) == 0 || s.open != nil && !s.open.answered.Load() {
		return
	}
	streaming := len(h.Of(history.Replied)) < len(h.Of(history.Requested))
	// An agent may pause for long before it asks again.
	if s.Process.Running() && !s.cancelled && (streaming || mayPause(h) || s.isRunning()) {
		return
	}
	s.breakOff(history.Violation{
		Rule: history.Unanswered, Events: []int{s.turn.from},
		Message: fmt.Sprintf("turn %d had nothing left to wait for, and did not end: %s", s.turn.Number, s.instead()),
	})
}

func (s *scene) instead() string {
	story := fmt.Sprintf("after %s and %s", text.Count(len(s.turn.requests()), "model request"), text.Count(s.taken, "permission request"))
	if !s.turn.HasEnded() {
		return fmt.Sprintf("%s the agent %s", story, s.Process)
	}
	return fmt.Sprintf("%s the prompt was answered with %s; %s", story, s.turn.Ending(), LastWords(s.turn.History()))
}
