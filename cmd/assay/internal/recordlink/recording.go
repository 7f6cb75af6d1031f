// Package recordlink turns the traffic of a local agent's link into a scenario.
package recordlink

import (
	"encoding/json"
	"sync"

	"github.com/assay/assay/cmd/assay/internal/redact"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors/wire"
)

// The limits of a recording in memory. A scenario file holds about as much.
const (
	maxFrames = 50_000
	maxBytes  = 12 << 20
)

// A Recording keeps frames in memory and redacts them only on the way out, so that a secret which
// it learns late also leaves the earlier ones. It is safe for concurrent use.
type Recording struct {
	redactor *redact.Redactor

	mu         sync.Mutex
	frames     []frame
	bytes      int
	connection int
	position   int64
	unfit, cut bool
}

type frame struct {
	wire.Frame
	from       wire.Side
	connection int
}

// New starts an empty recording, which teaches the redactor the secrets that it sees.
func New(redactor *redact.Redactor) *Recording { return &Recording{redactor: redactor} }

// Add takes the next entry, and reports whether the scenario may have changed.
func (r *Recording) Add(e traces.Entry) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.Event != "" {
		r.connection, r.position = r.connection+1, 0
		return false
	}
	f := frame{from: e.From, connection: r.connection}
	readable := jsonrpc.Unmarshal(e.Data, &f.Frame) == nil && f.Type != "" && !e.Binary
	r.learn(f.Payload)
	if e.From == wire.Control {
		r.position++
		if !readable || f.Seq != r.position {
			r.unfit = true
			return false
		}
	}
	if !readable || !matters(f) {
		return false
	}
	if f.from == wire.Agent && f.Type == "content.response" {
		f.Payload = identity(f)
	}
	if r.cut = r.cut || len(r.frames) == maxFrames || r.bytes+len(f.Payload) > maxBytes; r.cut {
		return false
	}
	r.frames, r.bytes = append(r.frames, f), r.bytes+len(f.Payload)
	return true
}

func matters(f frame) bool {
	if f.from == wire.Agent {
		return f.Type == "register" || identifiers[f.Type] != ""
	}
	return f.Type != "heartbeat" && f.Type != "job.result.ack"
}

// learn looks into frames of every type, since one that is refused may still hold a real key.
func (r *Recording) learn(payload json.RawMessage) {
	for _, secret := range []string{field(payload, "llmKey", "secret"), field(payload, "token")} {
		r.redactor.Add(secret)
	}
}

// Scenario returns the redacted story so far, or nil if it has no step. The notes say, in a sentence
// each, where a replay will differ from what happened.
func (r *Recording) Scenario() (s *scenario.Scenario, notes []string) {
	r.mu.Lock()
	frames, unfit, cut := r.frames, r.unfit, r.cut
	r.mu.Unlock()

	story := redact.Fully(r.redactor, func() *story {
		story := newStory(r.redactor, frames)
		story.note(unfit, "messages that were no frame, or had the wrong seq, are left out")
		story.note(cut, "the recording stopped at its limit of 50,000 frames or 12 MiB")
		for i, f := range frames {
			story.add(i, f)
		}
		return story
	})
	if len(story.link.Steps) == 0 {
		return nil, story.notes
	}
	return &scenario.Scenario{Format: scenario.Format, Description: "The agent answers as it did on a recorded link.", Link: &story.link}, story.notes
}
