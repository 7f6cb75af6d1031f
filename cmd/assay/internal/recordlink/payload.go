package recordlink

import (
	"encoding/json"

	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/vectors/wire"
)

// Payloads are edited as raw JSON, since a frame that breaks its schema may be the incident.

// field returns the string at a path, or "".
func field(raw json.RawMessage, path ...string) (text string) {
	for _, name := range path {
		raw = members(raw)[name]
	}
	_ = jsonrpc.Unmarshal(raw, &text) // Anything else is no string.
	return text
}

func members(raw json.RawMessage) (object map[string]json.RawMessage) {
	_ = jsonrpc.Unmarshal(raw, &object) // Anything else has no members.
	return object
}

// replace sets the member at a path, if there is one. A nil value removes it.
func replace(raw json.RawMessage, value any, path ...string) json.RawMessage {
	object := members(raw)
	member, ok := object[path[0]]
	switch {
	case !ok:
		return raw
	case len(path) > 1:
		object[path[0]] = replace(member, value, path[1:]...)
	case value == nil:
		delete(object, path[0])
	default:
		object[path[0]] = wire.Marshal(value)
	}
	return wire.Marshal(object)
}

// identifiers has the agent's frames that a replay can expect, each with the field that stays the same.
var identifiers = map[string]string{
	"job.accept": "jobId", "job.reject": "jobId", "job.result": "jobId", "approval.request": "jobId",
	"config.ack": "configId", "webhook.ack": "deliveryId", "content.response": "requestId",
	"policy.check": "resource", "error": "code",
}

func identity(f frame) json.RawMessage {
	name := identifiers[f.Type]
	if id := field(f.Payload, name); id != "" {
		return wire.Marshal(map[string]string{name: id})
	}
	return nil
}
