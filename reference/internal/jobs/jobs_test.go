package jobs

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/link/linktest"
	"github.com/assay/assay/reference/internal/policy"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

// noWorker fails each job, and takes a second to clone.
type noWorker struct{}

func (noWorker) Expect(Job) func() { return func() {} }

func (noWorker) Refusal(job Job) string {
	return map[string]string{"quality": "unsupported_kind"}[job.Kind]
}

func (noWorker) Clone(ctx context.Context, _ Job) string {
	select {
	case <-time.After(time.Second):
		return ""
	case <-ctx.Done():
		return "workspace_failed"
	}
}

func (noWorker) Run(context.Context, Job, func(wire.Payload)) wire.JobResult {
	return Failed("worker_unavailable")
}

func TestJobsShareACloneAndRunInTurn(t *testing.T) {
	withManager(t, func() *linktest.Peer { return linktest.NewPeer() }, func(t *testing.T, _ *WithT, m *Manager, peer *linktest.Peer) {
		assign := func(id, branch string) {
			m.Assign(peer, "w", wire.JobAssign{JobID: id, Kind: "fix", Repo: &wire.Repo{Branch: branch}})
		}
		assign("a", "main")
		assign("other", "next")
		peer.Expect(t, wire.JobAccept{JobID: "a"}, wire.JobReject{JobID: "other", Reason: "busy"})
		for _, id := range []string{"b", "c", "d"} {
			assign(id, "main")
			peer.Expect(t, wire.JobAccept{JobID: id})
		}
		assign("e", "main")
		m.Cancel("w", wire.JobCancel{JobID: "a"})
		peer.Expect(t, wire.JobReject{JobID: "e", Reason: "busy"}, wire.JobResult{JobID: "a", Outcome: "cancelled", ErrorCode: "cancelled"},
			unavailable("b"), unavailable("c"), unavailable("d"))
	})
}

func withManager(t *testing.T, peer func() *linktest.Peer, test func(*testing.T, *WithT, *Manager, *linktest.Peer)) {
	synctest.Test(t, func(t *testing.T) {
		gate := policy.NewGate(vectors.Limits{PolicyCheckPerMinute: 10, PolicyCheckTimeoutMs: 1000}, fault.Set{})
		m, p := NewManager(noWorker{}, gate, fault.Set{}), peer()
		defer m.Close()
		m.Resume(p, nil)
		test(t, NewWithT(t), m, p)
	})
}

func fix(id string) wire.JobAssign { return wire.JobAssign{JobID: id, Kind: "fix"} }

func unavailable(id string) wire.JobResult {
	return wire.JobResult{JobID: id, Outcome: "failed", ErrorCode: "worker_unavailable"}
}

func TestAJobThatWaitsForPolicy(t *testing.T) {
	withPolicy := func() *linktest.Peer { return linktest.NewPeer("policy") }
	withManager(t, withPolicy, func(t *testing.T, g *WithT, m *Manager, peer *linktest.Peer) {
		m.Assign(peer, "w", fix("a"))
		peer.Expect(t, wire.JobAccept{JobID: "a"})
		g.Expect(<-peer.Sent).To(HaveField("Resource", "a"))

		g.Expect(m.Assign(peer, "other", fix("a"))).NotTo(BeNil())
		g.Expect(m.Cancel("other", wire.JobCancel{JobID: "a"})).NotTo(BeNil())
		synctest.Wait()
		m.Assign(peer, "w", fix("a"))
		m.Assign(peer, "w", fix("b"))
		m.Assign(peer, "w", wire.JobAssign{JobID: "c", Kind: "quality"})
		m.Cancel("w", wire.JobCancel{JobID: "a"})
		peer.Expect(t, wire.JobAccept{JobID: "a"}, wire.JobReject{JobID: "b", Reason: "busy"},
			wire.JobReject{JobID: "c", Reason: "unsupported_kind"}, wire.JobResult{JobID: "a", Outcome: "cancelled", ErrorCode: "cancelled"})

		m.Assign(peer, "w", fix("b"))
		peer.Expect(t, wire.JobAccept{JobID: "b"})
		<-peer.Sent
		peer.Expect(t, wire.JobResult{JobID: "b", Outcome: "failed", ErrorCode: "policy_denied"})
	})
}

func TestResultsAreKeptUntilTheControlPlaneHasThem(t *testing.T) {
	plain := func() *linktest.Peer { return linktest.NewPeer() }
	withManager(t, plain, func(t *testing.T, g *WithT, m *Manager, peer *linktest.Peer) {
		for i := range maxActive {
			id := strconv.Itoa(i)
			m.Assign(peer, "w", fix(id))
			peer.Expect(t, wire.JobAccept{JobID: id}, unavailable(id))
		}
		m.Assign(peer, "w", fix("more"))
		peer.Expect(t, wire.JobReject{JobID: "more", Reason: "busy"})
		m.Acknowledge("w", wire.JobResultAck{JobID: "0"})
		peer.Close()

		next := plain()
		m.Resume(next, m.Active()[1:])
		m.Assign(next, "w", fix("0"))
		next.Expect(t, unavailable("1"), wire.JobAccept{JobID: "0"})
		g.Expect(m.Active()).To(Equal([]string{"1"}))
	})
}
