package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/internal/jsonrpc"
)

type geminiRequest struct {
	Contents          []geminiContent `json:"contents"`
	SystemInstruction geminiContent   `json:"systemInstruction"`
	Tools             []struct {
		FunctionDeclarations []struct {
			Name                 string          `json:"name"`
			Description          string          `json:"description"`
			Parameters           json.RawMessage `json:"parameters"`
			ParametersJSONSchema json.RawMessage `json:"parametersJsonSchema"`
		} `json:"functionDeclarations"`
	} `json:"tools"`
	ToolConfig struct {
		FunctionCallingConfig struct {
			Mode                 string   `json:"mode"`
			AllowedFunctionNames []string `json:"allowedFunctionNames"`
		} `json:"functionCallingConfig"`
	} `json:"toolConfig"`
	GenerationConfig struct {
		MaxOutputTokens    json.RawMessage `json:"maxOutputTokens"` // a number, or one in a string
		ResponseMimeType   string          `json:"responseMimeType"`
		ResponseSchema     json.RawMessage `json:"responseSchema"`
		ResponseJSONSchema json.RawMessage `json:"responseJsonSchema"`
	} `json:"generationConfig"`
}

type geminiContent struct {
	Role  string `json:"role"`
	Parts []struct {
		Text             string `json:"text"`
		ThoughtSignature string `json:"thoughtSignature"`
		Thought          bool   `json:"thought"`
		FunctionCall     *struct {
			ID   string          `json:"id"`
			Name string          `json:"name"`
			Args json.RawMessage `json:"args"`
		} `json:"functionCall"`
		FunctionResponse *struct {
			ID       string          `json:"id"`
			Name     string          `json:"name"`
			Response json.RawMessage `json:"response"`
		} `json:"functionResponse"`
	} `json:"parts"`
}

func parseGemini(q *Request) error {
	var in geminiRequest
	if err := jsonrpc.Unmarshal(inCamelCase(q.Body), &in); err != nil {
		return err
	}
	route, _, _ := strings.Cut(q.URL, "?")
	model, method, _ := strings.Cut(path.Base(route), ":")
	q.Model, q.Stream, q.System = model, method == "streamGenerateContent", in.SystemInstruction.message().Text
	config := in.GenerationConfig
	q.wantsJSON, q.schema = config.ResponseMimeType == "application/json", firstGiven(config.ResponseJSONSchema, config.ResponseSchema)
	if limit, err := strconv.ParseFloat(strings.Trim(string(config.MaxOutputTokens), `"`), 64); err == nil && limit > 0 {
		q.maxTokens = &limit
	}
	calling := in.ToolConfig.FunctionCallingConfig
	q.choice.none = strings.EqualFold(calling.Mode, "none")
	if strings.EqualFold(calling.Mode, "any") && len(calling.AllowedFunctionNames) == 1 {
		q.choice.only = calling.AllowedFunctionNames[0]
	}
	for _, content := range in.Contents {
		m := content.message()
		if m.Role == roleUser && len(m.Results) == 0 {
			q.unsignedCalls = nil // The vendor requires signatures only since the last prompt.
		}
		for _, part := range content.Parts {
			if part.ThoughtSignature != "" {
				q.Reasoning = append(q.Reasoning, Reasoning{Signature: part.ThoughtSignature})
			} else if part.FunctionCall != nil {
				q.unsignedCalls = append(q.unsignedCalls, part.FunctionCall.ID)
			}
		}
		q.add(m)
	}
	for _, tool := range in.Tools {
		for _, f := range tool.FunctionDeclarations {
			q.Tools = append(q.Tools, Tool{Name: f.Name, Description: f.Description, Schema: firstGiven(f.ParametersJSONSchema, f.Parameters)})
		}
	}
	return nil
}

func (c geminiContent) message() Message {
	m := Message{Role: roleUser}
	if c.Role == "model" {
		m.Role = roleAssistant
	}
	for _, part := range c.Parts {
		if !part.Thought {
			m.Text = joinLines(m.Text, part.Text)
		}
		if call := part.FunctionCall; call != nil {
			m.Calls = append(m.Calls, Call{ID: call.ID, Name: call.Name, Args: call.Args})
		}
		if r := part.FunctionResponse; r != nil {
			m.Results = append(m.Results, Result{CallID: r.ID, Name: r.Name, Text: geminiResultText(r.Response)})
		}
	}
	return m
}

// geminiResultText unwraps a lone string, as in {"output": TEXT}. Anything else stays JSON.
func geminiResultText(response json.RawMessage) string {
	var fields map[string]string
	if jsonrpc.Unmarshal(response, &fields) == nil && len(fields) == 1 {
		for _, text := range fields {
			return text
		}
	}
	return string(response)
}

func answerGemini(x *exchange) {
	id := newID("")
	chunk := func(parts []object, finish *string) object {
		if len(parts) == 0 {
			parts = []object{{"text": ""}}
		}
		candidate := object{"index": 0, "content": object{"role": "model", "parts": parts}}
		body := object{"candidates": []object{candidate}, "modelVersion": x.q.Model, "responseId": id}
		if finish != nil {
			in, out := x.tokens()
			candidate["finishReason"] = finish
			body["usageMetadata"] = object{"promptTokenCount": in, "candidatesTokenCount": out, "totalTokenCount": in + out}
		}
		return body
	}
	var text, calls []object
	if x.reply.Text != "" {
		text = []object{{"text": x.reply.Text}}
	}
	for _, call := range x.calls {
		calls = append(calls, object{"functionCall": object{"id": call.ID, "name": call.Name, "args": call.Args}})
	}
	if x.signature != "" {
		// The signature goes on the first call, or with none on a last, empty part.
		if calls == nil {
			calls = []object{{"text": ""}}
		}
		calls[0]["thoughtSignature"] = x.signature
		text = append([]object{{"text": x.reply.Reasoning, "thought": true}}, text...)
	}
	finish := x.finish("STOP", "STOP", "MAX_TOKENS")
	switch {
	case !x.q.Stream:
		x.whole(cutGemini(x, encode(chunk(append(text, calls...), finish))))
	case x.r.URL.Query().Get("alt") != "sse":
		x.whole(cutGemini(x, encode([]object{chunk(append(text, calls...), finish)})))
	default:
		x.beginStream()
		if text != nil {
			x.data(chunk(text, nil))
		}
		x.afterText()
		x.write(cutGemini(x, []byte("data: "+string(encode(chunk(calls, finish)))+"\n\n")))
	}
}

// cutGemini applies CutArguments to the bytes that carry the calls.
func cutGemini(x *exchange, data []byte) []byte {
	if x.reply.Fault != CutArguments || len(x.calls) == 0 {
		return data
	}
	field := bytes.TrimSuffix(encode(object{"args": x.calls[len(x.calls)-1].Args}), []byte("}"))
	return append(data[:bytes.LastIndex(data, field)], cutInLastString(field)...)
}

func geminiFailure(status int, message string, retryAfter time.Duration) object {
	kind := map[int]string{
		http.StatusUnauthorized: "UNAUTHENTICATED", http.StatusForbidden: "PERMISSION_DENIED", http.StatusNotFound: "NOT_FOUND",
		http.StatusTooManyRequests: "RESOURCE_EXHAUSTED", http.StatusServiceUnavailable: "UNAVAILABLE",
		http.StatusGatewayTimeout: "DEADLINE_EXCEEDED",
	}[status]
	if status >= http.StatusInternalServerError {
		kind = cmp.Or(kind, "INTERNAL")
	}
	failure := object{"code": status, "message": message, "status": cmp.Or(kind, "INVALID_ARGUMENT")}
	if retryAfter > 0 {
		delay := strconv.FormatFloat(retryAfter.Seconds(), 'f', -1, 64) + "s"
		failure["details"] = []object{{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}}
	}
	return object{"error": failure}
}
