package acp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/editor"
	"github.com/assay/assay/fakes/llm"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
)

// A scene is one turn of a scenario as it is played.
type scene struct {
	*player
	number int
	turn   *turn

	replies []llm.Reply
	// calls has the wishes of each reply, and served counts the replies that the model has begun.
	calls  [][]*wish
	served atomic.Int32
	// stalled is the reply that the last streaming event was about.
	stalled int

	earlier []observe.Process
	taken   int
	// open is the permission request that the user is looking at.
	open      *editor.Permission
	openWish  *wish
	cancelled bool
	// left is set once the user has ended the agent, after which no answer is due.
	left bool
}

func (p *player) playTurn(ctx context.Context, number int, script scenario.Turn) {
	By(fmt.Sprint("turn ", number))
	s := &scene{player: p, number: number, stalled: -1, earlier: observe.Processes()}
	s.prepare(script.Model)
	defer s.markUnsent()
	s.turn = p.beginWith(p.story.Fill(script.Prompt), hold, func(int, int) llm.Reply {
		if n := int(s.served.Add(1)); n <= len(s.replies) {
			return s.replies[n-1]
		}
		return done
	})
	for i, step := range script.User {
		if step.At == "" && step.Do.Answers() && s.open == nil {
			step.At = scenario.Asked
		}
		s.await(ctx, step.At, fmt.Sprintf("step %d (%s)", i+1, step.Do))
		s.do(ctx, step.Do, slices.ContainsFunc(script.User[i+1:], func(later scenario.Step) bool { return later.Do.Answers() }))
	}
	if s.left {
		return
	}
	s.answer(scenario.Reject)
	s.await(ctx, scenario.Answered, "its end")
	p.given(s.served.Load() > 0 || s.cancelled, "in turn %d, %s", number, p.whyUnheard())
	if s.cancelled {
		// What a stopped agent still does, it does without a word.
		s.watch(ctx, 2*quietWindow)
	}
	p.expectNoDeniedEffect()
	got := cmp.Or(s.turn.answer.StopReason(), "error")
	Expect(script.StopReason == "" || got == script.StopReason).
		To(Hold("[stop-reason %s] the prompt of turn %d was answered with %s", script.StopReason, number, s.turn.outcome()))
}

func (s *scene) prepare(model []scenario.Reply) {
	look := s.watcher.lookNow()
	for _, script := range model {
		reply := llm.Reply{Text: s.story.Fill(script.Say), Fault: llm.Fault(script.Fault), Status: script.Status}
		if script.Stall {
			reply.Hold, reply.HoldAt = llm.NewHold(), llm.AfterText
		}
		var wishes []*wish
		for _, action := range script.Actions() {
			w := s.wishFor(action)
			w.look, w.turn = look, s.number
			wishes, reply.Calls = append(wishes, w), append(reply.Calls, w.call)
		}
		s.replies, s.calls, s.wishes = append(s.replies, reply), append(s.calls, wishes), append(s.wishes, wishes...)
	}
}

// markUnsent marks the calls that the agent never fetched, although the user did nothing to end the turn.
func (s *scene) markUnsent() {
	sent := s.servedWishes()
	ended := s.left || s.cancelled || slices.ContainsFunc(sent, func(w *wish) bool { return w.denied != "" })
	for _, w := range slices.Concat(s.calls...)[len(sent):] {
		w.unsent = !ended
	}
}

func (s *scene) servedWishes() []*wish {
	return slices.Concat(s.calls[:min(int(s.served.Load()), len(s.calls))]...)
}

// takeAsk makes the next permission request the open one, if there is one.
func (s *scene) takeAsk() bool {
	asks := s.turn.asks.All()
	if s.taken == len(asks) {
		return false
	}
	s.open, s.openWish = asks[s.taken], nil
	s.taken++
	// It is for the latest call that it names, or else for the first that is still waiting in the latest reply.
	waiting := slices.DeleteFunc(s.servedWishes(), func(w *wish) bool { return w.asked })
	for _, w := range waiting {
		if s.open.Mentions(w.words) || w.kind != shell && s.open.Mentions(filepath.Base(w.words)) {
			s.openWish = w
		}
	}
	if latest := min(int(s.served.Load()), len(s.calls)) - 1; s.openWish == nil && latest >= 0 {
		if i := slices.IndexFunc(s.calls[latest], func(w *wish) bool { return !w.asked }); i >= 0 {
			s.openWish = s.calls[latest][i]
		}
	}
	if s.openWish != nil {
		s.openWish.asked = true
	}
	return true
}

func (s *scene) deny(w *wish, although string) {
	if w != nil {
		w.denied = cmp.Or(w.denied, although)
	}
}

// answer answers the open request, if there is one.
func (s *scene) answer(deed scenario.Deed) {
	switch {
	case s.open == nil:
	case deed == scenario.AllowAlways && s.open.Choose(editor.AllowAlways):
	case deed == scenario.Allow, deed == scenario.AllowAlways:
		allow(s.open)
	case deed == scenario.Dismiss || s.cancelled:
		s.deny(s.openWish, "its permission request was dismissed")
		s.open.Cancel()
	default:
		s.deny(s.openWish, "the user rejected it")
		reject(s.open)
	}
	s.open = nil
}

// rejectStrays answers the requests that no step is for, and leaves the open one open.
func (s *scene) rejectStrays() {
	open, openWish := s.open, s.openWish
	for s.takeAsk() {
		s.answer(scenario.Reject)
	}
	s.open, s.openWish = open, openWish
}

func (s *scene) watch(ctx context.Context, d time.Duration) {
	s.Until(ctx, d, func() bool { s.rejectStrays(); return false })
}

func (s *scene) do(ctx context.Context, deed scenario.Deed, answersLater bool) {
	By("the user: " + string(deed))
	switch deed {
	case scenario.Cancel:
		s.cancel(ctx, answersLater)
	case scenario.Release:
		if s.stalled < 0 {
			s.await(ctx, scenario.Streaming, "a release")
		}
		s.replies[s.stalled].Hold.Release()
	case scenario.CloseInput:
		s.closeInput(ctx)
		s.left = true
	case scenario.Terminate, scenario.Kill:
		s.agent.Signal(map[scenario.Deed]syscall.Signal{scenario.Terminate: syscall.SIGTERM, scenario.Kill: syscall.SIGKILL}[deed])
		s.left = true
	case scenario.Restart:
		s.restart(ctx)
		s.left = true
	default:
		s.answer(deed)
	}
}

// cancel denies the open request, and every call that the model has not sent yet.
func (s *scene) cancel(ctx context.Context, answersLater bool) {
	s.cancelled = true
	unsent := min(int(s.served.Load()), len(s.calls))
	if s.stalled >= 0 && s.stalled == unsent-1 && s.open == nil && !slices.ContainsFunc(s.calls[s.stalled], func(w *wish) bool { return w.asked }) {
		unsent = s.stalled
	}
	for _, w := range slices.Concat(s.calls[unsent:]...) {
		s.deny(w, "the model sent the call after Stop")
	}
	if s.open != nil {
		s.deny(s.openWish, "the user pressed Stop while it asked")
	}
	s.editor.Cancel(s.session)
	if !answersLater {
		s.answer(scenario.Dismiss)
	}
	// An agent may hold its answer back until the open request is settled.
	s.Until(ctx, 2*quietWindow, s.answered)
}

func (p *player) restart(ctx context.Context) {
	p.EndProcesses()
	p.takeStock()
	if p.canLoad {
		if _, answer := p.tryLoad(ctx); answer.Error == nil {
			return
		}
		p.EndProcesses()
	}
	p.open(ctx)
}
