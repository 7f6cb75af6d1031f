package link

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/control"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

var replays = specs{{
	Name: "invalid-frames", Catches: "skip-schema die-on-invalid", Owns: "agent-exited",
	Must: "Every invalid frame of the contract's vectors is refused, with no effect and no crash.",
	Fix:  "validate each message before reading anything from it; the suite contract tests the validator alone.",
	Run: func(ctx SpecContext, r *rig) {
		r.hello.Capabilities = append(r.hello.Capabilities, wire.CapabilityPolicy)
		r.connect(ctx)
		Given(func() { r.barrier(ctx) })
		for _, group := range r.Contract.Index.Groups {
			for _, vector := range Got(r.Contract.Vectors(group.Name)) {
				// An agent never answers an error, and may take a broken one for one.
				if vector.Kind == vectors.KindFrame && !vector.Valid && !bytes.Contains(vector.Bytes, []byte(`"type":"error"`)) {
					r.expectRefused(ctx, r.conn.SendRaw(atPosition(vector.Bytes)), fmt.Sprintf("the vector %s of %s", vector.ID, group.Name))
				}
			}
		}
		r.settle(ctx)
		Expect(r.receiver.posts.All()).To(BeNone("from invalid frames the receiver got"))
	},
}, {
	Name: "traces", Catches: "any-tenant any-sequence", Owns: "handshake.order request.asked",
	Must: "Whatever the control plane does in the contract's traces, the agent's side stays lawful and the agent stays up.",
	Fix:  "find the last trace on the bundle's timeline, and read it with assay contract export.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		all := Got(traces.InPack(r.Contract))
		if len(all) == 0 {
			NotOffered("the contract pack has no traces")
		}
		for _, trace := range all {
			By("the trace " + trace.Name)
			r.play(ctx, trace)
		}
		r.reconnect(ctx)
		r.deliver(ctx, r.smallHook())
	},
}}

var lawfulSeq = text.Pattern(`"seq":[1-9][0-9]{0,5}[,}]`)

// atPosition gives a vector the seq that is due, so that it is refused for its own flaw and no other.
func atPosition(vector []byte) func(seq int64) []byte {
	return func(seq int64) []byte {
		found := lawfulSeq().FindIndex(vector)
		if found == nil {
			return vector
		}
		return slices.Concat(vector[:found[0]], fmt.Appendf(nil, `"seq":%d`, seq), vector[found[1]-1:])
	}
}

// play sends the control plane's side of a trace, without its pauses. The agent's answers need not be
// those of the trace, whose ids it cannot know: the trace judge rules on them.
func (r *rig) play(ctx context.Context, trace traces.Trace) {
	fresh := true
	for _, entry := range trace.Entries {
		var frame wire.Frame
		_ = jsonrpc.Unmarshal(entry.Data, &frame) // A message that is no frame is sent all the same.
		goodbye, _ := wire.As[wire.Goodbye](frame)
		ack, _ := wire.As[wire.RegisterAck](frame)
		if entry.Event != "" || goodbye.Reason == "revoked" {
			fresh = true
			continue
		}
		if entry.From != wire.Control {
			continue
		}
		if fresh {
			r.conn.Drop()
			r.accept(ctx)
			fresh = false
		}
		message := func(int64) []byte { return entry.Data }
		switch {
		case len(ack.SettledJobs) > 0:
			r.admit() // The live agent has other jobs than the trace's.
		case entry.Binary:
			r.conn.SendBinary(message)
		case frame.Type == (wire.Hello{}).FrameType():
			r.awaitReaction(ctx, "an answer to the hello of "+trace.Name, r.conn.SendRaw(message), func(f wire.Frame) bool { return f.Type == (wire.Register{}).FrameType() })
		default:
			r.conn.SendRaw(message)
		}
	}
	r.reactionToUpdate(ctx, "an answer after the trace "+trace.Name)
}

// reactionToUpdate is a barrier that also works on a connection that is before or after its session.
func (r *rig) reactionToUpdate(ctx context.Context, what string) wire.Frame {
	update := wire.ConfigUpdate{ConfigID: r.UUID()}
	return r.awaitReaction(ctx, what, r.send(update), func(f wire.Frame) bool {
		ack, _ := wire.As[wire.ConfigAck](f)
		return ack.ConfigID == update.ConfigID
	})
}

// awaitReaction waits until a message has been answered or refused, or the connection has ended.
// It returns the answer or the error frame, and a frame without a type for the end.
func (r *rig) awaitReaction(ctx context.Context, what string, seq int64, isAnswer func(wire.Frame) bool) (frame wire.Frame) {
	r.wait(ctx, what, func(ctx context.Context) (err error) {
		frame, err = r.conn.Await(ctx, func(f wire.Frame) bool {
			refusal, _ := wire.As[wire.Error](f)
			return refusal.RefSeq == seq || isAnswer != nil && isAnswer(f)
		})
		if errors.Is(err, control.ErrClosed) {
			return nil
		}
		return err
	})
	return frame
}
