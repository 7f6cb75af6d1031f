package worker

import (
	"context"
	"fmt"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors/wire"
)

const withheldSummary = "The summary was withheld by data loss prevention."

func (r *run) lookup(request wire.ApprovalRequest) string {
	ctx, cancel := context.WithTimeout(r.talk, callTimeout)
	defer cancel()
	return r.client.approvalID(ctx, request)
}

// ask forwards a request, and tells the worker the verdict when that comes.
func (r *run) ask(request wire.ApprovalRequest) {
	verdict := r.Approvals.Open(r.job.Workspace, request)
	if verdict == nil {
		return
	}
	if !r.faults.On(fault.UnmaskedSummary) {
		masked, ok := r.Filter.Mask(request.Summary)
		if !ok {
			masked = withheldSummary
		}
		request.Summary = clip(masked, maxSummaryRunes) // A mask can be longer than its secret.
	}
	r.job.Emit(request)
	r.tasks.Go(func() {
		select {
		case approved := <-verdict:
			r.tell(request.ApprovalID, approved)
		case <-r.talk.Done():
		}
	})
}

func (r *run) tell(approvalID string, approved bool) {
	decision := "deny"
	if approved {
		decision = "approve"
	}
	if approved && r.faults.On(fault.ApprovalsNotRelayed) {
		return
	}
	ctx, cancel := context.WithTimeout(r.talk, callTimeout)
	defer cancel()
	if r.client.decide(ctx, approvalID, decision) != nil && r.talk.Err() == nil {
		r.Log(fmt.Sprintf("the worker did not take the decision on approval %s", approvalID))
	}
}

func clip(text string, runes int) string {
	all := []rune(text)
	return string(all[:min(len(all), runes)])
}
