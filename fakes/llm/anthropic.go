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

type anthropicRequest struct {
	Model    string `json:"model"`
	Stream   bool   `json:"stream"`
	System   prose  `json:"system"`
	Messages []struct {
		Role    string                     `json:"role"`
		Content listOrText[anthropicBlock] `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Schema      json.RawMessage `json:"input_schema"`
	} `json:"tools"`
	Choice       toolChoice `json:"tool_choice"`
	MaxTokens    *float64   `json:"max_tokens"`
	OutputFormat struct {
		Schema json.RawMessage `json:"schema"`
	} `json:"output_format"`
	OutputConfig struct {
		Format struct {
			Schema json.RawMessage `json:"schema"`
		} `json:"format"`
	} `json:"output_config"`
}

type anthropicBlock struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Thinking  string          `json:"thinking"`
	Signature string          `json:"signature"`
	Input     json.RawMessage `json:"input"`
	Content   json.RawMessage `json:"content"`
	CallID    string          `json:"tool_use_id"`
}

func parseAnthropic(q *Request) error {
	var in anthropicRequest
	if err := jsonrpc.Unmarshal(q.Body, &in); err != nil {
		return err
	}
	q.Model, q.Stream, q.System = in.Model, in.Stream, string(in.System)
	q.schema = firstGiven(in.OutputConfig.Format.Schema, in.OutputFormat.Schema)
	q.wantsJSON, q.choice, q.maxTokens = q.schema != nil, in.Choice, in.MaxTokens
	for i, m := range in.Messages {
		// An empty last message of the assistant's only says who speaks next, and one of the system's may only carry settings.
		mayBeEmpty := m.Role != roleUser && (m.Role != roleAssistant || i == len(in.Messages)-1)
		if flaw := anthropicFlaw(m.Content, mayBeEmpty); flaw != "" && q.flaw == "" {
			q.flaw = fmt.Sprintf("message %d %s", i+1, flaw)
		}
		message := Message{Role: m.Role, Text: m.Content.text}
		for _, block := range m.Content.items {
			switch block.Type {
			case "text":
				message.Text = joinLines(message.Text, block.Text)
			case "thinking":
				q.Reasoning = append(q.Reasoning, Reasoning{block.Thinking, block.Signature})
			case "tool_use":
				message.Calls = append(message.Calls, Call{ID: block.ID, Name: block.Name, Args: block.Input})
			case "tool_result":
				var text prose
				if err := jsonrpc.Unmarshal(firstGiven(block.Content, []byte(`""`)), &text); err != nil {
					return err
				}
				message.Results = append(message.Results, Result{CallID: block.CallID, Text: string(text)})
			}
		}
		q.add(message)
	}
	for _, t := range in.Tools {
		q.Tools = append(q.Tools, Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return nil
}

func anthropicFlaw(content listOrText[anthropicBlock], mayBeEmpty bool) string {
	if content.text == "" && len(content.items) == 0 && !mayBeEmpty {
		return "is empty"
	}
	hasText, hasMore := false, false
	for _, block := range content.items {
		switch isText := block.Type == "text"; {
		case isText && block.Text == "" && !mayBeEmpty:
			return "has an empty text block"
		case block.Type == "tool_result" && hasText:
			return "has text before the result for " + block.CallID
		default:
			hasText, hasMore = hasText || isText, hasMore || !isText || strings.TrimSpace(block.Text) != ""
		}
	}
	if hasText && !hasMore && !mayBeEmpty {
		return "has only white space"
	}
	return ""
}

func firstGiven(a, b json.RawMessage) json.RawMessage {
	if len(a) > 0 {
		return a
	}
	return b
}

func answerAnthropic(x *exchange) {
	in, out := x.tokens()
	finish := x.finish("end_turn", "tool_use", "max_tokens")
	usage := object{
		"input_tokens": in, "output_tokens": out, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0, "cache_creation": nil,
		"output_tokens_details": nil, "server_tool_use": nil, "service_tier": "standard", "inference_geo": nil, "speed": nil,
	}
	message := object{
		"id": newID("msg_"), "type": "message", "role": roleAssistant, "model": x.q.Model, "content": []object{},
		"stop_reason": nil, "stop_sequence": nil, "stop_details": nil, "container": nil, "diagnostics": nil,
		"usage": with(usage, object{"output_tokens": 1}),
	}
	toolUse := func(call outCall) object {
		return object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}, "caller": object{"type": "direct"}}
	}
	if !x.q.Stream {
		content := []object{}
		if x.signature != "" {
			content = append(content, object{"type": "thinking", "thinking": x.reply.Reasoning, "signature": x.signature})
		}
		if x.reply.Text != "" {
			content = append(content, object{"type": "text", "text": x.reply.Text, "citations": nil})
		}
		for _, call := range x.calls {
			block := toolUse(call)
			if !call.cut {
				block["input"] = call.Args
			}
			content = append(content, block)
		}
		x.whole(encode(with(message, object{"content": content, "stop_reason": finish, "usage": usage})))
		return
	}

	x.beginStream()
	x.event("message_start", object{"message": message})
	index := 0
	if x.signature != "" {
		x.event("content_block_start", object{"index": index, "content_block": object{"type": "thinking", "thinking": "", "signature": ""}})
		for _, piece := range halves(x.reply.Reasoning) {
			x.event("content_block_delta", object{"index": index, "delta": object{"type": "thinking_delta", "thinking": piece}})
		}
		x.event("content_block_delta", object{"index": index, "delta": object{"type": "signature_delta", "signature": x.signature}})
		x.event("content_block_stop", object{"index": index})
		index++
	}
	if x.reply.Text != "" {
		x.event("content_block_start", object{"index": index, "content_block": object{"type": "text", "text": "", "citations": nil}})
		x.event("content_block_delta", object{"index": index, "delta": object{"type": "text_delta", "text": x.reply.Text}})
	}
	x.afterText()
	if x.reply.Text != "" {
		x.event("content_block_stop", object{"index": index})
		index++
	}
	for _, call := range x.calls {
		x.event("content_block_start", object{"index": index, "content_block": toolUse(call)})
		for _, piece := range halves(call.arguments()) {
			x.event("content_block_delta", object{"index": index, "delta": object{"type": "input_json_delta", "partial_json": piece}})
		}
		// The vendor leaves a block open when the tokens run out inside it.
		if !call.cut {
			x.event("content_block_stop", object{"index": index})
		}
		index++
	}
	if finish != nil {
		x.event("message_delta", object{"delta": object{"stop_reason": finish, "stop_sequence": nil}, "usage": usage})
		x.event("message_stop", object{})
	}
}

func anthropicFailure(status int, message string, _ time.Duration) object {
	const overloaded = 529
	kind := map[int]string{
		http.StatusUnauthorized: "authentication_error", http.StatusForbidden: "permission_error",
		http.StatusNotFound: "not_found_error", http.StatusRequestEntityTooLarge: "request_too_large",
		http.StatusTooManyRequests: "rate_limit_error", overloaded: "overloaded_error",
		http.StatusPaymentRequired: "billing_error", http.StatusGatewayTimeout: "timeout_error",
	}[status]
	if status >= http.StatusInternalServerError {
		kind = cmp.Or(kind, "api_error")
	}
	return object{"type": "error", "error": object{"type": cmp.Or(kind, "invalid_request_error"), "message": message}}
}
