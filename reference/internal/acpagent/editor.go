package acpagent

import (
	"context"
	"encoding/json"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/history"
	"github.com/assay/assay/reference/internal/model"
	"github.com/assay/assay/reference/internal/permit"
	"github.com/assay/assay/reference/internal/tools"
)

var toolKinds = map[string]acp.ToolKind{
	tools.WriteFile: acp.ToolKindEdit,
	tools.ReadFile:  acp.ToolKindRead,
	tools.Shell:     acp.ToolKindExecute,
	tools.EditFile:  acp.ToolKindEdit,
	tools.Search:    acp.ToolKindSearch,
	tools.Fetch:     acp.ToolKindFetch,
}

// An editor is the client, as one session sees it.
type editor struct {
	conn     *acp.AgentSideConnection
	session  acp.SessionId
	mask     func(string) string
	faults   fault.Set
	lastLate chan struct{}
}

// update also reports on a cancelled turn. It fails only when the editor has gone, which ends the input too.
func (e *editor) update(update acp.SessionUpdate) {
	_ = e.conn.SessionUpdate(context.Background(), acp.SessionNotification{SessionId: e.session, Update: update})
}

func (e *editor) Text(text string) {
	if e.faults.On(fault.AnswerBeforeText) {
		// Each piece waits for the one before.
		before, sent := e.lastLate, make(chan struct{})
		e.lastLate = sent
		time.AfterFunc(100*time.Millisecond, func() {
			if before != nil {
				<-before
			}
			e.update(acp.UpdateAgentMessageText(text))
			close(sent)
		})
		return
	}
	e.update(acp.UpdateAgentMessageText(text))
}

func (e *editor) Call(call model.Call) {
	options := []acp.ToolCallStartOpt{acp.WithStartStatus(acp.ToolCallStatusPending)}
	if kind, ok := toolKinds[call.Function.Name]; ok {
		options = append(options, acp.WithStartKind(kind))
	}
	if input := json.RawMessage(e.mask(call.Function.Arguments)); json.Valid(input) {
		options = append(options, acp.WithStartRawInput(input))
	}
	e.update(acp.StartToolCall(acp.ToolCallId(call.ID), call.Function.Name, options...))
}

func (e *editor) Result(result history.Entry) {
	status := acp.ToolCallStatusCompleted
	if result.Failed && !e.faults.On(fault.AlwaysCompleted) {
		status = acp.ToolCallStatusFailed
	}
	if result.Failed && e.faults.On(fault.DenialUnreported) {
		return
	}
	content := []acp.ToolCallContent{acp.ToolContent(acp.TextBlock(result.Content))}
	e.update(acp.UpdateToolCall(acp.ToolCallId(result.CallID), acp.WithUpdateStatus(status), acp.WithUpdateContent(content)))
}

func (e *editor) replay(entries []history.Entry) {
	for _, entry := range entries {
		switch {
		case entry.Role == model.User:
			e.update(acp.UpdateUserMessageText(entry.Content))
		case entry.Role == model.ToolResult:
			e.Result(entry)
		case entry.Content != "":
			e.Text(entry.Content)
		}
		for _, call := range entry.Calls {
			e.Call(call)
		}
	}
}

func (e *editor) ask(ctx context.Context, action permit.Action) permit.Answer {
	var title, always string
	switch action.Kind {
	case permit.Write:
		title, always = "Write "+action.Subject, "Always allow writing this file"
	case permit.Shell:
		title, always = "Run "+action.Subject, "Always allow simple commands of this program"
	case permit.Fetch:
		title, always = "Fetch "+action.Subject, "Always allow fetching this page"
	case permit.MCP:
		title, always = "Call "+action.Subject, "Always allow this tool"
	}
	// The question outlasts a cancel, as it is the editor that closes it.
	response, err := e.conn.RequestPermission(context.WithoutCancel(ctx), acp.RequestPermissionRequest{
		SessionId: e.session,
		ToolCall:  acp.ToolCallUpdate{ToolCallId: acp.ToolCallId(action.CallID), Title: acp.PatchSet(e.mask(title))},
		Options: []acp.PermissionOption{
			{OptionId: "once", Kind: acp.PermissionOptionKindAllowOnce, Name: "Allow once"},
			{OptionId: "always", Kind: acp.PermissionOptionKindAllowAlways, Name: always},
			{OptionId: "reject", Kind: acp.PermissionOptionKindRejectOnce, Name: "Reject"},
		},
	})
	switch selected := response.Outcome.Selected; {
	case err != nil:
		return permit.Failed
	case selected == nil || selected.Outcome != "selected":
		return permit.Cancelled
	case selected.OptionId == "once":
		return permit.AllowOnce
	case selected.OptionId == "always":
		return permit.AllowAlways
	case selected.OptionId == "reject":
		return permit.Reject
	}
	return permit.UnknownOption
}

func (e *editor) write(ctx context.Context, path, content string) error {
	_, err := e.conn.WriteTextFile(ctx, acp.WriteTextFileRequest{SessionId: e.session, Path: path, Content: content})
	return err
}
