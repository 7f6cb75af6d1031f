package editor

import (
	"encoding/json"
	"strconv"

	"github.com/assay/assay/internal/jsonrpc"
)

// object is JSON that is only ever written.
type object = map[string]any

// Request queues a request. Ids count from 1. It panics if params cannot be encoded as JSON.
func (e *Editor) Request(method string, params any) (id int) {
	id = int(e.lastID.Add(1))
	e.SendLine(jsonrpc.Request(json.RawMessage(strconv.Itoa(id)), method, params))
	return id
}

// Notify is Request for a notification.
func (e *Editor) Notify(method string, params any) {
	e.SendLine(jsonrpc.Request(nil, method, params))
}

// Initialize proposes a protocol version and offers the configured capabilities.
func (e *Editor) Initialize(version int) (id int) {
	return e.Request("initialize", object{
		"protocolVersion": version,
		"clientInfo":      object{"name": "assay", "version": "1"},
		"clientCapabilities": object{
			"fs":       object{"readTextFile": e.cfg.ReadFiles, "writeTextFile": e.cfg.WriteFiles},
			"terminal": e.cfg.Terminal,
			"session":  object{"configOptions": object{"boolean": object{}}},
		},
	})
}

// NewSession asks for a session with the configured MCP servers.
func (e *Editor) NewSession(cwd string) (id int) {
	return e.Request("session/new", object{"cwd": cwd, "mcpServers": e.mcpServers()})
}

// LoadSession asks for an earlier session.
func (e *Editor) LoadSession(session, cwd string) (id int) {
	return e.Request("session/load", object{"sessionId": session, "cwd": cwd, "mcpServers": e.mcpServers()})
}

// Prompt starts a turn.
func (e *Editor) Prompt(session, text string) (id int) {
	return e.Request("session/prompt", object{"sessionId": session, "prompt": []object{{"type": "text", "text": text}}})
}

// Cancel sends only the notification. Answering open permission requests is the caller's choice.
func (e *Editor) Cancel(session string) {
	e.Notify("session/cancel", object{"sessionId": session})
}

// Authenticate logs in by a method that the agent has offered.
func (e *Editor) Authenticate(method string) (id int) {
	return e.Request("authenticate", object{"methodId": method})
}

// ResumeSession is LoadSession without the replay.
func (e *Editor) ResumeSession(session, cwd string) (id int) {
	return e.Request("session/resume", object{"sessionId": session, "cwd": cwd, "mcpServers": e.mcpServers()})
}

// CloseSession ends a session's work. Answering open permission requests is the caller's choice.
func (e *Editor) CloseSession(session string) (id int) {
	return e.Request("session/close", object{"sessionId": session})
}

// SetMode switches a session's mode.
func (e *Editor) SetMode(session, mode string) (id int) {
	return e.Request("session/set_mode", object{"sessionId": session, "modeId": mode})
}

// SetConfigOption selects one of an option's values.
func (e *Editor) SetConfigOption(session, option, value string) (id int) {
	return e.Request("session/set_config_option", object{"sessionId": session, "configId": option, "value": value})
}

// SetBooleanOption switches an option whose type is boolean.
func (e *Editor) SetBooleanOption(session, option string, value bool) (id int) {
	return e.Request("session/set_config_option", object{"sessionId": session, "configId": option, "type": "boolean", "value": value})
}
