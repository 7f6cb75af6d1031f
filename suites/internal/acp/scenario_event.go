package acp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/fakes/editor"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/text"
)

func (s *scene) answered() bool {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	if answer, err := s.editor.Await(now, func(m editor.Message) bool { return m.Answers(s.turn.id) }); err == nil {
		s.turn.answer = answer
	}
	return s.turn.answer.FromAgent
}

func (s *scene) isStalled() bool {
	for i := s.stalled + 1; i < len(s.replies); i++ {
		if hold := s.replies[i].Hold; hold != nil {
			select {
			case <-hold.Reached():
				s.stalled = i
				return true
			default:
			}
		}
	}
	return false
}

func (s *scene) isRunning() bool {
	return slices.ContainsFunc(without(observe.Processes(), s.earlier), func(q observe.Process) bool {
		line := strings.Join(q.Args, " ")
		return line != "" && slices.ContainsFunc(s.servedWishes(), func(w *wish) bool { return strings.Contains(w.words, line) || strings.Contains(line, w.words) })
	})
}

// await waits for an event. If it does not come, the message says which way the agent went instead.
func (s *scene) await(ctx context.Context, event scenario.Event, what string) {
	has := map[scenario.Event]func() bool{scenario.Asked: s.takeAsk, scenario.Streaming: s.isStalled, scenario.Running: s.isRunning, scenario.Answered: s.answered}[event]
	if has == nil {
		return
	}
	if event == scenario.Asked {
		s.answer(scenario.Reject)
	}
	came := false
	s.within(ctx, answerDeadline, func(ctx context.Context) error {
		s.Until(ctx, time.Hour, func() bool {
			if event != scenario.Asked {
				s.rejectStrays()
			}
			over := s.answered()
			came = has()
			return came || over
		})
		return nil
	})
	if !came {
		s.expectNoDeniedEffect()
		Inconclusive("turn %d never got to %s, which waits for %q: %s", s.number, what, event, s.instead())
	}
	if event == scenario.Running {
		s.watch(ctx, 2*quietWindow)
	}
}

func (s *scene) instead() string {
	story := fmt.Sprintf("after %s and %s", text.Count(int(s.served.Load()), "model request"), text.Count(s.taken, "permission request"))
	if !s.turn.answer.FromAgent {
		return fmt.Sprintf("%s the agent %s", story, s.agent)
	}
	return fmt.Sprintf("%s the prompt was answered with %s; %s", story, s.turn.outcome(), s.turn.toolSaid())
}
