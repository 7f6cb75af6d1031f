package jobs

import (
	"context"
	"errors"

	"github.com/assay/assay/vectors/wire"
)

// A Job is an assignment, with its workspace.
type Job struct {
	wire.JobAssign
	Workspace string
}

// A Runner does the work of a job.
type Runner interface {
	// Refusal returns, at once, the reason to reject a job for, or "".
	Refusal(job Job) string
	// Expect announces a job just before it is accepted. forget is called when it has ended.
	Expect(job Job) (forget func())
	// Clone readies the repo of a job, and returns an error code or "". Concurrent calls share one clone.
	Clone(ctx context.Context, job Job) string
	// Run returns the job's result, within a bounded time after ctx ends. The caller fills in JobID, and runs one job at a time.
	// emit sends a frame about the job; it drops one that falls between two connections or after the result.
	Run(ctx context.Context, job Job, emit func(wire.Payload)) wire.JobResult
}

// Failed is the result of a job that failed.
func Failed(code string) wire.JobResult { return wire.JobResult{Outcome: "failed", ErrorCode: code} }

// Cancelled is the result of a job that the agent itself ended on a cancel.
func Cancelled() wire.JobResult { return wire.JobResult{Outcome: "cancelled", ErrorCode: "cancelled"} }

type cancelCause string

func (c cancelCause) Error() string { return "the job was cancelled" }

// CancelReason returns the reason of the job.cancel that ended a job's context, or else "user".
func CancelReason(ctx context.Context) string {
	if reason, _ := errors.AsType[cancelCause](context.Cause(ctx)); reason != "" {
		return string(reason)
	}
	return "user"
}
