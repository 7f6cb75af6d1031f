package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/assay/assay/cmd/assay/internal/redact"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/scenario"
)

// A session follows the first ACP session that gets a prompt. It holds text as it came, in memory only.
type session struct {
	redactor *redact.Redactor
	// changed is called when an answered turn is new or different.
	changed func()
	id      string
	// opening has the folders of sessions by the id of their request, and folders by their own.
	opening, folders map[string]string
	workspace        workspace
	turns            []*turn
	// open has the turns that wait for their answer, by the id of their request.
	open      map[string]*turn
	questions map[string]question
	// exact has the calls in the model's traffic, by id.
	exact map[string]ModelCall
}

// A question is a permission request that is open.
type question struct {
	turn    *turn
	options jsonrpc.Options
}

type turn struct {
	prompt              []jsonrpc.Block
	replies             []*reply
	calls               map[string]*toolCall
	steps               []scenario.Step
	cancelled, answered bool
	// modelCalls are the turn's calls in the model's traffic, for an agent that gives the editor other ids.
	modelCalls []ModelCall
}

type reply struct {
	text   strings.Builder
	calls  []*toolCall
	stall  bool
	status int
}

func newSession(redactor *redact.Redactor) *session {
	return &session{redactor: redactor, open: map[string]*turn{}, opening: map[string]string{}, folders: map[string]string{},
		questions: map[string]question{}, exact: map[string]ModelCall{}}
}

// current returns the turn that waits for its answer, if any.
func (s *session) current() *turn {
	if n := len(s.turns); n > 0 && !s.turns[n-1].answered {
		return s.turns[n-1]
	}
	return nil
}

func (s *session) fromEditor(m jsonrpc.Message) {
	params := jsonrpc.Decode[jsonrpc.ACP](m.Params)
	switch m.Method {
	case "session/new", "session/load", "session/resume", "session/fork":
		s.opening[string(m.ID)] = params.Cwd
		for _, server := range params.MCPServers {
			for _, pair := range slices.Concat(server.Env, server.Headers) {
				s.redactor.AddVariable(pair.Name, pair.Value)
			}
		}
		s.folders[params.SessionID] = params.Cwd
	case "session/prompt":
		s.prompted(string(m.ID), params)
	case "session/cancel":
		if t := s.current(); t != nil && params.SessionID == s.id && !t.cancelled {
			t.steps = append(t.steps, scenario.Step{At: s.cancelEvent(t), Do: scenario.Cancel})
			t.cancelled = true
		}
	case "":
		if q, open := s.questions[string(m.ID)]; open {
			delete(s.questions, string(m.ID))
			s.decided(q, jsonrpc.Decode[jsonrpc.ACP](m.Result).Outcome.OptionID)
		}
	}
}

func (s *session) prompted(request string, params jsonrpc.ACP) {
	if len(s.turns) == 0 {
		s.id = params.SessionID
		s.workspace = newWorkspace(s.folders[s.id], s.redactor)
	}
	if params.SessionID != s.id {
		return
	}
	t := &turn{calls: map[string]*toolCall{}}
	for _, b := range params.Prompt {
		attached := cmp.Or(b.Resource, &b)
		s.workspace.study(strings.TrimPrefix(attached.URI, "file://"))
		t.prompt = append(t.prompt, *attached)
	}
	s.turns, s.open[request] = append(s.turns, t), t
}

// cancelEvent names the moment, and makes the model stall if nothing else would hold a replay there.
func (s *session) cancelEvent(t *turn) scenario.Event {
	for _, q := range s.questions {
		if q.turn == t {
			return scenario.Asked
		}
	}
	for _, call := range t.calls {
		if !call.ended() && call.action(s.workspace, s.exact[call.id]).Shell != "" {
			return scenario.Running
		}
	}
	t.speaking().stall = true
	return scenario.Streaming
}

var deeds = map[string]scenario.UserAction{
	"allow_once": scenario.Allow, "allow_always": scenario.AllowAlways, "reject_once": scenario.Reject, "reject_always": scenario.Reject,
}

func (s *session) decided(q question, chosen string) {
	step := scenario.Step{Do: cmp.Or(deeds[q.options.KindOf(chosen)], scenario.Dismiss)}
	if step.Do == scenario.Dismiss && q.turn.cancelled {
		return
	}
	if q.turn.answered {
		step.At = scenario.Answered
		s.changed()
	}
	q.turn.steps = append(q.turn.steps, step)
}

func (s *session) fromAgent(m jsonrpc.Message) {
	params := jsonrpc.Decode[jsonrpc.ACP](m.Params)
	t := s.current()
	switch {
	case m.Method == "":
		s.responded(m)
	case t == nil || params.SessionID != s.id:
	case m.Method == "session/request_permission":
		s.toolUpdate(t, params.ToolCall)
		s.questions[string(m.ID)] = question{t, params.Options}
	case m.Method == "fs/read_text_file":
		s.workspace.keep(params.Path)
	case params.Update.SessionUpdate == "agent_message_chunk":
		t.speaking().text.WriteString(jsonrpc.Decode[jsonrpc.Block](params.Update.Content).Text)
	case params.Update.SessionUpdate == "tool_call", t.calls[params.Update.ToolCallID] != nil:
		s.toolUpdate(t, params.Update)
	}
}

func (s *session) responded(m jsonrpc.Message) {
	if folder, ok := s.opening[string(m.ID)]; ok {
		delete(s.opening, string(m.ID))
		s.folders[jsonrpc.Decode[jsonrpc.ACP](m.Result).SessionID] = folder
	}
	if t := s.open[string(m.ID)]; t != nil {
		delete(s.open, string(m.ID))
		t.answered = true
		s.changed()
	}
}

// answered leaves out open turns, whose text may end in the middle of a secret.
func (s *session) answered() []*turn {
	return slices.DeleteFunc(slices.Clone(s.turns), func(t *turn) bool { return !t.answered })
}

func (s *session) toolUpdate(t *turn, u jsonrpc.Update) {
	call := t.calls[u.ToolCallID]
	if call == nil || call.ended() && u.SessionUpdate == "tool_call" {
		call = &toolCall{id: u.ToolCallID}
		t.add(call)
	}
	call.merge(u)
	// What a tool is given or gives back is not all recorded, but the model may repeat a secret from it.
	for _, part := range []json.RawMessage{u.RawInput, u.Content, u.RawOutput} {
		s.redactor.Learn(part)
	}
	for _, name := range append(redact.SecretFiles(string(u.RawInput)), call.location) {
		s.workspace.study(name)
	}
	if call.status == "completed" {
		s.workspace.note(call.action(s.workspace, s.exact[call.id]))
	}
}

// speaking returns the reply that more text belongs to.
func (t *turn) speaking() *reply {
	if n := len(t.replies); n == 0 || len(t.replies[n-1].calls) > 0 || t.replies[n-1].status != 0 {
		t.replies = append(t.replies, &reply{})
	}
	return t.replies[len(t.replies)-1]
}

// add takes a call for part of the last reply while another call of that reply is open.
func (t *turn) add(call *toolCall) {
	t.calls[call.id] = call
	n := len(t.replies)
	if n == 0 || !slices.ContainsFunc(t.replies[n-1].calls, func(c *toolCall) bool { return !c.ended() }) {
		if t.speaking().stall {
			t.steps = append(t.steps, scenario.Step{Do: scenario.Release})
		}
	}
	last := t.replies[len(t.replies)-1]
	last.calls = append(last.calls, call)
}

func (s *session) modelAsked(q ModelRequest) {
	for i, call := range q.SincePrompt {
		seen, known := s.exact[call.ID]
		if known && seen.Name == call.Name && seen.Input == call.Input && bytes.Equal(seen.Args, call.Args) {
			q.SincePrompt[i] = seen
		} else if q.Misfits != nil {
			q.SincePrompt[i].malformed = q.Misfits(call)
		}
	}
	for i, call := range q.Earlier {
		q.Earlier[i].malformed = s.exact[call.ID].malformed
	}
	for _, call := range slices.Concat(q.Earlier, q.SincePrompt) {
		if call.ID != "" {
			s.exact[call.ID] = call
		}
	}
	if t := s.current(); t != nil && len(q.SincePrompt) > 0 {
		t.modelCalls = q.SincePrompt
	}
}

func (s *session) modelAnswered(status int) {
	if t := s.current(); t != nil && !t.cancelled && status >= 400 && status <= 599 {
		t.replies = append(t.replies, &reply{status: status})
	}
}
