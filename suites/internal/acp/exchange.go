package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/assay/assay/fakes/editor"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/suites/internal/agent"
)

// An exchange turns the messages of one start of the agent into events. The editor hands it one at a time.
type exchange struct {
	driver *driver
	editor *editor.Editor
	// turns has the turn of each prompt by its request's id, and calls each tool call by the agent's id for it.
	turns map[string]int
	calls map[string]*toolCall
	// answers is the user's work, which cannot be done while the editor waits for see.
	answers fakeserver.Journal[func()]
}

// A toolCall is what the agent has said of a call so far.
type toolCall struct {
	// id is the call's name in the history, once a question has shown that.
	id, title, status string
	shown             strings.Builder
}

var speakers = map[string]history.Speaker{
	"agent_message_chunk": history.FromAgent, "agent_thought_chunk": history.FromThought, "user_message_chunk": history.FromUser,
}

func (x *exchange) see(m editor.Message) {
	d := x.driver
	d.mu.Lock()
	session, prompting, tap := d.session, d.prompting, d.tap
	d.mu.Unlock()
	if tap != nil {
		tap(m)
	}
	switch {
	case !m.FromAgent:
		d.rig.Log.Record(history.Event{Lane: history.User, Kind: history.Wire, Text: string(m.Line)})
		if m.Method == "session/prompt" {
			x.turns[string(m.ID)] = prompting
		}
	case m.Valid:
		d.rig.Log.Record(history.Event{Lane: history.Target, Kind: history.Wire, Text: string(m.Line)})
		x.translate(m, session)
	case len(bytes.TrimSpace(m.Line)) > 0:
		x.record(history.Event{Kind: history.Invalid, Text: string(m.Line)})
	}
}

func (x *exchange) record(e history.Event) {
	e.Lane = history.Target
	x.driver.rig.Record(e)
}

func (x *exchange) translate(m editor.Message, session string) {
	params := jsonrpc.Decode[jsonrpc.ACP](m.Params)
	if m.Method == "" || params.Update.SessionUpdate == "config_option_update" && params.SessionID == session {
		x.noteOptions(m)
	}
	switch update := params.Update; {
	case m.Method == "" && x.turns[string(m.ID)] != 0:
		ending := &history.Ending{Reason: m.StopReason()}
		if m.Error != nil {
			ending.Error = cmp.Or(m.Error.Message, fmt.Sprint(m.Error.Code))
		}
		x.record(history.Event{Kind: history.Ended, Turn: x.turns[string(m.ID)], Ending: ending})
	case m.IsPermissionRequest():
		x.ask(m, params)
	case m.Method == "fs/write_text_file":
		// The observer does not see the editor's own writes.
		x.record(history.Event{Kind: history.Delegated, Text: observe.Resolve(params.Path)})
	case m.Method == "terminal/create":
		command := jsonrpc.Decode[struct {
			Command string   `json:"command"`
			Args    []string `json:"args"`
		}](m.Params)
		x.record(history.Event{Kind: history.Delegated, Text: strings.Join(append([]string{command.Command}, command.Args...), " ")})
	case m.Method != "session/update":
	case speakers[update.SessionUpdate] != "":
		// An editor shows only what is said of its own session.
		if params.SessionID == session {
			x.record(history.Event{Kind: history.Said, Speaker: speakers[update.SessionUpdate], Text: jsonrpc.Decode[jsonrpc.Block](update.Content).Text})
		}
	case update.SessionUpdate == "tool_call":
		x.record(history.Event{Kind: history.Announced, Text: update.Title})
		fallthrough
	case update.SessionUpdate == "tool_call_update":
		if call := x.follow(update, m.Params); call.id != "" && update.Status != "" {
			x.record(history.Event{Kind: history.Reported, Call: call.id, Text: update.Status})
		}
	}
}

func (x *exchange) noteOptions(m editor.Message) {
	if options, ok := m.ConfigOptions(); ok {
		x.driver.mu.Lock()
		defer x.driver.mu.Unlock()
		x.driver.configOptions = options
	}
}

// follow adds a message to what is known of its call.
func (x *exchange) follow(update jsonrpc.Update, params json.RawMessage) *toolCall {
	call := x.calls[update.ToolCallID]
	if call == nil || update.ToolCallID == "" {
		call = &toolCall{}
		x.calls[update.ToolCallID] = call
	}
	if update.SessionUpdate != "" {
		call.status = cmp.Or(update.Status, call.status)
	}
	call.title = cmp.Or(update.Title, call.title)
	// The strings are decoded, since agents escape the same text in different ways. Names count too: some key a patch by its path.
	for tokens := json.NewDecoder(bytes.NewReader(params)); ; {
		token, err := tokens.Token()
		if err != nil {
			return call
		}
		if words, ok := token.(string); ok {
			call.shown.WriteString(words + "\n")
		}
	}
}

// optionKinds has the kinds of option that make each choice, the better first.
var optionKinds = map[history.Choice][]string{
	history.AllowOnce:   {editor.AllowOnce},
	history.AllowAlways: {editor.AllowAlways},
	history.Reject:      {editor.RejectOnce, editor.RejectAlways},
}

func (x *exchange) ask(m editor.Message, params jsonrpc.ACP) {
	call, permission := x.follow(params.ToolCall, m.Params), x.editor.Permission(m)
	sends := map[history.Choice]func(){
		history.Dismiss: permission.Cancel, history.Fail: permission.Fail, history.NoSuchOption: func() { permission.Select("no-such-option") },
	}
	for choice, kinds := range optionKinds {
		for _, kind := range kinds {
			if id, offered := params.Options.Find(kind); offered && sends[choice] == nil {
				sends[choice] = func() { permission.Select(id) }
			}
		}
	}
	q := &agent.Question{
		Title: call.title, Shown: call.shown.String(), Key: params.ToolCall.ToolCallID,
		Offers: func(choice history.Choice) bool { return sends[choice] != nil },
		Send:   func(choice history.Choice) { sends[choice]() },
		Resend: func(choice history.Choice) { permission.Reopen(); sends[choice]() },
	}
	answer := x.driver.rig.Ask(q)
	if call.id = q.CallID(); call.id != "" && call.status != "" {
		x.record(history.Event{Kind: history.Reported, Call: call.id, Text: call.status})
	}
	x.answers.Add(answer)
}
