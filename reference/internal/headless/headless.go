// Package headless runs one turn with nobody to ask, as in CI.
package headless

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/assay/assay/reference/internal/core"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/history"
	"github.com/assay/assay/reference/internal/model"
	"github.com/assay/assay/reference/internal/permit"
	"github.com/assay/assay/reference/internal/plain"
)

const maxPromptBytes = 1 << 20

// A Job is one prompt, and what may be done for it.
type Job struct {
	Dir     string
	Prompt  io.Reader
	Allowed []permit.Kind
	// Out gets the model's text.
	Out io.Writer
}

// Run returns nil only if the turn finished. It needs a process of its own, and leaves no command running.
func Run(ctx context.Context, settings core.Settings, job Job) error {
	agent, err := core.New(settings)
	if err != nil {
		return err
	}
	ignored := func(s syscall.Signal) bool { return s == syscall.SIGINT && agent.On(fault.IgnoreStop) }
	err = agent.Serve(ctx, ignored, func(ctx context.Context) error { return job.run(ctx, agent) })
	switch signalled := errors.As(err, new(core.Signalled)); {
	case err == nil, signalled && agent.On(fault.CancelAsEndTurn):
		return nil
	case signalled:
		return err
	case agent.On(fault.ExitZero):
		agent.Log(agent.Mask(err.Error()))
		return nil
	}
	return errors.New(agent.Mask(err.Error()))
}

func (j Job) run(ctx context.Context, agent *core.Agent) error {
	prompt, err := readPrompt(ctx, j.Prompt)
	if err != nil {
		return err
	}
	view := &view{out: j.Out}
	view.Speech = agent.Speech(view.show)
	session, err := agent.Open(ctx, core.Opening{Dir: j.Dir, View: view, Ask: func(_ context.Context, action permit.Action) permit.Answer {
		if action.Kind == permit.Write && action.Insists {
			agent.Log("refused, since only a person can allow it: a write of " + agent.Mask(action.Subject))
			return permit.Reject
		}
		if slices.Contains(j.Allowed, action.Kind) {
			return permit.AllowOnce
		}
		agent.Log(fmt.Sprintf("refused without --allow=%s: %s", action.Kind, agent.Mask(action.Subject)))
		return permit.Reject
	}})
	if err != nil {
		return err
	}
	end, err := session.Prompt(ctx, prompt)
	return errors.Join(err, end.Err(), view.endReply())
}

func readPrompt(ctx context.Context, from io.Reader) (string, error) {
	var text []byte
	read := make(chan error, 1)
	// A read cannot be interrupted, so this goroutine ends only with the input.
	go func() {
		var err error
		text, err = io.ReadAll(io.LimitReader(from, maxPromptBytes+1))
		read <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-read:
		switch {
		case err != nil:
			return "", fmt.Errorf("reading the prompt: %w", err)
		case len(text) > maxPromptBytes:
			return "", fmt.Errorf("the prompt is longer than %d bytes", maxPromptBytes)
		case strings.TrimSpace(string(text)) == "":
			return "", errors.New("the prompt is empty; give it as an argument or on standard input")
		}
		return string(text), nil
	}
}

// A view prints the model's text, and ends each reply with a line feed.
type view struct {
	*core.Speech
	out     io.Writer
	midLine bool
	failure error
}

func (v *view) show(text string) {
	v.midLine = !strings.HasSuffix(text, "\n")
	if _, err := io.WriteString(v.out, plain.Text(text)); err != nil {
		v.failure = fmt.Errorf("printing the answer: %w", err)
	}
}

func (v *view) endReply() error {
	if v.Flush(); v.midLine {
		v.show("\n")
	}
	return v.failure
}

func (v *view) Call(model.Call) { _ = v.endReply() } // The end of the turn reports it.

func (v *view) Result(history.Entry) {}
