// Package linktest stands in for a connection, in tests of the parts behind the link.
package linktest

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/assay/assay/vectors/wire"
)

// Peer is a link.Peer that keeps what it is sent.
type Peer struct {
	capabilities []string
	done         chan struct{}
	// Sent has room for all that a test sends.
	Sent chan wire.Payload
}

// NewPeer returns an open connection.
func NewPeer(capabilities ...string) *Peer {
	return &Peer{capabilities, make(chan struct{}), make(chan wire.Payload, 1024)}
}

// Send implements link.Peer.
func (p *Peer) Send(_ string, payload wire.Payload) error {
	select {
	case <-p.done:
		return errors.New("the connection is over")
	default:
		p.Sent <- payload
		return nil
	}
}

// Has implements link.Peer.
func (p *Peer) Has(capability string) bool { return slices.Contains(p.capabilities, capability) }

// Done implements link.Peer.
func (p *Peer) Done() <-chan struct{} { return p.done }

// Close ends the connection.
func (p *Peer) Close() { close(p.done) }

// Expect waits for the next payloads, and fails the test unless they are these.
func (p *Peer) Expect(t *testing.T, payloads ...wire.Payload) {
	t.Helper()
	for _, want := range payloads {
		if got := <-p.Sent; !reflect.DeepEqual(got, want) {
			t.Fatalf("sent %#v, want %#v", got, want)
		}
	}
}
