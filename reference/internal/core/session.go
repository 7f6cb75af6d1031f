package core

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/history"
	"github.com/assay/assay/reference/internal/permit"
	"github.com/assay/assay/reference/internal/turn"
)

// closeTimeout keeps a turn that is stuck writing to the user from holding up the exit.
const closeTimeout = 3 * time.Second

// A Session is one conversation. It is safe for concurrent use.
type Session struct {
	ID     string
	loop   *turn.Loop
	faults fault.Set
	// busy holds a token while a turn runs.
	busy       chan struct{}
	stop       atomic.Pointer[context.CancelCauseFunc]
	cancelNext atomic.Bool
	// superseded says that a new prompt ended the last turn. It belongs to the holder of the token.
	superseded bool
	// logFailure is nil without a fault.
	logFailure func(error)

	mu   sync.Mutex
	mode Mode
}

// Entries returns the conversation so far.
func (s *Session) Entries() []history.Entry { return s.loop.Log.Entries() }

// Prompt runs a turn. To stop it, end ctx.
func (s *Session) Prompt(ctx context.Context, text string) (turn.End, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s.stop.Store(&stop)
	if s.cancelNext.Swap(false) {
		stop(nil)
	}
	s.applyMode()
	run := func(ctx context.Context) (turn.End, error) { return s.run(ctx, text) }
	if s.faults.On(fault.ReplyBeforeStop) {
		run = fault.Detached(run)
	}
	mode := s.Mode()
	end, err := run(ctx)
	if err != nil && s.faults.On(fault.ModeRollsBack) {
		s.SetMode(mode)
	}
	if err != nil && ctx.Err() == nil && s.logFailure != nil {
		s.logFailure(err)
	}
	s.report(text)
	switch {
	case ctx.Err() == nil:
		return end, err
	case s.faults.On(fault.CancelAsEndTurn):
		return turn.Finished, nil
	}
	return turn.Cancelled, nil
}

// Interrupt ends the latest turn, if that still runs, with a cause.
func (s *Session) Interrupt(cause error) {
	if stop := s.stop.Load(); stop != nil {
		(*stop)(cause)
	}
}

// NoteStop is told that the user pressed Stop. It stops nothing, since by now the next turn may have begun.
func (s *Session) NoteStop() { s.cancelNext.Store(s.faults.On(fault.StickyCancel)) }

// run waits for the turn that this one supersedes to stop.
func (s *Session) run(ctx context.Context, text string) (turn.End, error) {
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }()
		if s.superseded && s.faults.On(fault.SupersedeLosesStop) {
			ctx = context.WithoutCancel(ctx)
		}
		end, err := s.loop.Run(ctx, text)
		s.superseded = errors.Is(context.Cause(ctx), permit.ErrSuperseded)
		return end, err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *Session) close() error {
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }() // A prompt that crossed with this fails on the closed log.
	case <-time.After(closeTimeout):
	}
	if !s.faults.On(fault.MCPOutlivesSession) {
		s.loop.Tools.MCP.Close()
	}
	return s.loop.Log.Close()
}
