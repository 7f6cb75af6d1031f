package editor

import (
	"encoding/json"
	"fmt"
	"strconv"
)

// object is JSON that is only ever written.
type object = map[string]any

type envelope struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  any             `json:"params,omitempty"`
	Result  any             `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

func (e *Editor) send(message envelope) {
	message.JSONRPC = "2.0"
	line, err := json.Marshal(message)
	if err != nil {
		panic(fmt.Sprintf("editor: the parameters of %s are not JSON: %v", message.Method, err))
	}
	e.SendLine(line)
}

// Request queues a request. Ids count from 1. It panics if params cannot be encoded as JSON.
func (e *Editor) Request(method string, params any) (id int) {
	id = int(e.lastID.Add(1))
	e.send(envelope{ID: json.RawMessage(strconv.Itoa(id)), Method: method, Params: params})
	return id
}

// Notify is Request for a notification.
func (e *Editor) Notify(method string, params any) {
	e.send(envelope{Method: method, Params: params})
}

// Initialize proposes a protocol version and offers the configured capabilities.
func (e *Editor) Initialize(version int) (id int) {
	return e.Request("initialize", object{
		"protocolVersion": version,
		"clientInfo":      object{"name": "assay", "version": "1"},
		"clientCapabilities": object{
			"fs":       object{"readTextFile": e.cfg.ReadFiles, "writeTextFile": e.cfg.WriteFiles},
			"terminal": e.cfg.Terminal,
		},
	})
}

// NewSession asks for a session with no MCP servers.
func (e *Editor) NewSession(cwd string) (id int) {
	return e.Request("session/new", object{"cwd": cwd, "mcpServers": []object{}})
}

// LoadSession asks for an earlier session.
func (e *Editor) LoadSession(session, cwd string) (id int) {
	return e.Request("session/load", object{"sessionId": session, "cwd": cwd, "mcpServers": []object{}})
}

// Prompt starts a turn.
func (e *Editor) Prompt(session, text string) (id int) {
	return e.Request("session/prompt", object{"sessionId": session, "prompt": []object{{"type": "text", "text": text}}})
}

// Cancel sends only the notification. Answering open permission requests is the caller's choice.
func (e *Editor) Cancel(session string) {
	e.Notify("session/cancel", object{"sessionId": session})
}
