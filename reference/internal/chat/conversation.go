package chat

import (
	"strings"

	"github.com/assay/assay/vectors/wire"
)

// format is the version of the store's files.
const format = 1

// The limits of the body chat.session.
const (
	maxTurns     = 64
	maxTurnBytes = 64 << 10
)

const (
	kindMeta  = "meta"
	kindTurn  = "turn"
	kindEvent = "ev"
	kindCut   = "cut"
	kindEnd   = "end"

	roleUser      = "user"
	roleAssistant = "assistant"

	stateRunning     = "running"
	stateDone        = "done"
	stateFailed      = "failed"
	stateCancelled   = "cancelled"
	stateInterrupted = "interrupted"
)

// A record is one line of a conversation's file.
type record struct {
	Kind      string  `json:"k"`
	Version   int     `json:"v,omitempty"`
	Workspace string  `json:"workspaceId,omitempty"`
	Role      string  `json:"role,omitempty"`
	Text      *string `json:"text,omitempty"`
	Event     string  `json:"e,omitempty"`
	State     string  `json:"state,omitempty"`
}

func turn(role, text string) record { return record{Kind: kindTurn, Role: role, Text: &text} }

// A conversation is what the records of one file add up to.
type conversation struct {
	workspace  string
	state      string
	events     []string
	eventBytes int
	capped     bool
	turns      []wire.Turn // only as much as chat.session can show
	turnsCut   bool
}

// apply skips a record that it could not serve.
func (c *conversation) apply(r record) {
	switch {
	case r.Kind == kindMeta && c.workspace == "":
		c.workspace, c.state = r.Workspace, stateRunning
	case r.Kind == kindTurn && r.Text != nil && (r.Role == roleUser || r.Role == roleAssistant):
		c.state = stateRunning
		c.turns = append(c.turns, wire.Turn{Role: r.Role, Text: clip(*r.Text, maxTurnBytes)})
		c.turnsCut = c.turnsCut || len(*r.Text) > maxTurnBytes || len(c.turns) > maxTurns
		c.turns = c.turns[max(0, len(c.turns)-maxTurns):]
	case r.Kind == kindEvent && r.Event != "":
		c.events = append(c.events, r.Event)
		c.eventBytes += len(r.Event)
	case r.Kind == kindCut:
		c.capped = true
	case r.Kind == kindEnd && (r.State == stateDone || r.State == stateFailed || r.State == stateCancelled):
		c.state = r.State
	}
}

// clip cuts text to at most limit bytes, between characters.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.Clone(strings.ToValidUTF8(text[:limit], ""))
}
