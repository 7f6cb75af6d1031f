package acp

import (
	"slices"
	"strings"

	"github.com/assay/assay/fakes/editor"
	"github.com/assay/assay/internal/text"
)

// The kinds of update that checks read.
const (
	userText   = "user_message_chunk"
	agentText  = "agent_message_chunk"
	thought    = "agent_thought_chunk"
	callStart  = "tool_call"
	callUpdate = "tool_call_update"
)

// updates lists the agent's updates of some kinds from a position on.
func (r *rig) updates(from int, kinds ...string) []editor.Update {
	var updates []editor.Update
	for _, m := range r.editor.Messages()[from:] {
		if update, ok := m.Update(); ok && m.FromAgent && slices.Contains(kinds, update.Kind) {
			updates = append(updates, update)
		}
	}
	return updates
}

// textSince is what an editor would show, so it leaves out what was said of another session.
func (r *rig) textSince(from int, kinds ...string) string {
	var all strings.Builder
	for _, update := range r.updates(from, kinds...) {
		if update.SessionID == r.session {
			all.WriteString(update.Text)
		}
	}
	return all.String()
}

// said is what the agent has told the user since the prompt.
func (t *turn) said() string { return t.rig.textSince(t.from, agentText) }

func (t *turn) outcome() string {
	if t.answer.Error != nil {
		return "the error " + text.Clip(t.answer.Error.Message, 300)
	}
	return "the stop reason " + t.answer.StopReason()
}

// lastStatus is what the agent has last reported of the call that the turn first asked about.
func (t *turn) lastStatus() (status string) {
	call := t.asks.All()[0].ToolCallID()
	for _, update := range t.rig.updates(t.from, callStart, callUpdate) {
		if update.ToolCallID == call && update.Status != "" {
			status = update.Status
		}
	}
	return status
}
