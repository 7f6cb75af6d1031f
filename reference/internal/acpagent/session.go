package acpagent

import (
	"context"
	"strings"

	"github.com/coder/acp-go-sdk"

	"github.com/assay/assay/reference/internal/core"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/turn"
)

var stopReasons = map[turn.End]acp.StopReason{
	turn.Finished:     acp.StopReasonEndTurn,
	turn.OutOfTokens:  acp.StopReasonMaxTokens,
	turn.OutOfReplies: acp.StopReasonMaxTurnRequests,
	turn.Refused:      acp.StopReasonRefusal,
	turn.Cancelled:    acp.StopReasonCancelled,
}

func (a *agent) editor(id acp.SessionId) *editor {
	return &editor{conn: a.conn, session: id, mask: a.core.Mask, faults: a.faults}
}

// open starts a new session if id is empty.
func (a *agent) open(ctx context.Context, id acp.SessionId, dir string, servers []acp.McpServer) (*core.Session, error) {
	e := a.editor(id)
	opening := core.Opening{ID: string(id), Dir: dir, View: e, Ask: e.ask, MCPServers: a.mcpEntries(servers)}
	a.mu.Lock()
	offers, needsLogin := a.offers, a.needsLogin
	a.mu.Unlock()
	if needsLogin {
		return nil, acp.NewAuthRequired(nil)
	}
	if offers.Fs.WriteTextFile {
		opening.Write = e.write
	}
	if offers.Terminal {
		opening.Execute = e.execute
	}
	s, err := a.core.Open(ctx, opening)
	if err != nil {
		return nil, a.failure(err)
	}
	if id == "" {
		e.session = acp.SessionId(s.ID)
	}
	return s, nil
}

func (a *agent) reopen(ctx context.Context, id acp.SessionId, dir string, servers []acp.McpServer) (*core.Session, error) {
	if id == "" {
		return nil, errNoSession
	}
	if s := a.session(id); s != nil {
		return s, nil
	}
	return a.open(ctx, id, dir, servers)
}

func (a *agent) NewSession(ctx context.Context, request acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	s, err := a.open(ctx, "", request.Cwd, request.McpServers)
	if err != nil {
		return acp.NewSessionResponse{}, err
	}
	return acp.NewSessionResponse{SessionId: acp.SessionId(s.ID), Modes: modeState(s), ConfigOptions: a.options(s.Mode())}, nil
}

func (a *agent) LoadSession(ctx context.Context, request acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	s, err := a.reopen(ctx, request.SessionId, request.Cwd, request.McpServers)
	if err != nil {
		return acp.LoadSessionResponse{}, err
	}
	a.editor(request.SessionId).replay(s.Entries())
	return acp.LoadSessionResponse{Modes: modeState(s), ConfigOptions: a.options(s.Mode())}, nil
}

func (a *agent) ResumeSession(ctx context.Context, request acp.ResumeSessionRequest) (acp.ResumeSessionResponse, error) {
	s, err := a.reopen(ctx, request.SessionId, request.Cwd, request.McpServers)
	if err != nil {
		return acp.ResumeSessionResponse{}, err
	}
	if a.faults.On(fault.ResumeReplays) {
		a.editor(request.SessionId).replay(s.Entries())
	}
	return acp.ResumeSessionResponse{Modes: modeState(s), ConfigOptions: a.options(s.Mode())}, nil
}

func (a *agent) CloseSession(_ context.Context, request acp.CloseSessionRequest) (acp.CloseSessionResponse, error) {
	s := a.session(request.SessionId)
	if s == nil {
		return acp.CloseSessionResponse{}, errNoSession
	}
	if err := a.core.CloseSession(s); err != nil {
		return acp.CloseSessionResponse{}, a.failure(err)
	}
	return acp.CloseSessionResponse{}, nil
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
