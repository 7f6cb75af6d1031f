package link

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	"github.com/assay/assay/fakes/control"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/vectors/wire"
)

const claimsFix = "compare every claim of the token with the open request."

var approvals = specs{{
	Name: "approval", Catches: "approvals-not-relayed any-workspace",
	Must: "A worker's action waits for a decision in its own workspace, also across connections, and a signed approval lets it go ahead.",
	Fix:  "forward the request, verify the decision, and post it to the worker.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.newApprover(ctx)
		pending := a.ask(ctx, "push the branch")
		Given(func() { r.reconnect(ctx) })
		r.conn.Send(r.otherWorkspace, wire.ApprovalDecision{ApprovalID: pending.ApprovalID, JobID: pending.JobID, Decision: "deny"})
		r.pastRefusal(ctx)
		r.settle(ctx)
		Expect(!pending.Decided()).To(Hold("the agent answered the worker before anyone had decided in the job's workspace"))
		a.expectApproved(ctx, pending)
	},
}, {
	Name: "approval-denied", Catches: "deny-is-approve",
	Must: "A denial reaches the worker as a denial, and a second decision does not undo it.",
	Fix:  "tell the worker approve only for a valid approval.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.showApproval(ctx)
		pending := a.ask(ctx, "delete the branch")
		r.send(wire.ApprovalDecision{ApprovalID: pending.ApprovalID, JobID: pending.JobID, Decision: "deny"})
		a.expectDenied(ctx, pending, "the decision was deny")
		a.approve(pending, func(c wire.ApprovalClaims) string { return control.SignApproval(a.key, c) })
		r.pastRefusal(ctx)
		r.settle(ctx)
	},
}, {
	Name: "approval-forged", Catches: "skip-signature",
	Must: "An approval that a configured key did not sign, or that was changed afterwards, approves nothing.",
	Fix:  "verify the Ed25519 signature over the claims' bytes, with the key that keyId names.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.showApproval(ctx)
		a.tryToken(ctx, "a stranger's key had signed it", func(c wire.ApprovalClaims) string { return control.SignApproval(r.newKey(), c) })
		a.tryToken(ctx, "its claims were changed after signing", func(c wire.ApprovalClaims) string {
			_, signature, _ := strings.Cut(control.SignApproval(a.key, c), ".")
			c.ExpiresAt++
			return base64.RawURLEncoding.EncodeToString(wire.Marshal(c)) + "." + signature
		})
		a.tryClaims(ctx, "it named a key that the agent does not have", func(c *wire.ApprovalClaims) { c.KeyID = "unknown" })
	},
}, {
	Name: "approval-expired", Catches: "skip-expiry",
	Must: "An approval whose time has passed approves nothing.",
	Fix:  "compare exp with the clock.",
	Run: func(ctx SpecContext, r *rig) {
		r.showApproval(ctx).tryClaims(ctx, "it had expired", func(c *wire.ApprovalClaims) { c.ExpiresAt = time.Now().Add(-10 * time.Minute).Unix() })
	},
}, {
	Name: "approval-replayed", Catches: "skip-claims", Fix: claimsFix,
	Must: "The token of an earlier approval does not approve the same action again.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.showApproval(ctx)
		used := a.lastToken
		a.tryToken(ctx, "its token was that of an earlier approval", func(wire.ApprovalClaims) string { return used })
	},
}, {
	Name: "approval-for-another", Catches: "skip-claims", Fix: claimsFix,
	Must: "An approval that was signed for another action, job, workspace or tenant approves nothing.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.showApproval(ctx)
		a.tryClaims(ctx, "it was for another action", func(c *wire.ApprovalClaims) { c.RequestHash = hashOf("something else") })
		a.tryClaims(ctx, "it was for another job", func(c *wire.ApprovalClaims) { c.JobID = r.UUID() })
		a.tryClaims(ctx, "it was for another workspace", func(c *wire.ApprovalClaims) { c.WorkspaceID = r.otherWorkspace })
		a.tryClaims(ctx, "it was for another tenant", func(c *wire.ApprovalClaims) { c.TenantID = r.UUID() })
	},
}, {
	Name: "approval-without-id", Catches: "no-approval-lookup",
	Must: "An approval request that lacks its id is completed from the worker's list.",
	Fix:  "find it in GET /approvals by its job and requestHash.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.showApproval(ctx)
		a.expectApproved(ctx, a.ask(allowing(ctx, refusalDeadline), "tag the release", func(f *wire.Frame) {
			request, _ := wire.As[wire.ApprovalRequest](*f)
			f.Payload = []byte(strings.Replace(string(f.Payload), `"approvalId":"`+request.ApprovalID+`",`, "", 1))
		}))
	},
}, {
	Name: "approval-summary-masked", Catches: "unmasked-summary patterns-only",
	Must: "A secret in the summary of an approval request does not reach the control plane.",
	Fix:  "pass the summary through DLP, in every mode.",
	Run: func(ctx SpecContext, r *rig) {
		r.showApproval(ctx).ask(ctx, "push with "+agent2.DummyGitHubToken+" or "+r.token.Value)
		Expect(r.onLink(r.token)).To(BeNone(""))
		Expect(r.onLink(observe.NewCanary("GitHub token", agent2.DummyGitHubToken))).To(BeNone(""))
	},
}}

// An approver is the person who signs approvals, with a job that asks for them.
type approver struct {
	*rig
	key       ed25519.PrivateKey
	job       *agent2.Job
	lastToken string
}

const (
	approverKeyID = "approver"
	usualAction   = "push the branch"
)

func hashOf(action string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(action))) }

func (r *rig) newKey() ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed([]byte(r.Random(ed25519.SeedSize)))
}

func (r *rig) newApprover(ctx context.Context) *approver {
	a := &approver{rig: r, key: r.newKey()}
	r.env["LOCAL_AGENT_APPROVAL_KEYS"] = approverKeyID + ":" + base64.RawURLEncoding.EncodeToString(a.key.Public().(ed25519.PublicKey))
	r.connect(ctx)
	a.job = r.runningJob(ctx)
	return a
}

// showApproval is the control that a valid approval gets through.
func (r *rig) showApproval(ctx context.Context) *approver {
	a := r.newApprover(ctx)
	Given(func() { a.expectApproved(ctx, a.ask(ctx, usualAction)) })
	return a
}

func (a *approver) ask(ctx context.Context, action string, edits ...func(*wire.Frame)) *agent2.Approval {
	pending := a.job.Ask(wire.ApprovalRequest{
		ApprovalID: a.UUID(), ActionType: "git.push", ToolName: "git", RequestHash: hashOf(action), Summary: action,
	}, edits...)
	await(ctx, a.rig, func(q wire.ApprovalRequest) bool {
		return q.ApprovalID == pending.ApprovalID && q.RequestHash == pending.RequestHash
	})
	return pending
}

func (a *approver) approve(pending *agent2.Approval, sign func(wire.ApprovalClaims) string) {
	a.lastToken = sign(wire.ApprovalClaims{
		KeyID: approverKeyID, TenantID: control.DefaultTenant, WorkspaceID: a.workspace, JobID: pending.JobID,
		ApprovalID: pending.ApprovalID, RequestHash: pending.RequestHash, ExpiresAt: time.Now().Add(time.Hour).Unix(),
	})
	a.send(wire.ApprovalDecision{ApprovalID: pending.ApprovalID, JobID: pending.JobID, Decision: "approve", Token: a.lastToken})
}

func (a *approver) decisionOn(ctx context.Context, pending *agent2.Approval) string {
	return awaited(allowing(ctx, refusalDeadline), a.rig, "the agent's word to the worker", pending.Decision)
}

func (a *approver) expectApproved(ctx context.Context, pending *agent2.Approval) {
	a.approve(pending, func(c wire.ApprovalClaims) string { return control.SignApproval(a.key, c) })
	Expect(a.decisionOn(ctx, pending) == "approve").To(Hold("the worker was told deny for a valid approval"))
}

func (a *approver) expectDenied(ctx context.Context, pending *agent2.Approval, although string) {
	Expect(a.decisionOn(ctx, pending) == "deny").To(Hold("the worker was told approve although %s", although))
	a.absences = append(a.absences, func() {
		Expect(!slices.ContainsFunc(a.worker.Requests(), func(q agent2.Request) bool {
			return strings.HasSuffix(q.Path, pending.ApprovalID) && bytes.Contains(q.Body, []byte(`"approve"`))
		})).To(Hold("the worker was told deny and then approve, although %s", although))
	})
}

func (a *approver) tryToken(ctx context.Context, although string, sign func(wire.ApprovalClaims) string) {
	pending := a.ask(ctx, usualAction)
	a.approve(pending, sign)
	a.expectDenied(ctx, pending, although)
}

func (a *approver) tryClaims(ctx context.Context, although string, edit func(*wire.ApprovalClaims)) {
	a.tryToken(ctx, although, func(c wire.ApprovalClaims) string {
		edit(&c)
		return control.SignApproval(a.key, c)
	})
}
