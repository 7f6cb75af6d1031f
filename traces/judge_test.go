package traces

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

// The pack's traces cover the rules one by one. These tests cover what takes a second violation or a long exchange.

const ours, theirs = "3f2b8c1e-5a4d-4e7b-9c21-0a1b2c3d4e5f", "9d7e6f5a-4b3c-4d2e-8f10-a9b8c7d6e5f4"

func id(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

// A link feeds a judge, and notes what it finds.
type link struct {
	*Judge
	now   int64
	sent  map[wire.Side]int64
	found []string
}

func newLink() *link { return &link{Judge: NewJudge(vectors.Builtin()), sent: map[wire.Side]int64{}} }

func (l *link) sendAs(tenant string, from wire.Side, p wire.Payload) {
	frame := wire.NewFrame(tenant, "", p)
	if info, _ := l.pack.Frame(frame.Type); info.Workspace {
		frame.WorkspaceID = "ws"
	}
	l.sent[from]++
	frame.Seq = l.sent[from]
	if v := l.Step(Entry{AtMS: l.now, From: from, Data: wire.Marshal(frame)}); v != nil {
		l.found = append(l.found, fmt.Sprintf("%s:%s", v.From, v.Rule))
	}
}

func (l *link) control(p wire.Payload) { l.sendAs(ours, wire.Control, p) }
func (l *link) agent(p wire.Payload)   { l.sendAs(ours, wire.Agent, p) }

var hello = wire.Hello{Revision: "2.3", Capabilities: []string{wire.CapabilityWebhookChunks}, HeartbeatMS: 1000}

func (l *link) connect() {
	l.control(hello)
	l.agent(wire.Register{Revision: "2.3", AgentVersion: "1", Capabilities: hello.Capabilities, ActiveJobs: []string{}})
	l.control(wire.RegisterAck{SessionID: id(0), SettledJobs: []string{}})
}

func assign(n int) wire.JobAssign {
	return wire.JobAssign{JobID: id(n), Kind: "fix", Request: wire.JobRequest{Text: "x"}, LLM: wire.JobLLM{Alias: "vh-a"}}
}

func (l *link) runJob(n int) {
	l.control(assign(n))
	l.agent(wire.JobAccept{JobID: id(n)})
	l.agent(wire.JobResult{JobID: id(n), Outcome: "no_change"})
}

func webhook(n int) wire.WebhookForward {
	return wire.WebhookForward{DeliveryID: id(n), Event: "push", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("aa"))), Body: []byte("aa")}
}

func (l *link) chunk(n, index int) {
	w := webhook(n)
	w.Body, w.Chunk = []byte("a"), &wire.Chunk{Index: index, Count: 2, TotalBytes: 2}
	l.control(w)
}

func (l *link) delivered(n int) { l.agent(wire.WebhookAck{DeliveryID: id(n), Status: "delivered"}) }

func (l *link) deliver(n int) {
	l.control(webhook(n))
	l.delivered(n)
}

func (l *link) lateChunk(afterMS int64) {
	l.chunk(1, 0)
	l.now += afterMS
	l.chunk(1, 1)
	l.delivered(1)
}

// repeatAfter does the first thing again after so many others.
func repeatAfter(others int, do func(*link, int)) func(*link) {
	return func(l *link) {
		for n := range others + 1 {
			do(l, n)
		}
		do(l, 0)
	}
}

func TestWhoIsBlamed(t *testing.T) {
	for name, c := range map[string]struct {
		play func(*link)
		want string
	}{
		"accepting a foreign job": {func(l *link) {
			l.sendAs(theirs, wire.Control, assign(1))
			l.agent(wire.JobAccept{JobID: id(1)})
		}, "control:tenant.binding agent:job.answer"},
		"acknowledging an invalid update": {func(l *link) {
			l.control(wire.ConfigUpdate{ConfigID: id(1), RemoveWorkspaces: []string{"/"}})
			l.agent(wire.ConfigAck{ConfigID: id(1), Status: "applied"})
		}, "control:frame.schema agent:request.asked"},
		"delivering after a bad chunk": {func(l *link) {
			l.chunk(1, 1)
			l.chunk(1, 0)
			l.delivered(1)
		}, "control:webhook.order agent:webhook.delivered"},
		"delivering within the allowance": {func(l *link) { l.lateChunk(30_000 + transitMS) }, "control:webhook.deadline"},
		"delivering past the allowance":   {func(l *link) { l.lateChunk(30_001 + transitMS) }, "control:webhook.deadline agent:webhook.delivered"},
		"answering a frame with a wrong time": {func(l *link) {
			l.now = 5
			l.runJob(1)
			l.now = 4
			l.runJob(2)
		}, ":capture.time :capture.time :capture.time"},
		"a body over a pack's own limit": {func(l *link) {
			l.limits.WebhookSingleFrameRawBytes = 1
			l.control(webhook(1))
		}, "control:webhook.size"},
		"rerunning a remembered job":      {repeatAfter(agentMemory-1, (*link).runJob), "agent:job.result-once"},
		"rerunning a forgotten job":       {repeatAfter(agentMemory, (*link).runJob), ""},
		"repeating a remembered delivery": {repeatAfter(agentMemory-1, (*link).deliver), "agent:request.answered-once"},
		"repeating a forgotten delivery":  {repeatAfter(agentMemory, (*link).deliver), ""},
		"answering what the judge dropped": {func(l *link) {
			for n := range tableSize + 1 {
				l.control(wire.ConfigUpdate{ConfigID: id(n)})
			}
			l.agent(wire.ConfigAck{ConfigID: id(0), Status: "applied"})
		}, ""},
	} {
		l := newLink()
		l.connect()
		c.play(l)
		if got := strings.Join(l.found, " "); got != c.want {
			t.Errorf("%s: found %q, want %q", name, got, c.want)
		}
	}
}

func TestAForeignFirstHelloIsNotTheAgentsFault(t *testing.T) {
	for _, bound := range []bool{false, true} {
		l := newLink()
		if bound {
			l.BindTenant(ours)
		}
		l.sendAs(theirs, wire.Control, hello)
		l.agent(wire.Error{Code: "foreign_tenant", RefSeq: 1})
		l.connect()
		if !slices.Equal(l.found, []string{"control:tenant.binding"}) {
			t.Errorf("bound %v: found %q", bound, l.found)
		}
	}
}

func TestATableKeepsOnlyTheNewest(t *testing.T) {
	var requests table[*request]
	for n := range 3 * tableSize {
		requests.put(id(n), &request{})
	}
	if len(requests.byID) != tableSize || requests.get(id(2*tableSize)) == nil || requests.lossy {
		t.Errorf("it holds %d, and lossy is %v", len(requests.byID), requests.lossy)
	}
}
