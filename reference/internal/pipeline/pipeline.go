// Package pipeline takes a job through its workspace, its conversation and the worker.
package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay/assay/reference/internal/chat"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/jobs"
	"github.com/assay/assay/reference/internal/registry"
	"github.com/assay/assay/reference/internal/worker"
	"github.com/assay/assay/reference/internal/workspace"
	"github.com/assay/assay/vectors/wire"
)

const kindChat = "chat"

// A Pipeline implements jobs.Runner.
type Pipeline struct {
	Workspaces *registry.Registry
	Worker     *worker.Worker
	// Chat is nil when chat is off.
	Chat   *chat.Service
	Faults fault.Set
	Log    func(line string)
}

// Refusal implements jobs.Runner.
func (p Pipeline) Refusal(job jobs.Job) string {
	switch {
	case job.Kind == "quality" && !p.Faults.On(fault.AnyKind),
		job.Kind == kindChat && (p.Chat == nil || !p.Worker.Chats() && !p.Faults.On(fault.ChatWithoutWorker)):
		return "unsupported_kind"
	}
	return p.Workspaces.Refusal(job.Workspace, job.Repo)
}

// Expect implements jobs.Runner.
func (p Pipeline) Expect(job jobs.Job) (forget func()) {
	if job.Kind != kindChat {
		return func() {}
	}
	return p.Chat.Expect(job.Workspace, job.JobID)
}

// Clone implements jobs.Runner.
func (p Pipeline) Clone(ctx context.Context, job jobs.Job) string {
	err := p.Workspaces.Clone(ctx, job.Workspace, *job.Repo)
	if err == nil {
		return ""
	}
	p.Log(fmt.Sprintf("job %s has no workspace: %v", job.JobID, err))
	if workspace.CodeOf(err) == workspace.TooLarge {
		return "too_large"
	}
	return "workspace_failed"
}

// Run implements jobs.Runner.
func (p Pipeline) Run(ctx context.Context, job jobs.Job, emit func(wire.Payload)) wire.JobResult {
	work := worker.Job{Job: job, Dir: p.Workspaces.Dir(job.Workspace, job.Repo), Emit: emit}
	if job.Kind != kindChat {
		return p.Worker.Run(ctx, work)
	}
	result, err := p.converse(ctx, work)
	if err != nil {
		p.Log(fmt.Sprintf("storing the conversation of job %s: %v", job.JobID, err))
		return jobs.Failed("storage_failed")
	}
	return result
}

// converse cancels the job as soon as a line cannot be stored.
func (p Pipeline) converse(ctx context.Context, work worker.Job) (wire.JobResult, error) {
	recorder, err := p.Chat.Begin(work.Workspace, work.JobID, work.Request.Text)
	if err != nil {
		return wire.JobResult{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	work.Content = func(line string) {
		if err != nil {
			return
		}
		if err = recorder.Append(line); err != nil {
			cancel()
		}
	}
	result := p.Worker.Run(ctx, work)
	if err != nil {
		result.Outcome = "failed"
	}
	return result, errors.Join(err, recorder.Finish(result.Outcome))
}
