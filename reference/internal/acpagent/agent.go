// Package acpagent serves an editor over version 1 of the Agent Client Protocol.
// It takes text prompts, and connects to no MCP server.
package acpagent

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/proctree"
)

const (
	protocolVersion = 1
	internalError   = -32603
)

type agent struct {
	// Agent is nil: the screen lets through only the methods that are defined here.
	acp.Agent
	Settings
	conn   *acp.AgentSideConnection
	runner *proctree.Runner

	mu       sync.Mutex
	offers   acp.ClientCapabilities
	sessions map[acp.SessionId]*session
}

// Run serves until the input or ctx ends, and then ends every turn and command. It takes charge of all
// children of the process, so it needs a process of its own.
func Run(ctx context.Context, settings Settings, in io.Reader, out io.Writer) error {
	runner, err := proctree.New(settings.faults)
	if err != nil {
		return err
	}
	a := &agent{Settings: settings, runner: runner, sessions: map[acp.SessionId]*session{}}
	a.log("ready")
	out = &lineWriter{to: out}
	screened, toSDK := io.Pipe()
	a.conn = acp.NewAgentSideConnection(a, out, screened)
	a.conn.SetLogger(slog.New(slog.DiscardHandler)) // It would quote the input.

	// A read cannot be interrupted, so this goroutine ends only with the input.
	ended := make(chan error, 1)
	go func() {
		if err := a.screen(in, toSDK, out); err != nil || !a.faults.On(fault.IgnoreEOF) {
			ended <- err
		}
	}()
	select {
	case err = <-ended:
	case <-ctx.Done():
		if a.faults.On(fault.NoSignalCleanup) {
			return nil
		}
	}
	_ = toSDK.Close() // This cancels every request.
	<-a.conn.Done()
	return errors.Join(err, a.close())
}

func (a *agent) close() (err error) {
	a.mu.Lock()
	sessions := a.sessions
	a.sessions = nil
	a.mu.Unlock()
	for _, s := range sessions {
		err = errors.Join(err, s.close())
	}
	a.runner.Close()
	return err
}

func (a *agent) session(id acp.SessionId) *session {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sessions[id]
}

// failure masks an error, since a provider may repeat the key in one.
func (a *agent) failure(err error) error {
	message, ok := a.store.Filter.Mask(err.Error())
	if !ok {
		return acp.NewInternalError(nil)
	}
	return acp.NewRequestError(internalError, message, nil)
}

func (a *agent) Initialize(_ context.Context, request acp.InitializeRequest) (acp.InitializeResponse, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.offers = request.ClientCapabilities
	response := acp.InitializeResponse{
		ProtocolVersion:   protocolVersion,
		AgentCapabilities: acp.AgentCapabilities{LoadSession: true},
		AgentInfo:         &acp.Implementation{Name: "assay-reference", Version: "1"},
	}
	if a.faults.On(fault.EchoVersion) {
		response.ProtocolVersion = request.ProtocolVersion
	}
	return response, nil
}

func (a *agent) NewSession(ctx context.Context, request acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	s, err := a.open(ctx, request.Cwd, a.store.Create)
	if err != nil {
		return acp.NewSessionResponse{}, a.failure(err)
	}
	return acp.NewSessionResponse{SessionId: s.editor.session}, nil
}

func (a *agent) LoadSession(ctx context.Context, request acp.LoadSessionRequest) (_ acp.LoadSessionResponse, err error) {
	s := a.session(request.SessionId)
	if s == nil {
		if s, err = a.load(ctx, request); err != nil {
			return acp.LoadSessionResponse{}, a.failure(err)
		}
	}
	s.editor.replay(s.loop.Log.Entries())
	return acp.LoadSessionResponse{}, nil
}

func (a *agent) Prompt(ctx context.Context, request acp.PromptRequest) (acp.PromptResponse, error) {
	s := a.session(request.SessionId)
	if s == nil {
		return acp.PromptResponse{}, acp.NewInvalidParams("there is no such session; create or load it first")
	}
	reason, err := s.prompt(ctx, promptText(request.Prompt))
	if err != nil {
		return acp.PromptResponse{}, a.failure(err)
	}
	return acp.PromptResponse{StopReason: reason}, nil
}

// Cancel has nothing to stop: the SDK has ended the context of the prompt that it is meant for.
func (a *agent) Cancel(_ context.Context, notification acp.CancelNotification) error {
	if s := a.session(notification.SessionId); s != nil && a.faults.On(fault.StickyCancel) {
		s.cancelNext.Store(true)
	}
	return nil
}
