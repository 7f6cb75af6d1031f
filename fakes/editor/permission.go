package editor

import (
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/assay/assay/internal/jsonrpc"
)

// The kinds of permission option.
const (
	AllowOnce    = "allow_once"
	AllowAlways  = "allow_always"
	RejectOnce   = "reject_once"
	RejectAlways = "reject_always"
)

// A Permission is a request of the agent that is held until it is answered.
// Only its first answer is sent, but for Reopen.
type Permission struct {
	answered atomic.Bool
	editor   *Editor
	request  Message
	params   jsonrpc.ACP
}

// Permission returns the means to answer a permission request.
func (e *Editor) Permission(m Message) *Permission {
	return &Permission{editor: e, request: m, params: members(m.Params)}
}

// ToolCallID names the call that the request is about.
func (p *Permission) ToolCallID() string { return p.params.ToolCall.ToolCallID }

// Choose selects the first option of a kind. If none is offered it sends nothing and returns false.
func (p *Permission) Choose(kind string) bool {
	id, offered := p.params.Options.Find(kind)
	if offered {
		p.Select(id)
	}
	return offered
}

// Select answers with an option id, offered or not.
func (p *Permission) Select(optionID string) {
	p.answer(object{"outcome": object{"outcome": "selected", "optionId": optionID}}, nil)
}

// answer sends only the first answer to a request.
func (p *Permission) answer(result any, failure *Error) {
	if !p.answered.Swap(true) {
		p.editor.reply(p.request, result, failure)
	}
}

// Reopen lets one more answer be sent, as a faulty editor does.
func (p *Permission) Reopen() { p.answered.Store(false) }

// Cancel answers with the outcome cancelled.
func (p *Permission) Cancel() {
	p.answer(object{"outcome": object{"outcome": "cancelled"}}, nil)
}

// Fail answers with a JSON-RPC error.
func (p *Permission) Fail() {
	p.answer(nil, &Error{Code: codeInternal, Message: "the editor could not ask the user"})
}

// Mentions reports whether the text is in a string of the request, or of any update so far about its tool call.
func (p *Permission) Mentions(text string) bool {
	mentions := func(params json.RawMessage) bool { return holds(jsonrpc.Decode[any](params), text) }
	p.editor.mu.Lock()
	updates := p.editor.updates[[2]string{p.params.SessionID, p.ToolCallID()}]
	p.editor.mu.Unlock()
	return mentions(p.request.Params) || slices.ContainsFunc(updates, mentions)
}

// holds searches decoded JSON, because agents escape the same text in different ways.
func holds(value any, text string) bool {
	switch value := value.(type) {
	case string:
		return strings.Contains(value, text)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return holds(item, text) })
	case map[string]any:
		for name, member := range value {
			// Some agents key a patch by its path.
			if strings.Contains(name, text) || holds(member, text) {
				return true
			}
		}
	}
	return false
}
