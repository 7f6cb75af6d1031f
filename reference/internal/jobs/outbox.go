package jobs

import (
	"slices"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/link"
	"github.com/assay/assay/vectors/wire"
)

// Active lists the jobs that a new connection has to account for.
func (m *Manager) Active() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.faults.On(fault.DropResults) {
		m.forgetResults(func(*entry) bool { return true })
	}
	ids := []string{}
	for _, e := range m.active {
		ids = append(ids, e.JobID)
	}
	return ids
}

// Resume moves the jobs to a new connection, and sends the results that the control plane lacks.
func (m *Manager) Resume(peer link.Peer, settled []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.peer = peer
	if !m.faults.On(fault.IgnoreSettled) {
		m.forgetResults(func(e *entry) bool { return slices.Contains(settled, e.JobID) })
	}
	for _, e := range m.active {
		if !e.running() {
			m.send(e, *e.result)
		}
	}
	m.forgetResults(func(*entry) bool { return m.faults.On(fault.ResendOnce) })
}

// Acknowledge forgets a result.
func (m *Manager) Acknowledge(workspace string, ack wire.JobResultAck) *link.Refusal {
	m.mu.Lock()
	defer m.mu.Unlock()
	acked := m.find(ack.JobID)
	if acked == nil {
		return nil
	}
	refusal := link.SameWorkspace(m.faults, acked.Workspace, workspace)
	if refusal == nil && !m.faults.On(fault.IgnoreResultAck) {
		m.forgetResults(func(e *entry) bool { return e == acked })
	}
	return refusal
}

// forgetResults spares a running job, whose result the control plane cannot have, whatever it says.
func (m *Manager) forgetResults(which func(*entry) bool) {
	m.active = slices.DeleteFunc(m.active, func(e *entry) bool { return !e.running() && which(e) })
}

// send may fail: Resume sends a result again, and an event may be lost.
func (m *Manager) send(e *entry, payload wire.Payload) {
	workspace := e.Workspace
	if _, aboutNone := payload.(wire.Error); aboutNone {
		workspace = ""
	}
	if m.peer != nil {
		_ = m.peer.Send(workspace, payload)
	}
}
