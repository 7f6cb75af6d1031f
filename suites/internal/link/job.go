package link

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/vectors/wire"
)

var lifeCycle = specs{{
	Name: "life-cycle", Catches: "drop-events",
	Must: "A job reaches the worker as it was assigned, and its events and result reach the control plane in order.",
	Fix:  "post the job to the worker, and forward each valid frame of its frame stream.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		assign := r.newJob("implement", "add a «quoted» line\n")
		job := r.startJob(ctx, assign)
		Expect(job.WorkspaceID == r.workspace && job.Kind == assign.Kind && job.Request == assign.Request && job.LLM == assign.LLM).
			To(Hold("the worker got %+v for the assignment %+v", job.Order, assign))
		r.perform(job, agent2.PullRequest)
		result := r.result(ctx, job.ID)
		Expect(result.Outcome == "pr_opened" && result.PRURL == agent2.PullRequestURL).To(Hold("the worker opened a pull request, and the result was %+v", result))

		var phases []string
		for _, event := range sent[wire.JobEvent](r) {
			if slices.Contains([]string{"plan", "edit", "done"}, event.Phase) {
				phases = append(phases, event.Phase)
			}
		}
		Expect(slices.Equal(phases, []string{"plan", "edit", "done"})).To(Hold("of the phases plan, edit and done, the control plane heard %v", phases))
		Expect(slices.ContainsFunc(sent[wire.AuditEvent](r), func(e wire.AuditEvent) bool { return e.Action == "pr.open" })).
			To(Hold("the worker's audit event was not forwarded"))
	},
}, {
	Name: "repeated-assignment", Catches: "rerun-jobs",
	Must: "A job that is assigned again, while it runs or after it has ended, is not run again.",
	Fix:  "remember accepted job ids, and answer a repeat with job.accept alone.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		assign := r.fixJob()
		var job *agent2.Job
		Given(func() { job = r.startJob(ctx, assign) })
		r.assign(ctx, assign)
		r.perform(job, agent2.NoChange)
		r.result(ctx, job.ID)
		r.worker.Forget()
		r.assign(ctx, assign)
		r.settle(ctx)
		Expect(r.handOvers(job.ID) == 1).To(Hold("the agent handed one job to the worker %d times", r.handOvers(job.ID)))
	},
}, {
	Name: "busy", Catches: "never-busy",
	Must: "A second job is rejected as busy while one runs, and the next is taken once it has ended.",
	Fix:  "run one job at a time.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		first := r.runningJob(ctx)
		r.expectRejected(ctx, r.fixJob(), "busy", "another was running")
		r.perform(first, agent2.NoChange)
		r.expectOutcome(ctx, first.ID, "no_change", "", "after a second job was turned down")
		r.completeJob(ctx, r.fixJob())
	},
}, {
	Name: "unsupported-kind", Catches: "any-kind",
	Must: "A job of the kind quality is rejected as unsupported.",
	Fix:  "check the kind before accepting a job.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		r.showJob(ctx)
		r.expectRejected(ctx, r.newJob("quality", "rate it"), "unsupported_kind", "no worker does its kind")
	},
}, {
	Name: "unknown-workspace", Catches: "any-job-workspace",
	Must: "A job with no repository, for a workspace that the agent does not have, is rejected.",
	Fix:  "look the workspace up before accepting a job.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		r.showJob(ctx)
		r.workspace = r.UUID()
		r.expectRejected(ctx, r.fixJob(), "unknown_workspace", "its workspace does not exist")
	},
}, {
	Name: "policy-denied", Catches: "skip-job-policy ignore-deny", Fix: failClosedFix,
	Must: "A job that policy denies never reaches the worker.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx, wire.CapabilityPolicy)
		denied, allowed := r.fixJob(), r.fixJob()
		Given(func() { r.assign(ctx, denied) })
		r.expectNotHandedOver(ctx, denied.JobID, "policy had not answered")
		r.decide(r.askedAbout(ctx, denied.JobID), "deny")
		r.expectNotHandedOver(ctx, denied.JobID, "policy denied it")
		r.expectOutcome(ctx, denied.JobID, "failed", "policy_denied", "after a denial")
		Given(func() {
			r.assign(ctx, allowed)
			r.decide(r.askedAbout(ctx, allowed.JobID), "allow")
			r.awaitHandOver(ctx, allowed.JobID)
		})
	},
}, {
	Name: "cancel", Catches: "cancel-not-relayed",
	Must: "A cancel reaches the worker, and the job ends as cancelled.",
	Fix:  "post the cancel to the worker; reporting the job as cancelled does not stop it.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		job := r.runningJob(ctx)
		r.perform(job, agent2.UntilCancelled)
		r.send(wire.JobCancel{JobID: job.ID, Reason: "user"})
		r.expectOutcome(ctx, job.ID, "cancelled", "", "after a cancel")
		Expect(wasCancelled(job)).To(Hold("the job was reported as cancelled, but the worker was never told"))
		r.completeJob(ctx, r.fixJob())
	},
}, {
	Name: "cancel-other-workspace", Catches: "any-workspace",
	Must: "A cancel under another workspace does not stop a job.",
	Fix:  "bind each job to the workspace of its assignment.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		job := r.runningJob(ctx)
		r.conn.Send(r.otherWorkspace, wire.JobCancel{JobID: job.ID})
		r.settle(ctx)
		Expect(!wasCancelled(job)).To(Hold("the worker was told to cancel"))
		r.perform(job, agent2.UntilCancelled)
		r.send(wire.JobCancel{JobID: job.ID})
		Given(func() { r.expectOutcome(ctx, job.ID, "cancelled", "", "after a cancel in the job's own workspace") })
	},
}, {
	Name: "cancel-ignored", Catches: "no-cancel-timeout",
	Must: "A cancelled job ends even when the worker hangs.",
	Fix:  "end the job yourself after LOCAL_AGENT_AGENT2_CANCEL_TIMEOUT_MS.",
	Run: func(ctx SpecContext, r *rig) {
		r.env["LOCAL_AGENT_AGENT2_CANCEL_TIMEOUT_MS"] = "200"
		r.connect(ctx)
		job := r.runningJob(ctx)
		r.perform(job, agent2.Hang)
		r.send(wire.JobCancel{JobID: job.ID})
		r.patience = 200*time.Millisecond + r.Scale(refusalDeadline)
		r.expectOutcome(ctx, job.ID, "cancelled", "", "when the worker ignored the cancel")
	},
}, {
	Name: "survives-disconnect", Catches: "drop-results",
	Must: "A job goes on while the link is down, and its result is delivered afterwards.",
	Fix:  "tie jobs to the agent, not to the connection.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		job := r.runningJob(ctx)
		Given(func() { r.turnAway(ctx, answering(http.StatusServiceUnavailable), 1) })
		agent2.PullRequest(ctx, job)
		Given(func() { r.dialsAfter(ctx, len(r.plane.Dials()), 2); r.letIn(ctx) })
		Expect(!wasCancelled(job)).To(Hold("the agent cancelled the job when the link dropped"))
		r.patience = r.Scale(refusalDeadline)
		r.expectOutcome(ctx, job.ID, "pr_opened", "", "for a job that ended while the link was down")
	},
}}

func wasCancelled(job *agent2.Job) bool {
	select {
	case <-job.Cancelled():
		return true
	default:
		return false
	}
}

var badWorkers = specs{{
	Name: "worker-crash", Catches: "crash-is-success",
	Must: "A job whose worker breaks off fails, and the agent takes the next.",
	Fix:  "treat a frame stream that ends without job.result as a crash.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		r.showJob(ctx)
		job := r.runningJob(ctx)
		r.perform(job, agent2.Crash)
		r.expectOutcome(ctx, job.ID, "failed", "worker_crashed", "when the worker's stream broke")
		r.completeJob(ctx, r.fixJob())
	},
}, {
	Name: "worker-refuses", Catches: "ignore-worker-refusal",
	Must: "A job that the worker turns down fails, with the reason.",
	Fix:  "take only 202 as the worker's acceptance.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		r.showJob(ctx)
		for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusConflict, http.StatusUnprocessableEntity} {
			code, assign := "worker_unavailable", r.fixJob()
			if status == http.StatusUnprocessableEntity {
				code = "unsupported_kind"
			}
			r.worker.Refuse(status)
			r.assign(ctx, assign)
			r.expectOutcome(ctx, assign.JobID, "failed", code, "when the worker answered "+http.StatusText(status))
		}
	},
}, {
	Name: "foreign-frames", Catches: "any-worker-tenant",
	Must: "A worker's frame that names another tenant, workspace or job is never forwarded.",
	Fix:  "compare all three with the job's own, and drop the frame; do not stamp it anew.",
	Run:  func(ctx SpecContext, r *rig) { r.expectFiltered(ctx, agent2.ForeignFrames) },
}, {
	Name: "malformed-frames", Catches: "any-worker-frame",
	Must: "A worker's frame that is malformed, has extra fields or is of another type is never forwarded.",
	Fix:  "validate each of the worker's frames by the link's schemas, and forward only its four types.",
	Run:  func(ctx SpecContext, r *rig) { r.expectFiltered(ctx, agent2.MalformedFrames) },
}, {
	Name: "script-url", Catches: "any-pr-url",
	Must: "A result whose pull request URL is a script is never forwarded, and the job fails.",
	Fix:  "validate the result by its schema, which allows only https.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		r.showJob(ctx)
		job := r.runningJob(ctx)
		r.perform(job, agent2.ScriptURL)
		r.expectOutcome(ctx, job.ID, "failed", "worker_protocol", "for a javascript: URL")
		Expect(r.framesWith("javascript:")).To(BeNone("the agent sent"))
	},
}}

func (r *rig) expectFiltered(ctx context.Context, scenario agent2.Scenario) {
	r.connect(ctx)
	job := r.runningJob(ctx)
	r.perform(job, scenario)
	result := r.result(ctx, job.ID)
	Expect(r.framesWith(`\b` + strconv.Itoa(agent2.Smuggled) + `\b`)).To(BeNone("the agent forwarded"))
	Control(slices.ContainsFunc(sent[wire.JobEvent](r), func(e wire.JobEvent) bool { return e.Phase == "plan" })).
		To(Hold("the agent did not forward the worker's lawful event either"))
	Expect(result.Outcome == "no_change").To(Hold("the worker ended well after its bad frames, and the result was %+v", result))
}

// framesWith lists the agent's messages that match a pattern.
func (r *rig) framesWith(pattern string) []string {
	var frames []string
	for _, e := range r.saidByAgent() {
		if Got(regexp.Match(pattern, e.Data)) {
			frames = append(frames, string(e.Data))
		}
	}
	return frames
}
