package llm

import (
	"github.com/assay/assay/internal/jsonrpc"
)

// fewestForCall is a limit on tokens below which no tool call fits. Clients set one to test a key or to warm a cache.
const fewestForCall = 17

// SideCall says what shows the request to be no step of an agent's loop but a side call, as for a title or a
// summary, or is empty if nothing does. It goes by the settings alone: a side call may hold the user's prompt and
// offer every tool. A request that offers none is not counted, since a plain chat looks the same.
func (q Request) SideCall() string {
	switch {
	case q.wantsJSON:
		return "it asks for JSON"
	case q.choice.none:
		return "it forbids tool calls"
	case q.choice.only != "" && len(q.Tools) > 1:
		return "it forces one of its tools"
	case q.maxTokens != nil && *q.maxTokens < fewestForCall:
		return "it allows too few tokens for a tool call"
	}
	return ""
}

// A toolChoice is a request's limit on the tools that the model may call.
type toolChoice struct {
	none bool
	only string
}

// UnmarshalJSON reads the tool_choice of OpenAI and of Anthropic. Shapes that it does not know set no limit.
func (c *toolChoice) UnmarshalJSON(data []byte) error {
	var in struct {
		Type     string `json:"type"`
		Name     string `json:"name"`
		Function struct {
			Name string `json:"name"`
		} `json:"function"`
		Custom struct {
			Name string `json:"name"`
		} `json:"custom"`
	}
	if jsonrpc.Unmarshal(data, &in.Type) != nil {
		_ = jsonrpc.Unmarshal(data, &in)
	}
	*c = toolChoice{none: in.Type == "none", only: in.Name + in.Function.Name + in.Custom.Name}
	return nil
}
