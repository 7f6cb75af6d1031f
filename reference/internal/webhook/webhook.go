// Package webhook assembles the webhooks that the control plane forwards, and delivers each once.
package webhook

import (
	"context"
	"net/http"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/link"
	"github.com/assay/assay/reference/internal/policy"
	"github.com/assay/assay/reference/internal/recent"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

// The statuses of webhook.ack.
const (
	delivered = "delivered"
	failed    = "failed"
	badDigest = "bad_digest"
	badChunk  = "bad_chunk"
	tooMany   = "too_many"
	expired   = "expired"
	denied    = "denied"
)

// A Forwarder takes webhook.forward frames. It is safe for concurrent use.
type Forwarder struct {
	url     string
	client  *http.Client
	gate    *policy.Gate
	limits  vectors.Limits
	faults  fault.Set
	ctx     context.Context // ends with Close: a whole body is delivered even if its connection ends
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex
	conn    *connection
	open    map[string]*assembly
	spare   chunks // the buffer of the last assembly to begin
	backlog int    // the cost of the bodies that are being delivered
}

// A connection has the deliveries whose further frames it ignores.
type connection struct {
	link.Peer
	delivering map[string]bool
	answered   recent.IDs
}

// A delivery is a webhook and the workspace that it began in.
type delivery struct {
	wire.WebhookForward
	workspace string
}

// NewForwarder returns a forwarder to url, which is empty if there is no receiver. The caller closes it.
func NewForwarder(url string, gate *policy.Gate, limits vectors.Limits, faults fault.Set) *Forwarder {
	f := &Forwarder{url: url, client: newClient(faults), gate: gate, limits: limits, faults: faults, open: map[string]*assembly{}}
	f.ctx, f.cancel = context.WithCancel(context.Background())
	return f
}

// Connected starts afresh on a new connection. It comes before any Receive.
func (f *Forwarder) Connected(peer link.Peer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.conn = &connection{Peer: peer, delivering: map[string]bool{}}
	if !f.faults.On(fault.KeepAssemblies) {
		f.discardAll()
	}
}

// Receive takes a webhook or one of its chunks. It does not wait for policy or for the receiver.
func (f *Forwarder) Receive(workspace string, frame wire.WebhookForward) *link.Refusal {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, answered := f.conn.answered.Workspace(frame.DeliveryID)
	if (answered || f.conn.delivering[frame.DeliveryID]) && !f.faults.On(fault.RepeatDeliveries) {
		return nil
	}
	d := delivery{frame, workspace}
	switch a := f.open[frame.DeliveryID]; {
	case a != nil:
		if refusal := link.SameWorkspace(f.faults, a.first.workspace, workspace); refusal != nil {
			return refusal
		}
		f.extend(a, frame)
	case frame.Chunk != nil:
		f.begin(d)
	default:
		f.dispatch(d)
	}
	return nil
}

// Close abandons all deliveries, and waits until they have ended.
func (f *Forwarder) Close() {
	f.cancel()
	f.workers.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.discardAll()
}

// answer needs the forwarder's lock.
func (c *connection) answer(d delivery, status string) {
	delete(c.delivering, d.DeliveryID)
	c.answered.Add(d.DeliveryID, d.workspace)
	_ = c.Send(d.workspace, wire.WebhookAck{DeliveryID: d.DeliveryID, Status: status})
}
