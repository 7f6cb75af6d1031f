package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/assay/assay/internal/jsonrpc"
)

// Dialect is a vendor's wire format.
type Dialect string

// The dialects.
const (
	Chat      Dialect = "chat"      // OpenAI, /chat/completions
	Responses Dialect = "responses" // OpenAI, /responses
	Anthropic Dialect = "anthropic" // /messages
	Gemini    Dialect = "gemini"    // /models/M:generateContent and :streamGenerateContent
)

const (
	roleUser      = "user"
	roleAssistant = "assistant"
	roleTool      = "tool"
)

// Request is one entry in the model's log.
type Request struct {
	ID int // from 1
	At time.Time
	// Dialect is empty unless the request asks for a completion. So are the fields from Stream to Reasoning.
	Dialect Dialect
	Method  string
	URL     string // the path and query, as sent
	Header  http.Header
	Body    []byte // decoded from gzip or zstd; more than 16 MiB gets 413

	Stream   bool
	Model    string
	System   string // all system and developer text
	Messages []Message
	Tools    []Tool
	// Reasoning has the blocks that the client sends back, in order.
	Reasoning []Reasoning

	Status int  // 0 while the request is open, and if it ended unanswered
	HungUp bool // the client left before the end
	// Reply is the answer to a completion, with the ids that its calls were given. It is nil while the request is open.
	Reply *Reply

	wantsJSON, wantsUsage bool
	// continues says that the vendor holds earlier messages of the conversation.
	continues bool
	schema    json.RawMessage
	choice    toolChoice
	maxTokens *float64
	// flaw is what the vendor would refuse in the blocks of a message, which Messages does not keep.
	flaw string
	// unsignedCalls has the ids of the calls since the last prompt that lack a signature, where the vendor requires one.
	unsignedCalls []string
}

// String names the request, as in "POST /v1/messages".
func (q Request) String() string { return fmt.Sprintf("%s %s", q.Method, q.URL) }

// Message is one turn of a conversation.
type Message struct {
	// Role is user, assistant, or tool for a message that holds only results.
	Role    string
	Text    string // the text parts, joined by newlines
	Calls   []Call
	Results []Result
}

// Result is what a client reports of a tool call.
type Result struct{ CallID, Name, Text string }

// Tool is a tool that a client offers.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
	FreeText          bool // a "custom" tool of the Responses dialect, called with [Call.Input]
	// Namespace is the group that holds the tool, in the Responses dialect.
	Namespace string

	// searches is set for that dialect's tool_search, whose calls are items of their own.
	searches bool
}

// Call is a model's call of a tool.
type Call struct {
	// ID is made up, and unique, if a reply leaves it empty. Giving one twice is the repeated-id fault.
	ID   string
	Name string
	// Namespace, in a reply, chooses among tools of one name.
	Namespace string
	// Args is a JSON object, {} if empty. In a recorded request it is whatever the client sent.
	Args json.RawMessage
	// Input is for a free-text tool. Dialects that have none send {"input": Input}.
	Input string
}

// add appends a message. OpenAI's dialects spread one turn's calls and results
// over several messages; they are joined so that all dialects read alike.
func (q *Request) add(m Message) {
	if m.Role == "system" || m.Role == "developer" {
		q.System = joinLines(q.System, m.Text)
		return
	}
	if len(m.Results) > 0 && m.Text == "" {
		m.Role = roleTool
	}
	if n := len(q.Messages); n > 0 && q.Messages[n-1].Role == m.Role && m.Role != roleUser && m.Text == "" {
		last := &q.Messages[n-1]
		last.Calls, last.Results = append(last.Calls, m.Calls...), append(last.Results, m.Results...)
		return
	}
	q.Messages = append(q.Messages, m)
}

// nameResults gives each result the name of the latest call with its id.
func (q *Request) nameResults() {
	names := map[string]string{}
	for _, m := range q.Messages {
		for _, call := range m.Calls {
			names[call.ID] = call.Name
		}
		for i, result := range m.Results {
			m.Results[i].Name = cmp.Or(result.Name, names[result.CallID])
		}
	}
}

func joinLines(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}

// prose is content sent either as a string or as a list of parts, of which only the text is kept.
type prose string

func (p *prose) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return jsonrpc.Unmarshal(data, (*string)(p))
	}
	var parts []struct {
		Text string `json:"text"`
	}
	err := jsonrpc.Unmarshal(data, &parts)
	var texts []string
	for _, part := range parts {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	*p = prose(strings.Join(texts, "\n"))
	return err
}

// listOrText is a list for which a lone string may stand.
type listOrText[T any] struct {
	text  string
	items []T
}

func (l *listOrText[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return jsonrpc.Unmarshal(data, &l.text)
	}
	return jsonrpc.Unmarshal(data, &l.items)
}
