package llm

import (
	"encoding/json"
	"slices"

	"github.com/assay/assay/internal/jsonrpc"
)

// toolSearch is the type, and so the name, of the tool with which a model asks its client for more tools.
const toolSearch = "tool_search"

func searchCall(call outCall) object {
	return object{"type": "tool_search_call", "id": newID("ts_"), "call_id": call.ID, "execution": "client", "status": "completed", "arguments": call.Args}
}

// addSearchCall passes over a search that the vendor ran, which has no call id.
func addSearchCall(q *Request, data json.RawMessage) {
	item := jsonrpc.Decode[struct {
		CallID    string          `json:"call_id"`
		Arguments json.RawMessage `json:"arguments"`
	}](data)
	if item.CallID != "" {
		q.add(Message{Role: roleAssistant, Calls: []Call{{ID: item.CallID, Name: toolSearch, Args: item.Arguments}}})
	}
}

// addSearchOutput offers the tools that were found. Their names are the result of the call.
func addSearchOutput(q *Request, callID string, found []responsesTool) {
	before, result := len(q.Tools), Result{CallID: callID}
	addResponsesTools(q, found, "")
	for _, tool := range q.Tools[before:] {
		result.Text = joinLines(result.Text, tool.Name)
	}
	for _, m := range slices.Backward(q.Messages) {
		if slices.ContainsFunc(m.Calls, func(c Call) bool { return c.ID == callID }) {
			q.add(Message{Results: []Result{result}})
			return
		}
	}
}
