// Package policy asks the control plane whether an action may go ahead, and fails closed.
package policy

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/link"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

// The actions that need permission.
const (
	JobStart       = "job.start"
	WebhookDeliver = "webhook.deliver"
)

// A Gate outlives connections, as the rate limit does. It is safe for concurrent use.
type Gate struct {
	limits vectors.Limits
	faults fault.Set

	mu      sync.Mutex
	sent    []time.Time // within the last minute
	pending map[string]check
}

type check struct {
	workspace string
	allowed   chan bool
}

// NewGate returns a gate that has asked nothing yet.
func NewGate(limits vectors.Limits, faults fault.Set) *Gate {
	return &Gate{limits: limits, faults: faults, pending: map[string]check{}}
}

// Allows waits for the control plane's decision. Without the capability there is no policy, and all is allowed.
func (g *Gate) Allows(ctx context.Context, peer link.Peer, workspace, action, resource string) bool {
	if !peer.Has(wire.CapabilityPolicy) && !g.faults.On(fault.PolicyWithoutCapability) {
		return true
	}
	id, c := uuid.NewString(), check{workspace, make(chan bool, 1)}
	if !g.open(id, c) {
		return false
	}
	defer g.forget(id)

	_ = peer.Send(workspace, wire.PolicyCheck{CheckID: id, Action: action, Resource: resource})
	select {
	case allowed := <-c.allowed:
		return allowed
	case <-ctx.Done():
		return false
	case <-time.After(time.Duration(g.limits.PolicyCheckTimeoutMs) * time.Millisecond):
	case <-peer.Done():
	}
	select {
	case allowed := <-c.allowed: // It came just before the end.
		return allowed
	default:
		return g.faults.On(fault.PolicyFailOpen)
	}
}

// open registers a check, if the rate limit has room for it.
func (g *Gate) open(id string, c check) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.sent = slices.DeleteFunc(g.sent, func(at time.Time) bool { return time.Since(at) > time.Minute })
	if len(g.sent) >= g.limits.PolicyCheckPerMinute && !g.faults.On(fault.NoPolicyRateLimit) {
		return false
	}
	g.sent = append(g.sent, time.Now())
	g.pending[id] = c
	return true
}

func (g *Gate) forget(id string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.pending, id)
}

// Decide settles the check that a decision names. The first decision stands.
func (g *Gate) Decide(workspace string, decision wire.PolicyDecision) *link.Refusal {
	g.mu.Lock()
	defer g.mu.Unlock()
	for id, c := range g.pending {
		if id != decision.CheckID && !g.faults.On(fault.AnyCheckID) {
			continue
		}
		if refusal := link.SameWorkspace(g.faults, c.workspace, workspace); refusal != nil {
			return refusal
		}
		delete(g.pending, id)
		c.allowed <- decision.Decision == "allow" || g.faults.On(fault.IgnoreDeny)
		break
	}
	return nil
}
