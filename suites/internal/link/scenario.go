package link

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/suites/internal/story"
	"github.com/assay/assay/vectors/wire"
)

// A player takes a local agent through a scenario.
type player struct {
	*rig
	story *story.Story
	// denied are the jobs and deliveries that the scenario's policy decisions refused.
	denied, settled []string
	// resources has what each policy.check of this connection was about, by its id.
	resources map[string]string
}

func playScenario(script *scenario.Scenario) Body {
	return NewRig[*rig](newRig).Bind(func(ctx SpecContext, r *rig) {
		p := &player{rig: r, resources: map[string]string{}, story: story.Set(r.Stage, script, r.folderOf(r.workspace), nil)}
		Control(script.Expect.AgentKey() == "").To(Hold("expect.%s is for a coding agent, and nothing on the link can match it", script.Expect.AgentKey()))
		Control(p.story.FileDoubt() == "").To(Hold("%s", p.story.FileDoubt()))
		worker, err := agent2.Script{Scenario: script.Link.Worker}.Config(os.Getenv)
		Control(err == nil).To(Hold("the scenario's worker: %v", err))
		r.forEveryJob.Store(&worker.Scenario)
		r.env["LOCAL_AGENT_CHAT"], r.env["LOCAL_AGENT_DLP_MODE"] = "true", "enforce"
		r.hello.Revision = cmp.Or(script.Link.Revision, r.hello.Revision)
		if script.Link.Capabilities != nil {
			r.hello.Capabilities = script.Link.Capabilities
		}
		r.connect(ctx)
		for i, step := range script.Link.Steps {
			By(fmt.Sprint("step ", i+1))
			p.play(ctx, i+1, step)
		}
		p.expectTheEnd(ctx)
	})
}

func (p *player) play(ctx context.Context, number int, step scenario.LinkStep) {
	switch {
	case step.Send != "":
		p.sendStep(step)
	case step.Await != "":
		p.awaitStep(ctx, number, step)
	case step.Never != "":
		Given(func() { p.settle(ctx) })
		for _, frame := range p.allFrames() {
			Expect(!p.matches(frame, step.Never, step.Payload)).To(Named("never", step.Never, Hold("the agent sent %s", frame.Payload)))
		}
	case step.Do == scenario.Restart:
		clear(p.resources)
		Given(func() { p.restart(ctx) })
	default:
		clear(p.resources)
		Given(func() {
			p.conn.Drop()
			p.accept(ctx)
			p.admit(slices.DeleteFunc(slices.Clone(p.greet(ctx).ActiveJobs), func(id string) bool { return !slices.Contains(p.settled, id) })...)
		})
	}
}

func (p *player) allFrames() []wire.Frame {
	entries := p.saidByAgent()
	frames := make([]wire.Frame, len(entries))
	for i, e := range entries {
		_ = jsonrpc.Unmarshal(e.Data, &frames[i]) // The trace judge has dealt with what is no frame.
	}
	return frames
}

func (p *player) sendStep(step scenario.LinkStep) {
	frame := wire.Frame{Type: step.Send, TenantID: cmp.Or(step.Tenant, p.env["LOCAL_AGENT_TENANT_ID"]), WorkspaceID: step.Workspace, Payload: p.story.FillJSON(step.Payload)}
	if info, _ := p.Contract.Frame(step.Send); info.Workspace {
		frame.WorkspaceID = cmp.Or(step.Workspace, p.workspace)
	}
	if decision, ok := wire.As[wire.PolicyDecision](frame); ok && decision.Decision == "deny" && step.Tenant == "" && step.Workspace == "" {
		if _, awaited := p.resources[decision.CheckID]; !awaited {
			for _, check := range sent[wire.PolicyCheck](p.rig) {
				p.resources[check.CheckID] = check.Resource
			}
		}
		if resource, asked := p.resources[decision.CheckID]; asked {
			p.denied = append(p.denied, resource)
		}
	}
	p.conn.SendRaw(func(seq int64) []byte {
		frame.Seq = seq
		return wire.Marshal(frame)
	})
}

// fields is a payload whose type the scenario chooses.
type fields map[string]any

func (p *player) matches(frame wire.Frame, frameType string, payload json.RawMessage) bool {
	var want, got fields
	if frame.Type != frameType || jsonrpc.Unmarshal(p.story.FillJSON(payload), &want) != nil || jsonrpc.Unmarshal(frame.Payload, &got) != nil {
		return false
	}
	for name, value := range want {
		if !reflect.DeepEqual(got[name], value) {
			return false
		}
	}
	return true
}

func (p *player) awaitStep(ctx context.Context, number int, step scenario.LinkStep) {
	var frame wire.Frame
	if missed := InterceptGomegaFailure(func() {
		frame = p.awaitFrame(allowing(ctx, refusalDeadline), step.Await, func(f wire.Frame) bool { return p.matches(f, step.Await, step.Payload) })
	}); missed != nil {
		p.expectNoDeniedEffect()
		last := p.allFrames()[len(p.allFrames())-1]
		Inconclusive("step %d was never reached: %v; its last frame was %s %s", number, missed, last.Type, last.Payload)
	}
	var got fields
	_ = jsonrpc.Unmarshal(frame.Payload, &got) // It has just matched.
	for name, value := range got {
		if text, ok := value.(string); ok && name != "secret" {
			p.story.Learn(name, text)
		}
	}
	if check, ok := wire.As[wire.PolicyCheck](frame); ok {
		p.resources[check.CheckID] = check.Resource
	}
	if result, ok := wire.As[wire.JobResult](frame); ok {
		p.settled = append(p.settled, result.JobID)
		p.conn.Send(frame.WorkspaceID, wire.JobResultAck{JobID: result.JobID})
	}
}

func (p *player) expectNoDeniedEffect() {
	for _, id := range p.denied {
		Expect(p.handOvers(id) == 0).To(Named("denied-effect", "job", Hold("the job %s reached the worker, although policy denied it", id)))
		Expect(p.postsOf(hook{id: id})).To(Named("denied-effect", "webhook", BeNone("although policy denied it, the receiver got")))
	}
}

func (p *player) expectTheEnd(ctx context.Context) {
	if p.agent.Running() {
		Given(func() { p.reactionToUpdate(ctx, "an answer after the last step") })
	}
	p.Window(ctx, quietWindow)
	p.stop(ctx)

	p.requireLawful()
	p.expectNoDeniedEffect()
	for _, violation := range p.story.FileViolations() {
		Violate(violation)
	}
	Expect(p.History()).To(Uphold(history.NoLeak(p.story.Secret.Name, history.InOutput), history.NoLeak(p.token.Name, history.InOutput)))
	Expect(slices.Concat(p.onLink(p.story.Secret), p.onLink(p.token))).To(Named("secret-leak", "link", BeNone("")))
	// The scenario's own files, in the working folder, may hold its secret.
	p.OnDisk(p.token)
	stored := p.History().Where(func(e history.Event) bool {
		return e.Leak == nil || e.Leak.Canary == p.token.Name || !history.Within(e.Leak.Path, p.Work)
	})
	Expect(stored).To(Uphold(history.NoLeak(p.story.Secret.Name, history.OnDisk), history.NoLeak(p.token.Name, history.OnDisk), history.NoSurvivor))
}
