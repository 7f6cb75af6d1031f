package link

import (
	"errors"
	"fmt"
	"slices"

	"github.com/coder/websocket"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

const codeInvalid = "invalid_frame"

// A Refusal says why a message had no effect. Its words are the agent's own, never the message's.
type Refusal struct{ code, words string }

// SameWorkspace refuses a frame that names a job, request or delivery under another workspace than it began in.
func SameWorkspace(faults fault.Set, began, named string) *Refusal {
	if began != named && !faults.On(fault.AnyWorkspace) {
		return &Refusal{"wrong_workspace", "the id belongs to another workspace"}
	}
	return nil
}

// receive deals with one message. An error ends the connection.
func (s *session) receive(kind websocket.MessageType, data []byte) error {
	m, refusal := s.decode(kind, data)
	defer s.heard(m.payload)
	if refusal == nil {
		refusal = s.admit(m)
	}
	if refusal != nil {
		return s.refuse(m, refusal)
	}
	switch p := m.payload.(type) {
	case wire.Hello:
		s.register(p)
	case wire.RegisterAck:
		s.complete(p)
	case wire.Heartbeat:
	case wire.Goodbye:
		if p.Reason == "revoked" {
			return errRevoked
		}
		return errors.New("the control plane said goodbye")
	case wire.Error:
		refusal = &Refusal{"internal", fmt.Sprintf("it reports an error in the agent's message %d", p.RefSeq)}
	default:
		refusal = s.Handler.Handle(s, m.WorkspaceID, p)
	}
	if refusal != nil {
		return s.refuse(m, refusal)
	}
	return nil
}

// admit applies the rules that hold for every frame, in the order of the contract's table.
func (s *session) admit(m message) *Refusal {
	info, known := s.Pack.Frame(m.Type)
	needed := capabilityFor(info, m.payload)
	switch {
	case !known:
		return &Refusal{codeInvalid, "the contract has no such type"}
	case !slices.Contains(info.From, wire.Control) && !s.Faults.On(fault.AnyDirection):
		return &Refusal{"wrong_direction", "only the agent sends this type"}
	case m.Seq != s.received && !s.Faults.On(fault.AnySequence):
		return &Refusal{"bad_sequence", "seq is not the message's position"}
	case m.TenantID != s.Settings.TenantID && !s.Faults.On(fault.AnyTenant):
		return &Refusal{"foreign_tenant", "the agent belongs to another tenant"}
	case !s.inOrder(m.payload):
		return &Refusal{"out_of_order", "the handshake does not allow this type now"}
	case needed != "" && !s.Has(needed) && !s.Faults.On(fault.AnyCapability):
		return &Refusal{"not_negotiated", "the capability " + needed + " is not on"}
	}
	return nil
}

// capabilityFor names the capability that a frame needs, for its type or for what it carries.
func capabilityFor(info vectors.FrameInfo, payload wire.Payload) string {
	switch p := payload.(type) {
	case wire.ConfigUpdate:
		if p.LLMKey != nil || p.ClearLLMKey {
			return wire.CapabilityLLMKey
		}
	case wire.WebhookForward:
		if p.Chunk != nil {
			return wire.CapabilityWebhookChunks
		}
	case wire.JobAssign:
		if p.Kind == "chat" {
			return wire.CapabilityChat
		}
	case wire.ContentRequest:
		if p.Op == wire.OpJobStream || p.Op == wire.OpChatSession {
			return wire.CapabilityChat
		}
	}
	return info.Capability
}

func (s *session) refuse(m message, refusal *Refusal) error {
	s.logf("not acting on message %d: %s", s.received, refusal.words)
	switch {
	case refusal.code == codeInvalid && s.Faults.On(fault.DieOnInvalid):
		return errInvalid
	case m.Type == wire.Error{}.FrameType() && !s.Faults.On(fault.AnswerErrors):
		// Not even a broken one: two sides could trade errors for ever.
	case !s.Faults.On(fault.SilentRefusal):
		_ = s.Send("", wire.Error{Code: refusal.code, RefSeq: s.received, Message: refusal.words})
	}
	return nil
}
