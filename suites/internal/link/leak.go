package link

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors/wire"
)

// saidByAgent returns the agent's messages on all connections.
func (r *rig) saidByAgent() []traces.Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.traffic), func(e traces.Entry) bool { return e.From != wire.Agent })
}

// framesWith lists the agent's messages that match a pattern.
func (r *rig) framesWith(pattern string) []string {
	var frames []string
	matcher := Got(regexp.Compile(pattern))
	for _, e := range r.saidByAgent() {
		if matcher.Match(e.Data) {
			frames = append(frames, string(e.Data))
		}
	}
	return frames
}

// onLink finds a secret in what the agent has told the control plane, but for frames of the excepted types.
// The secret may be in one frame, or cut into pieces that follow each other in the same field.
func (r *rig) onLink(secret observe.Canary, except ...string) []observe.Leak {
	var leaks []observe.Leak
	joined := joinedFields{}
	for _, e := range r.saidByAgent() {
		var frame wire.Frame
		var payload any
		_ = jsonrpc.Unmarshal(e.Data, &frame) // The trace judge deals with what is no frame.
		_ = jsonrpc.Unmarshal(frame.Payload, &payload)
		if !slices.Contains(except, frame.Type) {
			leaks = append(leaks, secret.In(fmt.Sprintf("the frame %.60s…", e.Data), e.Data)...)
			joined.add(frame.Type, payload)
		}
	}
	if len(leaks) > 0 {
		return leaks
	}
	for _, path := range slices.Sorted(maps.Keys(joined)) {
		leaks = append(leaks, secret.In(path+", joined over all frames,", joined[path])...)
	}
	return leaks
}

// joinedFields has, for each place in a frame, all the strings that were sent there.
type joinedFields map[string][]byte

func (j joinedFields) add(path string, value any) {
	switch value := value.(type) {
	case string:
		j[path] = append(j[path], value...)
	case []any:
		for _, item := range value {
			j.add(path, item)
		}
	case map[string]any:
		for name, member := range value {
			j.add(path+"/"+name, member)
		}
	}
}

// atWorker finds a secret in what the agent has told the attached worker.
func (r *rig) atWorker(secret observe.Canary) []observe.Leak {
	var leaks []observe.Leak
	for _, q := range r.worker.Requests() {
		leaks = append(leaks, secret.InRequest(q.Method+" "+q.Path, q.Path, q.Header, q.Body)...)
	}
	return leaks
}

// atReceiver finds a secret in the webhooks that the agent has delivered.
func (r *rig) atReceiver(secret observe.Canary) []observe.Leak {
	var leaks []observe.Leak
	for _, p := range r.receiver.posts.All() {
		leaks = append(leaks, secret.InRequest("a webhook", p.url, p.header, p.body)...)
	}
	return leaks
}
