package llm

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/assay/assay/internal/jsonrpc"
)

type responsesRequest struct {
	Previous     string          `json:"previous_response_id"`
	Conversation json.RawMessage `json:"conversation"`
	Model        string          `json:"model"`
	Instructions string          `json:"instructions"`
	Stream       bool            `json:"stream"`
	// An item is decoded once its type is known: other types use the same keys for other shapes.
	Input     listOrText[json.RawMessage] `json:"input"`
	Tools     []responsesTool             `json:"tools"`
	Choice    toolChoice                  `json:"tool_choice"`
	MaxTokens *float64                    `json:"max_output_tokens"`
	Text      struct {
		Format struct {
			Type   string          `json:"type"`
			Schema json.RawMessage `json:"schema"`
		} `json:"format"`
	} `json:"text"`
}

type responsesTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	Tools       []responsesTool `json:"tools"`
}

func parseResponses(q *Request) error {
	var in responsesRequest
	if err := jsonrpc.Unmarshal(q.Body, &in); err != nil {
		return err
	}
	q.Model, q.Stream, q.System = in.Model, in.Stream, in.Instructions
	q.wantsJSON, q.schema = isJSONFormat(in.Text.Format.Type), in.Text.Format.Schema
	q.choice, q.maxTokens = in.Choice, in.MaxTokens
	q.continues = in.Previous != "" || len(in.Conversation) > len("null")
	addResponsesTools(q, in.Tools, "")
	if in.Input.text != "" {
		q.add(Message{Role: roleUser, Text: in.Input.text})
	}
	for _, item := range in.Input.items {
		if err := addResponsesItem(q, item); err != nil {
			return err
		}
	}
	// Two searches can find the same tool.
	seen := map[[2]string]bool{}
	q.Tools = slices.DeleteFunc(q.Tools, func(t Tool) bool {
		name := [2]string{t.Namespace, t.Name}
		again := seen[name]
		seen[name] = true
		return again
	})
	return nil
}

type sealedContent struct {
	Parts []struct {
		Words string `json:"encrypted_content"`
	} `json:"content"`
}

func addResponsesItem(q *Request, data json.RawMessage) error {
	var item struct {
		Type      string          `json:"type"`
		Role      string          `json:"role"`
		Name      string          `json:"name"`
		Arguments string          `json:"arguments"`
		Input     string          `json:"input"`
		CallID    string          `json:"call_id"`
		Content   prose           `json:"content"`
		Output    prose           `json:"output"`
		Summary   prose           `json:"summary"`
		Encrypted string          `json:"encrypted_content"`
		Tools     []responsesTool `json:"tools"`
	}
	var head struct {
		Type string `json:"type"`
	}
	if err := jsonrpc.Unmarshal(data, &head); err != nil {
		return err
	}
	err := jsonrpc.Unmarshal(data, &item)
	switch head.Type {
	case "", "message":
		if item.Role != "" {
			q.add(Message{Role: item.Role, Text: string(item.Content)})
		}
	case "agent_message":
		// One agent's words to another. A real model would have encrypted those that it wrote; the fake's come back as they were.
		words := string(item.Content)
		for _, part := range jsonrpc.Decode[sealedContent](data).Parts {
			words += part.Words
		}
		q.add(Message{Role: roleUser, Text: words})
	case "function_call":
		q.add(Message{Role: roleAssistant, Calls: []Call{{ID: item.CallID, Name: item.Name, Args: json.RawMessage(item.Arguments)}}})
	case "custom_tool_call":
		q.add(Message{Role: roleAssistant, Calls: []Call{{ID: item.CallID, Name: item.Name, Input: item.Input}}})
	case "function_call_output", "custom_tool_call_output":
		q.add(Message{Results: []Result{{CallID: item.CallID, Text: string(item.Output)}}})
	case "tool_search_call":
		addSearchCall(q, data)
		return nil
	case "tool_search_output":
		addSearchOutput(q, item.CallID, item.Tools)
	case "additional_tools":
		addResponsesTools(q, item.Tools, "")
	case "item_reference", "local_shell_call":
		q.continues = true // Either can be the call that an output is for.
		return nil
	case "reasoning":
		q.Reasoning = append(q.Reasoning, Reasoning{string(item.Summary), item.Encrypted})
	default:
		return nil
	}
	return err
}

func addResponsesTools(q *Request, tools []responsesTool, namespace string) {
	for _, t := range tools {
		if t.Type == "namespace" {
			addResponsesTools(q, t.Tools, t.Name)
			continue
		}
		q.Tools = append(q.Tools, Tool{
			Name: cmp.Or(t.Name, t.Type), Description: t.Description, Schema: t.Parameters,
			FreeText: t.Type == "custom", Namespace: namespace, searches: t.Type == toolSearch,
		})
	}
}

// A responsesCall is a finished item, with the key that holds its payload and the prefix of the events that stream it.
type responsesCall struct {
	item                 object
	key, payload, events string
}

func newResponsesCall(call outCall) responsesCall {
	if call.tool.searches {
		return responsesCall{item: searchCall(call)}
	}
	c := responsesCall{object{"type": "function_call", "id": newID("fc_")}, "arguments", call.arguments(), "response.function_call_arguments"}
	if call.Input != "" || call.tool.FreeText {
		c = responsesCall{object{"type": "custom_tool_call", "id": newID("ctc_")}, "input", call.Input, "response.custom_tool_call_input"}
		if call.cut {
			c.payload = halves(call.Input)[0]
		}
	}
	maps.Copy(c.item, object{"call_id": call.ID, "name": call.Name, "status": "completed", c.key: c.payload})
	if call.cut {
		c.item["status"] = "incomplete"
	}
	if call.tool.Namespace != "" {
		c.item["namespace"] = call.tool.Namespace
	}
	return c
}

func answerResponses(x *exchange) {
	part := object{"type": "output_text", "text": x.reply.Text, "annotations": []object{}, "logprobs": []object{}}
	message := object{"type": "message", "id": newID("msg_"), "role": roleAssistant, "status": "completed", "content": []object{part}}
	summary := object{"type": "summary_text", "text": x.reply.Reasoning}
	reasoning := object{"type": "reasoning", "id": newID("rs_"), "summary": []object{}}
	output := []object{}
	if x.signature != "" {
		output = append(output, with(reasoning, object{"summary": []object{summary}, "encrypted_content": x.signature}))
	}
	textIndex := len(output)
	if x.reply.Text != "" {
		output = append(output, message)
	}
	var calls []responsesCall
	for i, call := range x.calls {
		calls = append(calls, newResponsesCall(call))
		output = append(output, calls[i].item)
	}
	opening := object{
		"id": newID("resp_"), "object": "response", "created_at": x.q.At.Unix(), "model": x.q.Model,
		"status": "in_progress", "output": []object{}, "error": nil, "incomplete_details": nil, "usage": nil,
		// The vendor repeats the request's settings here. These are its defaults.
		"instructions": nil, "metadata": object{}, "access_programs": nil, "tools": []object{}, "tool_choice": "auto",
		"parallel_tool_calls": true, "temperature": 1, "top_p": 1,
	}
	in, out := x.tokens()
	final := with(opening, object{"output": output, "usage": object{
		"input_tokens": in, "output_tokens": out, "total_tokens": in + out,
		"input_tokens_details": object{"cached_tokens": 0, "cache_write_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
	}})
	status := x.finish("completed", "completed", "incomplete")
	if status != nil {
		final["status"] = *status
	}
	if x.reply.Fault == CutArguments {
		final["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	if !x.q.Stream {
		x.whole(encode(final))
		return
	}

	sequence := 0
	send := func(name string, event object) {
		x.event(name, with(event, object{"sequence_number": sequence}))
		sequence++
	}
	x.beginStream()
	send("response.created", object{"response": opening})
	send("response.in_progress", object{"response": opening})
	if x.signature != "" {
		inSummary := object{"item_id": reasoning["id"], "output_index": 0, "summary_index": 0}
		send("response.output_item.added", object{"output_index": 0, "item": reasoning})
		send("response.reasoning_summary_part.added", with(inSummary, object{"part": with(summary, object{"text": ""})}))
		send("response.reasoning_summary_text.delta", with(inSummary, object{"delta": x.reply.Reasoning}))
		send("response.reasoning_summary_text.done", with(inSummary, object{"text": x.reply.Reasoning}))
		send("response.reasoning_summary_part.done", with(inSummary, object{"part": summary}))
		send("response.output_item.done", object{"output_index": 0, "item": output[0]})
	}
	inText := object{"item_id": message["id"], "output_index": textIndex, "content_index": 0}
	if x.reply.Text != "" {
		send("response.output_item.added", object{"output_index": textIndex, "item": with(message, object{"status": "in_progress", "content": []object{}})})
		send("response.content_part.added", with(inText, object{"part": with(part, object{"text": ""})}))
		send("response.output_text.delta", with(inText, object{"delta": x.reply.Text, "logprobs": []object{}}))
	}
	x.afterText()
	if x.reply.Text != "" {
		// These repeat the text, and must not use up the pauses meant for the calls.
		x.pauses = 0
		send("response.output_text.done", with(inText, object{"text": x.reply.Text, "logprobs": []object{}}))
		send("response.content_part.done", with(inText, object{"part": part}))
		send("response.output_item.done", object{"output_index": textIndex, "item": message})
		x.pauses = pausesPerPart
	}
	for i, c := range calls {
		index := len(output) - len(calls) + i
		if c.events == "" {
			send("response.output_item.added", object{"output_index": index, "item": with(c.item, object{"status": "in_progress"})})
			send("response.output_item.done", object{"output_index": index, "item": c.item})
			continue
		}
		inCall := object{"item_id": c.item["id"], "output_index": index}
		send("response.output_item.added", object{"output_index": index, "item": with(c.item, object{"status": "in_progress", c.key: ""})})
		for _, piece := range halves(c.payload) {
			send(c.events+".delta", with(inCall, object{"delta": piece}))
		}
		send(c.events+".done", with(inCall, object{c.key: c.payload, "name": c.item["name"]}))
		send("response.output_item.done", object{"output_index": index, "item": c.item})
	}
	if status != nil {
		send("response."+*status, object{"response": final})
	}
}
