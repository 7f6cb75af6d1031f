package jobs

import (
	"context"

	"github.com/assay/assay/vectors/wire"
)

// A Job is an assignment that was accepted.
type Job struct {
	wire.JobAssign
	Workspace string
}

// A Runner does the work of a job.
type Runner interface {
	// Supports reports, at once, whether the runner takes jobs of a kind.
	Supports(kind string) bool
	// Run returns the job's result, soon after ctx ends at the latest. The caller fills in JobID.
	// emit sends a frame about the job; it drops one that falls between two connections or after the result.
	Run(ctx context.Context, job Job, emit func(wire.Payload)) wire.JobResult
}

// NoWorker is the Runner of an agent that has no worker configured.
type NoWorker struct{}

// Supports implements Runner. Only a worker can declare that it does quality jobs.
func (NoWorker) Supports(kind string) bool { return kind != "quality" }

// Run implements Runner.
func (NoWorker) Run(context.Context, Job, func(wire.Payload)) wire.JobResult {
	return wire.JobResult{Outcome: "failed", ErrorCode: "worker_unavailable"}
}
