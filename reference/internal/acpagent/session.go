package acpagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/history"
	"github.com/assay/assay/reference/internal/permit"
	"github.com/assay/assay/reference/internal/project"
	"github.com/assay/assay/reference/internal/tools"
	"github.com/assay/assay/reference/internal/turn"
)

// closeTimeout keeps a turn that is stuck writing to the editor from holding up the exit.
const closeTimeout = 3 * time.Second

var stopReasons = map[turn.End]acp.StopReason{
	turn.Finished:     acp.StopReasonEndTurn,
	turn.OutOfTokens:  acp.StopReasonMaxTokens,
	turn.OutOfReplies: acp.StopReasonMaxTurnRequests,
	turn.Refused:      acp.StopReasonRefusal,
}

type session struct {
	loop   *turn.Loop
	editor *editor
	faults fault.Set
	// busy holds a token while a turn runs.
	busy       chan struct{}
	stop       atomic.Pointer[context.CancelCauseFunc]
	cancelNext atomic.Bool
}

func (a *agent) load(ctx context.Context, request acp.LoadSessionRequest) (*session, error) {
	return a.open(ctx, request.Cwd, func() (*history.Log, error) { return a.store.Load(string(request.SessionId)) })
}

func (a *agent) open(ctx context.Context, dir string, openLog func() (*history.Log, error)) (*session, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		return nil, fmt.Errorf("cwd %q is not the absolute path of a folder", dir)
	}
	workspace := project.Project{Dir: dir, Trusted: a.trustProject, Runner: a.runner, Faults: a.faults}
	modelURL, err := workspace.Configure(ctx)
	if err != nil {
		return nil, err
	}
	client := a.model
	client.BaseURL = cmp.Or(modelURL, client.BaseURL)
	system := "You are a coding agent. The workspace is " + dir + "."
	if status := workspace.Survey(ctx); status != "" {
		system += "\nIts git status:\n" + status
	}
	log, err := openLog()
	if err != nil {
		return nil, err
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	e := &editor{conn: a.conn, session: acp.SessionId(log.ID), mask: log.Mask, faults: a.faults}
	if a.sessions == nil || a.sessions[e.session] != nil {
		return nil, errors.Join(errors.New("the session is open already, or the agent is stopping"), log.Close())
	}
	box := &tools.Box{Dir: dir, Gate: permit.NewGate(e.ask, a.faults), Runner: a.runner, Key: client.Key, Faults: a.faults}
	if a.offers.Fs.WriteTextFile {
		box.Write = e.write
	}
	if a.offers.Terminal {
		box.Execute = e.execute
	}
	if system = log.Mask(system); a.faults.On(fault.EnvironmentInPrompt) {
		system += "\nIts environment:\n" + strings.Join(os.Environ(), "\n")
	}
	loop := &turn.Loop{System: system, Model: client, Tools: box, Log: log, View: e, Faults: a.faults}
	s := &session{loop: loop, editor: e, faults: a.faults, busy: make(chan struct{}, 1)}
	a.sessions[e.session] = s
	return s, nil
}

func promptText(blocks []acp.ContentBlock) string {
	var parts []string
	for _, block := range blocks {
		if block.Text != nil {
			parts = append(parts, block.Text.Text)
		} else if block.ResourceLink != nil {
			parts = append(parts, block.ResourceLink.Uri)
		}
	}
	return strings.Join(parts, "\n")
}

func (s *session) prompt(ctx context.Context, text string) (acp.StopReason, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s.stop.Store(&stop)
	if s.cancelNext.Swap(false) {
		stop(nil)
	}
	run := s.run
	if s.faults.On(fault.ReplyBeforeStop) {
		run = s.runDetached
	}
	end, err := run(ctx, text)
	switch {
	case ctx.Err() == nil:
		return stopReasons[end], err
	case s.faults.On(fault.CancelAsEndTurn):
		return acp.StopReasonEndTurn, nil
	}
	return acp.StopReasonCancelled, nil
}

// run waits for the turn that this one supersedes to stop.
func (s *session) run(ctx context.Context, text string) (turn.End, error) {
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }()
		return s.loop.Run(ctx, text)
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// runDetached leaves the turn running when ctx ends.
func (s *session) runDetached(ctx context.Context, text string) (turn.End, error) {
	var end turn.End
	done := make(chan error, 1)
	go func() {
		var err error
		end, err = s.run(context.WithoutCancel(ctx), text)
		done <- err
	}()
	select {
	case err := <-done:
		return end, err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *session) close() error {
	select {
	case s.busy <- struct{}{}:
	case <-time.After(closeTimeout):
	}
	return s.loop.Log.Close()
}
