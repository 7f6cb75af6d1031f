package editor

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode/utf8"
)

// A Message is one line, in either direction.
type Message struct {
	// N is the position among all messages, from 0.
	N         int
	FromAgent bool
	// Line has no line feed.
	Line []byte
	// Valid means a JSON-RPC 2.0 request, notification or response in UTF-8.
	// The fields below are empty otherwise.
	Valid          bool
	ID             json.RawMessage
	Method         string
	Params, Result json.RawMessage
	Error          *Error
}

// An Error is the error member of a response.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// An Update is what checks need of a session/update.
type Update struct {
	SessionID string
	// Kind is the sessionUpdate member, and Text that of a text chunk.
	Kind, Text         string
	ToolCallID, Status string
}

func parse(line []byte) Message {
	invalid := Message{Line: line}
	// A struct would match names in any case, which JSON-RPC does not.
	members := lenient[map[string]json.RawMessage](line)
	if !utf8.Valid(line) || lenient[string](members["jsonrpc"]) != "2.0" {
		return invalid
	}
	m := Message{
		Line: line, Valid: true, ID: members["id"], Method: lenient[string](members["method"]),
		Params: members["params"], Result: members["result"],
	}
	if given(members["error"]) {
		var parts struct {
			Code    *int
			Message *string
		}
		if json.Unmarshal(members["error"], &parts) != nil || parts.Code == nil || parts.Message == nil {
			return invalid
		}
		m.Error = &Error{*parts.Code, *parts.Message}
	}
	if !m.wellFormed() {
		return invalid
	}
	return m
}

// given lets null stand for a member that is left out, as many serializers write it.
func given(member json.RawMessage) bool { return member != nil && string(member) != "null" }

// wellFormed applies sections 4 and 5 of JSON-RPC 2.0.
func (m Message) wellFormed() bool {
	startsWith := func(value json.RawMessage, anyOf string) bool { return bytes.ContainsAny(value[:1], anyOf) }
	switch {
	case given(m.ID) && !startsWith(m.ID, `"-0123456789`):
		return false
	case m.Method != "":
		return !given(m.Result) && m.Error == nil && (!given(m.Params) || startsWith(m.Params, "{["))
	case m.Error != nil:
		return m.ID != nil && !given(m.Result)
	}
	return m.ID != nil && m.Result != nil
}

// lenient decodes what fits. Members that are missing or of another type stay zero.
func lenient[T any](raw []byte) (value T) {
	_ = json.Unmarshal(raw, &value)
	return value
}

// Update reads a session/update.
func (m Message) Update() (Update, bool) {
	if m.Method != "session/update" {
		return Update{}, false
	}
	params := lenient[struct {
		SessionID string
		Update    struct {
			SessionUpdate, ToolCallID, Status string
			Content                           struct{ Text string }
		}
	}](m.Params)
	u := params.Update
	return Update{SessionID: params.SessionID, Kind: u.SessionUpdate, Text: u.Content.Text, ToolCallID: u.ToolCallID, Status: u.Status}, true
}

// Answers reports whether this is the agent's response to our request. The agent's own requests may use the same ids.
func (m Message) Answers(id int) bool {
	return m.FromAgent && m.Method == "" && string(m.ID) == strconv.Itoa(id)
}

// IsPermissionRequest reports whether the agent asks for permission.
func (m Message) IsPermissionRequest() bool {
	return m.FromAgent && m.ID != nil && m.Method == "session/request_permission"
}

// StopReason reads the response to a prompt.
func (m Message) StopReason() string {
	return lenient[struct{ StopReason string }](m.Result).StopReason
}

// Initialized reads the response to initialize.
func (m Message) Initialized() (version int, loadSession bool) {
	result := lenient[struct {
		ProtocolVersion   int
		AgentCapabilities struct{ LoadSession bool }
	}](m.Result)
	return result.ProtocolVersion, result.AgentCapabilities.LoadSession
}

// SessionID is the session that a result or the parameters name.
func (m Message) SessionID() string {
	body := m.Result
	if m.Method != "" {
		body = m.Params
	}
	return lenient[struct{ SessionID string }](body).SessionID
}
