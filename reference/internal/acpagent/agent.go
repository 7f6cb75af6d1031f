// Package acpagent serves an editor over version 1 of the Agent Client Protocol.
// It takes text prompts.
package acpagent

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/assay/assay/reference/internal/core"
	"github.com/assay/assay/reference/internal/fault"
)

const (
	protocolVersion = 1
	internalError   = -32603
	// loginMethod uses the key of the environment, so there is nothing for it to do.
	loginMethod = "api-key"
)

var errNoSession = acp.NewInvalidParams("there is no such session; create or load it first")

type agent struct {
	// Agent is nil: the screen lets through only the methods that are defined here.
	acp.Agent
	core   *core.Agent
	faults fault.Set
	conn   *acp.AgentSideConnection

	mu         sync.Mutex
	offers     acp.ClientCapabilities
	needsLogin bool
}

// Run serves until the input or ctx ends, and then ends every turn and command. It takes charge of all
// children of the process, so it needs a process of its own. With login, sessions wait for authenticate.
func Run(ctx context.Context, settings core.Settings, login bool, in io.Reader, out io.Writer) error {
	shared, err := core.New(settings)
	if err != nil {
		return err
	}
	a := &agent{core: shared, faults: settings.Faults, needsLogin: login}
	settings.Log("ready")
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
	return errors.Join(err, shared.Close())
}

func (a *agent) session(id acp.SessionId) *core.Session { return a.core.Session(string(id)) }

func (a *agent) failure(err error) error {
	return acp.NewRequestError(internalError, a.core.Mask(err.Error()), nil)
}

func (a *agent) Initialize(_ context.Context, request acp.InitializeRequest) (acp.InitializeResponse, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.offers = request.ClientCapabilities
	response := acp.InitializeResponse{
		ProtocolVersion: protocolVersion,
		AgentCapabilities: acp.AgentCapabilities{LoadSession: true, McpCapabilities: acp.McpCapabilities{Http: true}, SessionCapabilities: acp.SessionCapabilities{
			Resume: &acp.SessionResumeCapabilities{}, Close: &acp.SessionCloseCapabilities{},
		}},
		AuthMethods: []acp.AuthMethod{{Agent: &acp.AuthMethodAgent{Id: loginMethod, Name: "The key in OPENAI_API_KEY"}}},
		AgentInfo:   &acp.Implementation{Name: "assay-reference", Version: "1"},
	}
	if a.faults.On(fault.EchoVersion) {
		response.ProtocolVersion = request.ProtocolVersion
	}
	return response, nil
}

func (a *agent) Authenticate(_ context.Context, request acp.AuthenticateRequest) (acp.AuthenticateResponse, error) {
	if request.MethodId != loginMethod && !a.faults.On(fault.AnyLogin) {
		return acp.AuthenticateResponse{}, acp.NewInvalidParams("there is no such method")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.needsLogin = false
	return acp.AuthenticateResponse{}, nil
}

func (a *agent) Prompt(ctx context.Context, request acp.PromptRequest) (acp.PromptResponse, error) {
	s := a.session(request.SessionId)
	if s == nil {
		return acp.PromptResponse{}, errNoSession
	}
	end, err := s.Prompt(ctx, promptText(request.Prompt))
	if err != nil {
		return acp.PromptResponse{}, a.failure(err)
	}
	return acp.PromptResponse{StopReason: stopReasons[end]}, nil
}

// Cancel has nothing to stop: the SDK has ended the context of the prompt that it is meant for.
func (a *agent) Cancel(_ context.Context, notification acp.CancelNotification) error {
	if s := a.session(notification.SessionId); s != nil {
		s.NoteStop()
	}
	return nil
}
