// Package wire has Go types for the frames and bodies of the link contract. They carry data only:
// the schemas say what is valid, and docs/contract.md says what it means.
package wire

import (
	"bytes"
	"encoding/json"

	"github.com/assay/assay/internal/jsonrpc"
)

// A Side is one end of the link.
type Side string

// The sides.
const (
	Control Side = "control"
	Agent   Side = "agent"
)

// A Frame is one WebSocket message.
type Frame struct {
	// Seq is the message's position among those that its sender has put on this connection, from 1.
	Seq      int64  `json:"seq"`
	Type     string `json:"type"`
	TenantID string `json:"tenantId"`
	// WorkspaceID is present exactly in the frames that are about a workspace.
	WorkspaceID string          `json:"workspaceId,omitempty"`
	Payload     json.RawMessage `json:"payload"`
}

// A Payload is the payload of one type of frame.
type Payload interface{ FrameType() string }

// NewFrame wraps a payload. The sender still has to set Seq.
func NewFrame(tenantID, workspaceID string, payload Payload) Frame {
	return Frame{Type: payload.FrameType(), TenantID: tenantID, WorkspaceID: workspaceID, Payload: Marshal(payload)}
}

// As returns the frame's payload, if it is a P.
func As[P Payload](f Frame) (payload P, ok bool) {
	return payload, f.Type == payload.FrameType() && jsonrpc.Unmarshal(f.Payload, &payload) == nil
}

// Marshal encodes one of this package's types, with no HTML escapes to swell it. It panics on
// a value that JSON cannot hold.
func Marshal(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
