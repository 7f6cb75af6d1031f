package terminal

import (
	"context"
	"strings"

	"github.com/assay/assay/reference/internal/core"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/history"
	"github.com/assay/assay/reference/internal/model"
	"github.com/assay/assay/reference/internal/permit"
	"github.com/assay/assay/reference/internal/plain"
)

// A user is the person at the terminal, as a turn sees them. It hands everything to the goroutine that has the screen.
type user struct {
	*core.Speech
	agent *core.Agent
	// present ends when nobody has the screen any more.
	present   context.Context
	drawings  chan func(*screen)
	questions chan *question
}

type question struct {
	// shown is ready for the screen.
	shown     string
	withdrawn <-chan struct{}
	answer    chan permit.Answer
}

func newUser(present context.Context, agent *core.Agent) *user {
	u := &user{agent: agent, present: present, drawings: make(chan func(*screen)), questions: make(chan *question)}
	u.Speech = agent.Speech(func(text string) { u.draw(func(s *screen) { s.text(text) }) })
	return u
}

func (u *user) draw(drawing func(*screen)) { send(u.present, u.drawings, drawing) }

func (u *user) line(text string) {
	u.Flush()
	u.draw(func(s *screen) { s.line(text) })
}

func (u *user) Call(call model.Call) {
	u.line("[" + plain.Line(u.agent.Mask(call.Function.Name)) + "]")
}

func (u *user) Result(result history.Entry) { u.line(result.Content) }

func (u *user) ask(ctx context.Context, action permit.Action) permit.Answer {
	q := &question{shown: u.describe(action), withdrawn: ctx.Done(), answer: make(chan permit.Answer, 1)}
	if !send(ctx, u.questions, q) {
		return permit.Cancelled
	}
	select {
	case answer := <-q.answer:
		return answer
	case <-u.present.Done():
		return permit.Cancelled
	}
}

func (u *user) describe(action permit.Action) string {
	subject := u.agent.Mask(action.Subject)
	switch {
	case action.Kind == permit.Write:
		return "Write " + plain.Line(subject)
	case action.Kind == permit.Fetch:
		return "Fetch " + plain.Line(subject)
	case action.Kind == permit.MCP:
		return "Call " + plain.Line(subject)
	case u.agent.On(fault.RawCommand):
		return "Run " + subject
	case u.agent.On(fault.FirstLineOnly):
		subject, _, _ = strings.Cut(subject, "\n")
	}
	return "Run " + plain.Line(subject)
}
