package traces

import (
	"crypto/sha256"
	"slices"

	"github.com/assay/assay/vectors/wire"
)

var (
	jobAnswered      = Rule{"job.answer", "Each job.accept and job.reject answers one job.assign of the same connection."}
	jobRepeated      = Rule{"job.repeated-assign", "A repeated job.assign of an accepted job is not rejected."}
	jobAccepted      = Rule{"job.accepted", "The agent reports only on a job that it has accepted."}
	jobListed        = Rule{"job.listed", "A job goes on over a new connection only if register lists it in activeJobs."}
	jobSettled       = Rule{"job.settled", "The settledJobs are among the activeJobs, and their results have arrived."}
	jobAfterResult   = Rule{"job.after-result", "No event or approval request of a job follows its result."}
	jobResultOnce    = Rule{"job.result-once", "A result is sent once on a connection, and not at all where its job is in settledJobs."}
	jobResultChanged = Rule{"job.result-unchanged", "A result that is sent again on a new connection is unchanged."}

	jobRules = []Rule{jobAnswered, jobRepeated, jobAccepted, jobListed, jobSettled, jobAfterResult, jobResultOnce, jobResultChanged}
)

type job struct {
	origin
	permit
	// ordinal is Judge.jobsAssigned when it began.
	ordinal int
	// inherited is set for a job that began before the capture.
	inherited bool
	// unanswered counts the assigns on the connection assignedOn.
	unanswered, assignedOn int
	// activeOn is the connection on which the agent last accepted or listed it.
	activeOn          int
	accepted          mark
	rejected, settled mark
	result            mark
	resultOn          int
	resultDigest      [sha256.Size]byte
}

func (b *job) open() bool { return b.unanswered > 0 || (b.accepted.set() && !b.result.set()) }

// remembers reports whether the agent must still know that it accepted the job. After a reconnect only
// activeJobs shows that, since the agent may have restarted.
func (j *Judge) remembers(b *job) bool {
	return b.activeOn == j.conn.number && (!b.result.set() || j.jobsAssigned-b.ordinal < agentMemory)
}

func (j *Judge) jobAssign(m *message) (v *Violation) {
	id := m.payload.id("jobId")
	b := j.jobs.get(id)
	switch {
	case b != nil && j.remembers(b):
		if v := b.binds(m); v != nil {
			return v
		}
	case b != nil && b.unanswered > 0 && b.assignedOn == j.conn.number:
		if v = b.binds(m); v != nil {
			// If a job.reject of the first is under way, the agent takes this one for a new job.
			b.workspace = ""
		}
	default:
		j.jobsAssigned++
		b = &job{origin: origin{m.workspace, m.mark("the job was assigned")}, ordinal: j.jobsAssigned}
		j.jobs.put(id, b)
	}
	if b.assignedOn != j.conn.number {
		b.assignedOn, b.unanswered = j.conn.number, 0
	}
	b.unanswered++
	return v
}

func (j *Judge) jobAnswer(m *message) *Violation {
	b := j.jobs.get(m.payload.id("jobId"))
	switch {
	case b == nil && j.jobs.lossy:
		return nil
	case b == nil:
		return m.broken(jobAnswered, m.info.Type+" names a job that no valid job.assign gave")
	case b.unanswered == 0 || b.assignedOn != j.conn.number:
		return m.broken(jobAnswered, m.info.Type+" has no job.assign left to answer on this connection", b.began, b.accepted, b.rejected)
	}
	if v := b.binds(m); v != nil {
		return v
	}
	switch rejects := m.info.Type == "job.reject"; {
	case rejects && b.accepted.set():
		return m.broken(jobRepeated, "job.reject turns down a job that was accepted before", b.accepted)
	case rejects:
		b.rejected = m.mark("the job was rejected")
	case !b.accepted.set():
		b.accepted, b.activeOn = m.mark("the job was accepted"), j.conn.number
		b.needed = j.conn.on(wire.CapabilityPolicy)
	}
	b.unanswered--
	return nil
}

// jobMention judges a cancel or an acknowledgement, which may lawfully name a job that is unknown or over.
func (j *Judge) jobMention(m *message) *Violation {
	if b := j.jobs.get(m.payload.id("jobId")); b != nil {
		return b.binds(m)
	}
	return nil
}

// auditEvent is lenient about the state of the job: a rejection and a result are worth recording too.
func (j *Judge) auditEvent(m *message) *Violation {
	if m.payload.has("jobId") && j.jobs.get(m.payload.id("jobId")) == nil && !j.jobs.lossy && j.jobsAssigned <= tableSize {
		return m.broken(jobAccepted, "audit.event names a job that no valid job.assign gave")
	}
	return j.jobMention(m)
}

// activeJob returns the job that the agent reports on. Both results are nil if the judge has lost track of it.
func (j *Judge) activeJob(m *message) (*job, *Violation) {
	b := j.jobs.get(m.payload.id("jobId"))
	switch {
	case b == nil && j.jobs.lossy:
		return nil, nil
	case b == nil:
		return nil, m.broken(jobAccepted, m.info.Type+" names a job that no valid job.assign gave")
	case !b.accepted.set():
		return nil, m.broken(jobAccepted, m.info.Type+" names a job that was not accepted", b.began, b.rejected)
	case b.activeOn != j.conn.number:
		return nil, m.broken(jobListed, m.info.Type+" names a job of an earlier connection that is not in activeJobs", b.accepted, b.result, j.conn.registered)
	}
	if v := b.binds(m); v != nil {
		return nil, v
	}
	if b.workspace == "" {
		b.origin = origin{m.workspace, m.mark("the agent named the job's workspace")}
	}
	return b, nil
}

func (j *Judge) jobProgress(m *message) *Violation {
	b, v := j.activeJob(m)
	if b != nil && (b.result.set() || b.settled.set()) {
		return m.broken(jobAfterResult, m.info.Type+" follows the job's result", b.result, b.settled)
	}
	return v
}

func (j *Judge) jobResult(m *message) *Violation {
	b, v := j.activeJob(m)
	if b == nil {
		return v
	}
	digest, outcome := m.payload.digest(), m.payload.text("outcome")
	switch {
	case b.settled.set():
		return m.broken(jobResultOnce, "job.result is sent for a settled job", b.result, b.settled)
	case b.resultOn == j.conn.number:
		return m.broken(jobResultOnce, "job.result is sent twice on one connection", b.result)
	case b.result.set() && digest != b.resultDigest:
		return m.broken(jobResultChanged, "job.result differs from the one that was sent before", b.result)
	case b.withheld() && (outcome == "pr_opened" || outcome == "no_change"):
		return m.broken(policyJob, "the job ran to its end, though no policy.decision allowed it in time", b.accepted, b.asked, b.decided)
	}
	b.result, b.resultOn, b.resultDigest = m.mark("the job's result"), j.conn.number, digest
	return nil
}

// resumeJobs believes activeJobs: a job.accept can be lost with its connection.
func (j *Judge) resumeJobs(m *message) {
	for _, id := range j.conn.activeJobs {
		b := j.jobs.get(id)
		if b == nil {
			j.jobsAssigned++
			b = &job{inherited: true, ordinal: j.jobsAssigned}
			j.jobs.put(id, b)
		}
		if !b.accepted.set() {
			b.accepted = m.mark("register listed the job as active")
		}
		// A register.ack that settled it may have been lost, and this connection may have no policy to ask.
		b.activeOn, b.settled = j.conn.number, mark{}
		b.needed = b.needed && j.conn.on(wire.CapabilityPolicy)
	}
}

// settleJobs leaves the handshake complete even when the list is wrong: an agent ignores such ids.
func (j *Judge) settleJobs(m *message) (v *Violation) {
	for _, id := range m.payload.ids("settledJobs") {
		switch b := j.jobs.get(id); {
		case !slices.Contains(j.conn.activeJobs, id):
			v = m.broken(jobSettled, "register.ack settles a job that is not in activeJobs", j.conn.registered)
		case b == nil:
		case !b.result.set() && !b.inherited:
			v = m.broken(jobSettled, "register.ack settles a job whose result has not arrived", b.accepted)
		default:
			b.settled = m.mark("register.ack settled the job")
		}
	}
	return v
}
