package llm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"time"

	"github.com/assay/assay/internal/jsonrpc"
)

type chatRequest struct {
	Model   string `json:"model"`
	Stream  bool   `json:"stream"`
	Options struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Messages []struct {
		Role      string `json:"role"`
		Content   prose  `json:"content"`
		CallID    string `json:"tool_call_id"`
		ToolCalls []struct {
			ID       string `json:"id"`
			Function struct {
				Name      string `json:"name"`
				Arguments string `json:"arguments"`
			} `json:"function"`
			Custom struct {
				Name  string `json:"name"`
				Input string `json:"input"`
			} `json:"custom"`
		} `json:"tool_calls"`
	} `json:"messages"`
	Tools []struct {
		Type     string       `json:"type"`
		Function chatFunction `json:"function"`
		Custom   chatFunction `json:"custom"`
	} `json:"tools"`
	Choice        toolChoice `json:"tool_choice"`
	MaxTokens     *float64   `json:"max_tokens"`
	MaxCompletion *float64   `json:"max_completion_tokens"`
	Format        struct {
		Type       string `json:"type"`
		JSONSchema struct {
			Schema json.RawMessage `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format"`
}

type chatFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

func parseChat(q *Request) error {
	var in chatRequest
	if err := jsonrpc.Unmarshal(q.Body, &in); err != nil {
		return err
	}
	q.Model, q.Stream, q.wantsUsage = in.Model, in.Stream, in.Options.IncludeUsage
	q.wantsJSON, q.schema = isJSONFormat(in.Format.Type), in.Format.JSONSchema.Schema
	// Some local servers take -1 or 0 for no limit.
	if limit := cmp.Or(in.MaxCompletion, in.MaxTokens); limit != nil && *limit > 0 {
		q.maxTokens = limit
	}
	q.choice = in.Choice
	for _, m := range in.Messages {
		message := Message{Role: m.Role, Text: string(m.Content)}
		if m.Role == roleTool {
			message = Message{Results: []Result{{CallID: m.CallID, Text: string(m.Content)}}}
		}
		for _, c := range m.ToolCalls {
			call := Call{ID: c.ID, Name: c.Function.Name, Args: json.RawMessage(c.Function.Arguments)}
			if c.Custom.Name != "" {
				call = Call{ID: c.ID, Name: c.Custom.Name, Input: c.Custom.Input}
			}
			message.Calls = append(message.Calls, call)
		}
		q.add(message)
	}
	for _, t := range in.Tools {
		tool := Tool{Name: t.Function.Name, Description: t.Function.Description, Schema: t.Function.Parameters}
		if t.Type == "custom" {
			tool = Tool{Name: t.Custom.Name, Description: t.Custom.Description}
		}
		q.Tools = append(q.Tools, tool)
	}
	return nil
}

func isJSONFormat(name string) bool { return name == "json_object" || name == "json_schema" }

func answerChat(x *exchange) {
	in, out := x.tokens()
	usage := object{"prompt_tokens": in, "completion_tokens": out, "total_tokens": in + out}
	finish := x.finish("stop", "tool_calls", "length")
	body := object{"id": newID("chatcmpl-"), "object": "chat.completion", "created": x.q.At.Unix(), "model": x.q.Model}
	if !x.q.Stream {
		message := object{"role": roleAssistant, "content": x.reply.Text, "refusal": nil}
		var calls []object
		for _, call := range x.calls {
			calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.arguments()}})
			message["tool_calls"] = calls
		}
		if x.reply.Text == "" && calls != nil {
			message["content"] = nil
		}
		body["choices"], body["usage"] = []object{{"index": 0, "message": message, "logprobs": nil, "finish_reason": finish}}, usage
		x.whole(encode(body))
		return
	}

	body["object"] = "chat.completion.chunk"
	if x.q.wantsUsage {
		body["usage"] = nil
	}
	chunk := func(delta object, finish *string) {
		body["choices"] = []object{{"index": 0, "delta": delta, "finish_reason": finish}}
		x.data(body)
	}
	x.beginStream()
	chunk(object{"role": roleAssistant, "content": ""}, nil)
	if x.reply.Text != "" {
		chunk(object{"content": x.reply.Text}, nil)
	}
	x.afterText()
	for i, call := range x.calls {
		chunk(object{"tool_calls": []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""}}}}, nil)
		for _, piece := range halves(call.arguments()) {
			chunk(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}}, nil)
		}
	}
	if finish != nil {
		chunk(object{}, finish)
		if x.q.wantsUsage {
			x.data(with(body, object{"choices": []object{}, "usage": usage}))
		}
		x.write([]byte("data: [DONE]\n\n"))
	}
}

func openAIFailure(status int, message string, _ time.Duration) object {
	failure := object{"message": message, "type": "invalid_request_error", "param": nil, "code": nil}
	switch {
	case status == http.StatusUnauthorized:
		failure["code"] = "invalid_api_key"
	case status == http.StatusTooManyRequests:
		failure["type"], failure["code"] = "requests", "rate_limit_exceeded"
	case status >= http.StatusInternalServerError:
		failure["type"] = "server_error"
	}
	return object{"error": failure}
}
