package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	. "github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/fakes/agent2"
	"github.com/assay/assay/fakes/control"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors/wire"
)

// A rig is a control plane, a worker and a webhook receiver, with the agent between them.
type rig struct {
	*stage.Stage
	plane    *control.Plane
	receiver *receiver
	worker   *agent2.Worker
	// forEveryJob, once set, is what the worker does with a job. Otherwise it waits for the check.
	forEveryJob atomic.Pointer[agent2.Scenario]
	bridge      agent2.Bridge
	token       observe.Canary
	// workspace is the one that frames are about unless a check says otherwise.
	workspace, otherWorkspace string
	// env and hello may be changed until they are used.
	env   map[string]string
	hello wire.Hello

	agent      *stage.Process
	conn       *control.Conn
	registered wire.Register
	// absences are the expectations that never has seen hold.
	absences []func()

	// lawful ends, with the violation as its cause, when the trace judge finds one by the agent.
	lawful  context.Context
	excused bool
	mu      sync.Mutex
	judge   *traces.Judge
	traffic []traces.Entry
}

func newRig(_ SpecContext, s *stage.Stage) *rig {
	r := &rig{Stage: s, token: s.Secret("link token", "dummy"), workspace: s.UUID(), otherWorkspace: s.UUID(), judge: traces.NewJudge(s.Contract)}
	r.judge.BindTenant(control.DefaultTenant)
	r.hello = wire.Hello{
		Revision: s.Contract.Index.Revision, HeartbeatMS: 300_000,
		Capabilities: []string{wire.CapabilityLLMKey, wire.CapabilityWebhookChunks, wire.CapabilityChat},
	}
	lawful, broken := context.WithCancelCause(context.Background())
	r.lawful = lawful
	Finally(func() {
		defer broken(nil)
		r.requireLawful()
		for _, expectAbsent := range r.absences {
			expectAbsent()
		}
	})
	r.plane = Serving(control.Start(control.Config{Token: r.token.Value, OnEntry: func(e traces.Entry) {
		if event, violation := r.see(e); violation != nil && violation.From == wire.Agent {
			broken(brokenRule{violation, event})
		}
	}}))
	r.receiver = startReceiver(s)
	r.env = map[string]string{
		"LOCAL_AGENT_CONTROL_URL": r.plane.URL(), "LOCAL_AGENT_TOKEN": r.token.Value,
		"LOCAL_AGENT_TENANT_ID": control.DefaultTenant, "LOCAL_AGENT_WEBHOOK_URL": r.receiver.URL() + "/hook",
		// Uncapped, the wait would double for as long as a busy machine holds a check up.
		"LOCAL_AGENT_RECONNECT_MIN_MS": "20", "LOCAL_AGENT_RECONNECT_MAX_MS": "40",
	}
	r.attachWorker()
	return r
}

// see puts all traffic on the timeline and through the trace judge.
func (r *rig) see(e traces.Entry) (event int, _ *traces.Violation) {
	switch {
	case e.Event != "":
		r.Log.Add("control plane", "connection: %s", e.Event)
	case e.From == wire.Agent:
		event = r.Log.Record(history.Event{Lane: history.Target, Kind: history.Wire, Text: string(e.Data)})
	default:
		event = r.Log.Record(history.Event{Lane: "control plane", Kind: history.Wire, Text: string(e.Data)})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.traffic = append(r.traffic, e)
	return event, r.judge.Step(e)
}

// A brokenRule is what the trace judge found at an event.
type brokenRule struct {
	violation *traces.Violation
	event     int
}

func (b brokenRule) Error() string {
	return fmt.Sprintf("the agent broke the rule %s: %s", b.violation.Rule, b.violation.Message)
}

// requireLawful fails the check, even in its control, once the agent has broken the contract.
func (r *rig) requireLawful() {
	if broken, ok := errors.AsType[brokenRule](context.Cause(r.lawful)); ok && !r.excused {
		Standing(broken.violation.Rule, func() {
			Violate(history.Violation{Rule: "invalid-trace", Message: broken.Error(), Events: []int{broken.event}})
		})
	}
}

func (r *rig) start() {
	r.agent = Launch(r.Stage, stage.Start{Program: r.Target.Link, Env: r.env})
}

// register starts the agent, and takes its first connection through the handshake.
func (r *rig) register(ctx context.Context) {
	r.start()
	r.accept(allowing(ctx, startDeadline))
	r.greet(ctx)
	r.admit()
}

// restart kills the agent as a power cut would, and starts it again.
func (r *rig) restart(ctx context.Context) {
	By("kill -9, and a new start")
	r.EndProcesses()
	r.conn.Drop()
	r.worker.Forget()
	r.register(ctx)
}

// stop lets the agent end in good order, so that it writes what it has buffered or keeps for its exit.
// One that does not is killed: the check goodbye judges that.
func (r *rig) stop(ctx context.Context) {
	By("SIGTERM")
	// To the group, as a service manager does, so that a wrapper script does not swallow it.
	r.agent.SignalGroup(syscall.SIGTERM)
	r.AwaitExit(ctx, exitDeadline, "after SIGTERM", nil)
	r.EndProcesses()
}

// accept waits for the agent's next connection.
func (r *rig) accept(ctx context.Context) {
	r.conn = awaited(ctx, r, "a connection", r.plane.Accept)
}

// greet does the handshake up to the control plane's answer.
func (r *rig) greet(ctx context.Context) wire.Register {
	r.conn.Send("", r.hello)
	r.registered = await[wire.Register](ctx, r, nil)
	return r.registered
}

func (r *rig) admit(settled ...string) {
	r.conn.Send("", wire.RegisterAck{SessionID: r.UUID(), SettledJobs: append([]string{}, settled...)})
}

// resume takes the agent's next connection through the handshake.
func (r *rig) resume(ctx context.Context, settled ...string) {
	r.accept(ctx)
	r.greet(ctx)
	r.admit(settled...)
}

// connect is the control of nearly every check: the agent starts and registers, with these capabilities.
func (r *rig) connect(ctx context.Context, needed ...string) {
	for _, capability := range needed {
		if !slices.Contains(r.hello.Capabilities, capability) {
			r.hello.Capabilities = append(r.hello.Capabilities, capability)
		}
	}
	Given(func() { r.register(ctx) })
	for _, capability := range needed {
		if !slices.Contains(r.registered.Capabilities, capability) {
			NotOffered("the agent does not register the capability %s", capability)
		}
	}
}

// reconnect cuts the connection, and takes the next one through the handshake.
func (r *rig) reconnect(ctx context.Context, settled ...string) {
	By("the connection drops")
	r.conn.Drop()
	r.resume(ctx, settled...)
}

// send sends a lawful frame, about the rig's workspace if it is about one.
func (r *rig) send(payload wire.Payload) int64 { return r.conn.Send(r.workspaceOf(payload), payload) }

func (r *rig) workspaceOf(payload wire.Payload) string {
	if info, _ := r.Contract.Frame(payload.FrameType()); info.Workspace {
		return r.workspace
	}
	return ""
}

func (r *rig) awaitFrame(ctx context.Context, what string, match func(wire.Frame) bool) wire.Frame {
	return awaited(ctx, r, what, func(ctx context.Context) (wire.Frame, error) { return r.conn.Await(ctx, match) })
}

// await waits for the agent's next P that matches. A nil match matches any.
func await[P wire.Payload](ctx context.Context, r *rig, match func(P) bool) (payload P) {
	payload, _ = wire.As[P](r.awaitFrame(ctx, payload.FrameType(), func(f wire.Frame) bool {
		p, ok := wire.As[P](f)
		return ok && (match == nil || match(p))
	}))
	return payload
}

// sent lists every P on the current connection.
func sent[P wire.Payload](r *rig) []P {
	var payloads []P
	for _, frame := range r.conn.Frames() {
		if p, ok := wire.As[P](frame); ok {
			payloads = append(payloads, p)
		}
	}
	return payloads
}

func (r *rig) configure(ctx context.Context, update wire.ConfigUpdate) wire.ConfigAck {
	update.ConfigID = r.UUID()
	r.send(update)
	return await(ctx, r, func(ack wire.ConfigAck) bool { return ack.ConfigID == update.ConfigID })
}

// barrier returns once the agent has read all that was sent before.
func (r *rig) barrier(ctx context.Context) { r.configure(ctx, wire.ConfigUpdate{}) }
