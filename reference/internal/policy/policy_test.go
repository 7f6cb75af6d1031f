package policy

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/link/linktest"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

var limits = vectors.Limits{PolicyCheckPerMinute: 2, PolicyCheckTimeoutMs: 10000}

func TestOnlyAMatchingAllowAllows(t *testing.T) {
	for name, c := range map[string]struct {
		workspace, idSuffix, decision string
		hangUp, allowed               bool
		after                         time.Duration
	}{
		"allow":              {workspace: "w", decision: "allow", allowed: true},
		"allow, then closed": {workspace: "w", decision: "allow", hangUp: true, allowed: true},
		"deny":               {workspace: "w", decision: "deny"},
		"other workspace":    {workspace: "x", decision: "allow", after: 10 * time.Second},
		"other check":        {workspace: "w", idSuffix: "0", decision: "allow", after: 10 * time.Second},
		"closed":             {workspace: "w", idSuffix: "0", decision: "allow", hangUp: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, gate, peer, start := NewWithT(t), NewGate(limits, fault.Set{}), linktest.NewPeer("policy"), time.Now()
				go func() {
					check := (<-peer.Sent).(wire.PolicyCheck)
					gate.Decide(c.workspace, wire.PolicyDecision{CheckID: check.CheckID + c.idSuffix, Decision: c.decision})
					if c.hangUp {
						peer.Close()
					}
				}()
				g.Expect(gate.Allows(t.Context(), peer, "w", JobStart, "job")).To(Equal(c.allowed))
				g.Expect(time.Since(start)).To(Equal(c.after))
			})
		})
	}
}

func TestTheRateLimitSpansConnectionsAndSlides(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate(limits, fault.Set{})
		asks := func() bool {
			peer := linktest.NewPeer("policy")
			gate.Allows(t.Context(), peer, "w", JobStart, "job")
			return len(peer.Sent) == 1
		}
		seen := []bool{asks(), asks(), asks()} // At 0, 10 and 20 s.
		time.Sleep(41 * time.Second)
		NewWithT(t).Expect(append(seen, asks())).To(Equal([]bool{true, true, false, true}))
	})
}
