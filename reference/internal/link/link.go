// Package link keeps the agent connected to its control plane. It dials, backs off, shakes hands,
// sends heartbeats and refuses what breaks the contract. What is left goes to a Handler.
package link

import (
	"net/url"
	"time"

	"github.com/assay/assay/vectors/wire"
)

// Settings say where to connect, and as whom.
type Settings struct {
	URL                        *url.URL
	Token, TenantID            string
	ReconnectMin, ReconnectMax time.Duration
}

// A Peer is the control plane at the end of one connection. It is safe for concurrent use.
type Peer interface {
	// Send puts a frame on the connection. The workspace is empty for a frame that is about none.
	// It fails only if the connection is over, which Done shows as well, so most callers can ignore the error.
	Send(workspace string, payload wire.Payload) error
	// Has reports whether a capability was negotiated.
	Has(capability string) bool
	// Done is closed when the connection ends.
	Done() <-chan struct{}
}

// A Handler is the agent behind the link. Its methods are called one at a time, and nothing
// is read meanwhile: slow work belongs in a goroutine.
type Handler interface {
	// Capabilities lists all that the agent supports.
	Capabilities() []string
	// Connected announces a new connection. Any earlier one is over.
	Connected(peer Peer)
	// Describe adds the agent's own state to its register frame.
	Describe(peer Peer, register *wire.Register)
	// Ready announces that the handshake is complete.
	Ready(peer Peer, ack wire.RegisterAck)
	// Handle acts on a frame, or refuses it and does nothing.
	Handle(peer Peer, workspace string, payload wire.Payload) *Refusal
}
