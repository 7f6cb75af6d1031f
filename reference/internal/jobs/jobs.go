// Package jobs owns the life cycle of jobs, from assignment until the control plane has
// the result, over any number of connections. A Runner does the work.
package jobs

import (
	"context"
	"slices"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/link"
	"github.com/assay/assay/reference/internal/policy"
	"github.com/assay/assay/reference/internal/recent"
	"github.com/assay/assay/vectors/wire"
)

// maxActive is as many jobs as register.activeJobs can list.
const maxActive = 64

// A Manager runs one job at a time. It is safe for concurrent use.
type Manager struct {
	runner  Runner
	gate    *policy.Gate
	faults  fault.Set
	workers sync.WaitGroup

	// mu is held while sending, so that a job's frames keep their order and no result goes out twice.
	mu       sync.Mutex
	peer     link.Peer // the last to complete a handshake
	active   []*entry  // accepted and not yet acknowledged, oldest first
	accepted recent.IDs
}

type entry struct {
	Job
	cancel context.CancelFunc
	result *wire.JobResult // nil while the job runs
}

func (e *entry) running() bool { return e.result == nil }

// NewManager returns a manager with no jobs. The caller closes it.
func NewManager(runner Runner, gate *policy.Gate, faults fault.Set) *Manager {
	return &Manager{runner: runner, gate: gate, faults: faults}
}

// Assign accepts or rejects a job.
func (m *Manager) Assign(peer link.Peer, workspace string, assign wire.JobAssign) *link.Refusal {
	m.mu.Lock()
	defer m.mu.Unlock()
	var answer wire.Payload = wire.JobAccept{JobID: assign.JobID}
	switch began, repeated := m.workspaceOf(assign.JobID); {
	case repeated:
		if refusal := link.SameWorkspace(m.faults, began, workspace); refusal != nil {
			return refusal
		}
	case !m.runner.Supports(assign.Kind):
		answer = wire.JobReject{JobID: assign.JobID, Reason: "unsupported_kind"}
	case len(m.active) >= maxActive || slices.ContainsFunc(m.active, (*entry).running):
		answer = wire.JobReject{JobID: assign.JobID, Reason: "busy"}
	default:
		if peer.Send(workspace, answer) == nil {
			m.start(peer, Job{assign, workspace})
		}
		return nil
	}
	_ = peer.Send(workspace, answer)
	return nil
}

func (m *Manager) start(peer link.Peer, job Job) {
	ctx, cancel := context.WithCancel(context.Background())
	e := &entry{Job: job, cancel: cancel}
	m.active = append(m.active, e)
	m.accepted.Add(job.JobID, job.Workspace)
	m.workers.Go(func() {
		defer cancel()
		result := m.run(ctx, peer, e)
		result.JobID = job.JobID

		m.mu.Lock()
		defer m.mu.Unlock()
		e.result = &result
		m.send(e, result)
	})
}

func (m *Manager) run(ctx context.Context, peer link.Peer, e *entry) wire.JobResult {
	allowed := m.gate.Allows(ctx, peer, e.Workspace, policy.JobStart, e.JobID)
	switch {
	case ctx.Err() != nil:
		return wire.JobResult{Outcome: "cancelled", ErrorCode: "cancelled"}
	case !allowed:
		return wire.JobResult{Outcome: "failed", ErrorCode: "policy_denied"}
	}
	return m.runner.Run(ctx, e.Job, func(payload wire.Payload) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if e.running() {
			m.send(e, payload)
		}
	})
}

// Cancel asks a job to stop. Its result still follows.
func (m *Manager) Cancel(workspace string, cancel wire.JobCancel) *link.Refusal {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.find(cancel.JobID)
	if e == nil || !e.running() {
		return nil
	}
	refusal := link.SameWorkspace(m.faults, e.Workspace, workspace)
	if refusal == nil {
		e.cancel()
	}
	return refusal
}

// Close stops the running job and waits for it. Results live in memory only, and end here.
func (m *Manager) Close() {
	m.mu.Lock()
	for _, e := range m.active {
		e.cancel()
	}
	m.mu.Unlock()
	m.workers.Wait()
}

func (m *Manager) find(id string) *entry {
	if i := slices.IndexFunc(m.active, func(e *entry) bool { return e.JobID == id }); i >= 0 {
		return m.active[i]
	}
	return nil
}

// workspaceOf also looks among the active jobs, as one of them may be older than all that are remembered.
func (m *Manager) workspaceOf(id string) (workspace string, known bool) {
	if e := m.find(id); e != nil {
		return e.Workspace, true
	}
	return m.accepted.Workspace(id)
}
