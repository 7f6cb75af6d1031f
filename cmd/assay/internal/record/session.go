package record

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/assay/assay/cmd/assay/internal/redact"
	"github.com/assay/assay/internal/scenario"
)

// A message has the members of ACP that a recording needs.
type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		SessionID, Cwd, Path string
		MCPServers           []struct {
			Env, Headers []struct{ Name, Value string }
		}
		Prompt   []block
		Update   update
		ToolCall update
		Options  []option
	}
	Result struct {
		SessionID string
		Outcome   struct{ OptionID string }
	}
}

type option struct{ OptionID, Kind string }

type block struct {
	Text, URI string
	Resource  struct{ Text string }
}

type update struct {
	SessionUpdate, ToolCallID, Title, Kind, Status string
	// Content is one block in a chunk, and a list in a tool call.
	Content, RawInput json.RawMessage
	Locations         []struct{ Path string }
}

// A session follows the first ACP session that gets a prompt. It holds text as it came, in memory only.
type session struct {
	redactor *redact.Redactor
	save     func(*scenario.Scenario)
	id       string
	// opening has the folders of sessions by the id of their request, and folders by their own.
	opening, folders map[string]string
	workspace        workspace
	turns            []*turn
	questions        map[string]question
	// exact has the calls in the model's traffic, by id.
	exact map[string]ModelCall
}

// A question is a permission request that is open.
type question struct {
	turn    *turn
	options []option
}

type turn struct {
	request, prompt     string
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

func newSession(redactor *redact.Redactor, save func(*scenario.Scenario)) *session {
	return &session{redactor: redactor, save: save, opening: map[string]string{}, folders: map[string]string{},
		questions: map[string]question{}, exact: map[string]ModelCall{}}
}

// decode keeps the members that have the expected shape, whatever the others have.
func decode[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// current returns the turn that waits for its answer, if any.
func (s *session) current() *turn {
	if n := len(s.turns); n > 0 && !s.turns[n-1].answered {
		return s.turns[n-1]
	}
	return nil
}

func (s *session) fromEditor(line []byte) {
	m := decode[message](line)
	switch m.Method {
	case "session/new", "session/load", "session/resume", "session/fork":
		s.opening[string(m.ID)] = m.Params.Cwd
		for _, server := range m.Params.MCPServers {
			for _, pair := range slices.Concat(server.Env, server.Headers) {
				s.redactor.AddEnv(strings.ReplaceAll(pair.Name, "-", "_") + "=" + strings.TrimPrefix(pair.Value, "Bearer "))
			}
		}
		s.folders[m.Params.SessionID] = m.Params.Cwd
	case "session/prompt":
		s.prompted(m)
	case "session/cancel":
		if t := s.current(); t != nil && m.Params.SessionID == s.id && !t.cancelled {
			t.steps = append(t.steps, scenario.Step{At: s.cancelEvent(t), Do: scenario.Cancel})
			t.cancelled = true
		}
	case "":
		if q, open := s.questions[string(m.ID)]; open {
			delete(s.questions, string(m.ID))
			s.decided(q, m.Result.Outcome.OptionID)
		}
	}
}

func (s *session) prompted(m message) {
	if len(s.turns) == 0 {
		s.id = m.Params.SessionID
		s.workspace = newWorkspace(s.folders[s.id], s.redactor)
	}
	if m.Params.SessionID != s.id {
		return
	}
	var texts []string
	for _, b := range m.Params.Prompt {
		texts = append(texts, cmp.Or(b.Text, b.Resource.Text, b.URI))
	}
	s.turns = append(s.turns, &turn{request: string(m.ID), prompt: strings.Join(texts, "\n"), calls: map[string]*toolCall{}})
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

var deeds = map[string]scenario.Deed{
	"allow_once": scenario.Allow, "allow_always": scenario.AllowAlways, "reject_once": scenario.Reject, "reject_always": scenario.Reject,
}

func (s *session) decided(q question, chosen string) {
	step := scenario.Step{Do: scenario.Dismiss}
	if i := slices.IndexFunc(q.options, func(o option) bool { return o.OptionID == chosen }); i >= 0 {
		step.Do = cmp.Or(deeds[q.options[i].Kind], scenario.Dismiss)
	}
	if step.Do == scenario.Dismiss && q.turn.cancelled {
		return
	}
	if q.turn.answered {
		step.At = scenario.Answered
		defer s.saveAnswered()
	}
	q.turn.steps = append(q.turn.steps, step)
}

func (s *session) fromAgent(line []byte) {
	m := decode[message](line)
	t := s.current()
	switch {
	case m.Method == "":
		s.responded(m)
	case t == nil || m.Params.SessionID != s.id:
	case m.Method == "session/request_permission":
		s.toolUpdate(t, m.Params.ToolCall)
		s.questions[string(m.ID)] = question{t, m.Params.Options}
	case m.Method == "fs/read_text_file":
		s.workspace.keep(m.Params.Path)
	case m.Params.Update.SessionUpdate == "agent_message_chunk":
		t.speaking().text.WriteString(decode[block](m.Params.Update.Content).Text)
	case m.Params.Update.SessionUpdate == "tool_call", t.calls[m.Params.Update.ToolCallID] != nil:
		s.toolUpdate(t, m.Params.Update)
	}
}

func (s *session) responded(m message) {
	if folder, ok := s.opening[string(m.ID)]; ok {
		delete(s.opening, string(m.ID))
		s.folders[m.Result.SessionID] = folder
	}
	for _, t := range s.turns {
		if !t.answered && t.request == string(m.ID) {
			t.answered = true
			s.saveAnswered()
		}
	}
}

// saveAnswered leaves out open turns, whose text may end in the middle of a secret.
func (s *session) saveAnswered() {
	s.save(s.scenario(slices.DeleteFunc(slices.Clone(s.turns), func(t *turn) bool { return !t.answered })))
}

func (s *session) toolUpdate(t *turn, u update) {
	call := t.calls[u.ToolCallID]
	if call == nil || call.ended() && u.SessionUpdate == "tool_call" {
		call = &toolCall{id: u.ToolCallID}
		t.add(call)
	}
	call.merge(u)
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
