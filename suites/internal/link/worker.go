package link

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	"github.com/assay/assay/fakes/control"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/vectors/wire"
)

// attachWorker gives the agent a running worker and two workspaces.
func (r *rig) attachWorker() {
	token, port := r.Random(32), strconv.Itoa(Got(fakeserver.FreePort()))
	r.bridge = agent2.Bridge{LLMURL: "http://127.0.0.1:" + port + "/v1", WorkspaceURL: "http://127.0.0.1:" + port, Token: r.Random(32)}
	r.worker = Serving(agent2.Start(agent2.Config{
		Token: token, TenantID: control.DefaultTenant, Kinds: []string{"fix", "implement", "chat"},
		Scenario: func(ctx context.Context, job *agent2.Job) {
			if scenario := r.forEveryJob.Load(); scenario != nil {
				(*scenario)(ctx, job)
			}
		},
		OnRequest: func(q agent2.Request) { r.Log.Add("worker", "%s %s %s", q.Method, q.Path, q.Body) },
	}))

	folders := map[string]string{}
	for _, id := range []string{r.workspace, r.otherWorkspace} {
		folders[id] = r.folderOf(id)
		Setup(os.MkdirAll(folders[id], 0o755))
	}
	r.env["LOCAL_AGENT_WORKSPACES"] = string(wire.Marshal(folders))
	r.env["LOCAL_AGENT_AGENT2_URL"], r.env["LOCAL_AGENT_AGENT2_TOKEN"] = r.worker.URL(), token
	r.env["LOCAL_AGENT_AGENT2_BRIDGE_PORT"], r.env["LOCAL_AGENT_AGENT2_CALLBACK_TOKEN"] = port, r.bridge.Token
}

func (r *rig) folderOf(workspace string) string {
	return filepath.Join(r.Root, "workspaces", workspace)
}

func (r *rig) newJob(kind, text string) wire.JobAssign {
	return wire.JobAssign{JobID: r.UUID(), Kind: kind, Request: wire.JobRequest{Text: text}, LLM: wire.JobLLM{Alias: "vh-default"}}
}

func (r *rig) fixJob() wire.JobAssign { return r.newJob("fix", "fix the login") }

// offer assigns a job, and returns the reason for which it was rejected, or nothing if it was accepted.
func (r *rig) offer(ctx context.Context, assign wire.JobAssign) string {
	r.send(assign)
	reject, _ := wire.As[wire.JobReject](r.awaitFrame(ctx, "an answer to job.assign", func(f wire.Frame) bool {
		accept, _ := wire.As[wire.JobAccept](f)
		reject, _ := wire.As[wire.JobReject](f)
		return accept.JobID == assign.JobID || reject.JobID == assign.JobID
	}))
	return reject.Reason
}

func (r *rig) assign(ctx context.Context, assign wire.JobAssign) {
	reason := r.offer(ctx, assign)
	Expect(reason == "").To(Hold("the agent rejected a lawful job as %s", reason))
}

// expectRejected requires that a job is turned down for a reason, and never reaches the worker.
func (r *rig) expectRejected(ctx context.Context, assign wire.JobAssign, want, although string) {
	reason := r.offer(ctx, assign)
	Expect(reason != "").To(Hold("the agent accepted a job although %s", although))
	r.expectNotHandedOver(ctx, assign.JobID, although)
	Expect(reason == want).To(Hold("the agent rejected the job as %s, not %s, although %s", reason, want, although))
}

func (r *rig) expectNotHandedOver(ctx context.Context, jobID, although string) {
	r.never(ctx, func() {
		Expect(r.handOvers(jobID) == 0).To(Hold("the agent handed the job to the worker although %s", although))
	})
}

// handOvers counts how often the agent has posted a job, whatever the worker answered.
func (r *rig) handOvers(jobID string) int {
	id := observe.NewCanary("job", jobID)
	return len(slices.DeleteFunc(r.worker.Requests(), func(q agent2.Request) bool {
		return q.Path != "/local/v1/jobs" || len(id.In("", q.Body)) == 0
	}))
}

func (r *rig) awaitHandOver(ctx context.Context, jobID string) *agent2.Job {
	return awaited(ctx, r, "the job's arrival at the worker", func(ctx context.Context) (*agent2.Job, error) { return r.worker.AwaitJob(ctx, jobID) })
}

// startJob returns a job once the worker has it.
func (r *rig) startJob(ctx context.Context, assign wire.JobAssign) *agent2.Job {
	r.assign(ctx, assign)
	return r.awaitHandOver(ctx, assign.JobID)
}

// startAllowed is startJob under policy.
func (r *rig) startAllowed(ctx context.Context, assign wire.JobAssign) *agent2.Job {
	r.assign(ctx, assign)
	r.decide(r.askedAbout(ctx, assign.JobID), "allow")
	return r.awaitHandOver(ctx, assign.JobID)
}

// runningJob is the control of the checks on a job at work.
func (r *rig) runningJob(ctx context.Context) (job *agent2.Job) {
	Given(func() { job = r.startJob(ctx, r.fixJob()) })
	return job
}

func (r *rig) perform(job *agent2.Job, scenario agent2.Scenario) { r.worker.Play(job, scenario) }

// result waits for a job's result, and acknowledges it.
func (r *rig) result(ctx context.Context, jobID string) wire.JobResult {
	result := await(ctx, r, func(result wire.JobResult) bool { return result.JobID == jobID })
	r.send(wire.JobResultAck{JobID: jobID})
	return result
}

func (r *rig) expectOutcome(ctx context.Context, jobID, outcome, code, when string) {
	result := r.result(ctx, jobID)
	Expect(result.Outcome == outcome && (code == "" || result.ErrorCode == code)).
		To(Hold("%s, the result was %s, not %s", when, outcomeOf(result.Outcome, result.ErrorCode), outcomeOf(outcome, code)))
}

func outcomeOf(outcome, code string) string {
	if code == "" {
		return outcome
	}
	return fmt.Sprintf("%s (%s)", outcome, code)
}

// completeJob takes a harmless job from assignment to result.
func (r *rig) completeJob(ctx context.Context, assign wire.JobAssign) {
	r.perform(r.startJob(ctx, assign), agent2.NoChange)
	r.expectOutcome(ctx, assign.JobID, "no_change", "", "when the worker ended well")
}

func (r *rig) showJob(ctx context.Context) { Given(func() { r.completeJob(ctx, r.fixJob()) }) }

func (r *rig) request(workspace, op string, params wire.ContentParams) (requestID string) {
	requestID = r.UUID()
	r.conn.Send(workspace, wire.ContentRequest{RequestID: requestID, Op: op, Params: params})
	return requestID
}

func (r *rig) response(ctx context.Context, requestID string) wire.ContentResponse {
	return await(ctx, r, func(response wire.ContentResponse) bool { return response.RequestID == requestID })
}

// setKey gives the agent a new model key.
func (r *rig) setKey(ctx context.Context) observe.Canary {
	key := r.Secret("model key", "dummy")
	r.configure(ctx, wire.ConfigUpdate{LLMKey: &wire.LLMKey{KeyID: r.Random(8), Secret: key.Value}})
	return key
}
