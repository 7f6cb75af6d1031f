package link

import (
	"encoding/json"

	"github.com/coder/websocket"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/validate"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

// A message is a decoded frame. Its payload is nil for a type that the agent does not act on.
type message struct {
	wire.Frame
	payload wire.Payload
}

var decoders = []func(*message) error{
	decodeAs[wire.Hello], decodeAs[wire.RegisterAck], decodeAs[wire.Heartbeat], decodeAs[wire.Error], decodeAs[wire.Goodbye],
	decodeAs[wire.ConfigUpdate], decodeAs[wire.JobAssign], decodeAs[wire.JobCancel], decodeAs[wire.JobResultAck],
	decodeAs[wire.ApprovalDecision], decodeAs[wire.PolicyDecision], decodeAs[wire.WebhookForward],
	decodeAs[wire.ContentRequest], decodeAs[wire.ContentCancel],
}

// decodeAs fills in the payload if the frame is a P.
func decodeAs[P wire.Payload](m *message) error {
	var payload P
	if m.Type != payload.FrameType() {
		return nil
	}
	err := json.Unmarshal(m.Payload, &payload)
	m.payload = payload
	return err
}

// decode sets the type even of a refused message, if that is strict JSON.
func (s *session) decode(kind websocket.MessageType, data []byte) (m message, _ *Refusal) {
	if kind != websocket.MessageText && !s.Faults.On(fault.AcceptBinary) {
		return m, &Refusal{codeInvalid, "the message is binary"}
	}
	value, violation := validate.New(s.Pack, s.Faults).Check(vectors.KindFrame, data)
	if object, ok := value.(map[string]any); ok {
		m.Type, _ = object["type"].(string)
	}
	if violation != nil {
		return m, &Refusal{codeInvalid, "the message is not strict JSON, or breaks its schema"}
	}
	if m.fill(value) != nil {
		return m, &Refusal{codeInvalid, "a field has the wrong type"}
	}
	return m, nil
}

// fill decodes the value that was checked, and not the bytes again, so that two parsers cannot disagree.
func (m *message) fill(value any) error {
	if err := json.Unmarshal(wire.Marshal(value), &m.Frame); err != nil {
		return err
	}
	for _, decode := range decoders {
		if err := decode(m); err != nil {
			return err
		}
	}
	return nil
}
