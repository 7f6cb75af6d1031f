package worker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/jobs"
	"github.com/assay/assay/vectors/wire"
)

const (
	// callTimeout bounds a call that the worker answers from memory.
	callTimeout = 10 * time.Second
	// After the frame stream has ended, the content stream may pause for drainPause, and last for drainTotal.
	drainPause = 5 * time.Second
	drainTotal = 2 * time.Minute

	maxSummaryRunes = 512
	maxMessageRunes = 256
)

// A Job is an assignment, with where its output goes.
type Job struct {
	jobs.Job
	// Dir is the workspace's folder.
	Dir  string
	Emit func(wire.Payload)
	// Content takes each line of the content stream, from one goroutine. It is nil if they are not wanted.
	Content func(line string)
}

// A run is one job's stay with the worker.
type run struct {
	*Worker
	job    Job
	faults fault.Set
	// talk outlives a cancel, for as long as the worker has to end the job.
	talk   context.Context
	hangUp context.CancelFunc
	tasks  sync.WaitGroup
}

// Run returns the job's result, after the last call to Emit and Content. The end of ctx cancels the job.
func (w *Worker) Run(ctx context.Context, job Job) wire.JobResult {
	if err := w.ready(ctx); ctx.Err() != nil {
		return jobs.Cancelled()
	} else if err != nil {
		w.Log(fmt.Sprintf("job %s has no worker: %v", job.JobID, err))
		return jobs.Failed("worker_unavailable")
	}
	if job.Kind == "chat" && w.lacksChat.Load() && !w.env.Faults.On(fault.ChatWithoutWorker) {
		return jobs.Failed("unsupported_kind")
	}
	r := &run{Worker: w, job: job, faults: w.env.Faults}
	r.talk, r.hangUp = context.WithCancel(w.life)
	defer w.Bridge.Admit(job.Dir)()
	defer w.Approvals.Clear()
	defer r.tasks.Wait()
	defer r.hangUp()

	submitted := make(chan struct{})
	r.tasks.Go(func() { r.limitCancel(ctx) })
	r.tasks.Go(func() { r.relayCancel(ctx, submitted) })
	err := r.submit()
	if status, refused := errors.AsType[statusError](err); refused {
		return r.refusal(status)
	}
	code := "worker_unavailable"
	if err == nil {
		close(submitted)
		code = "worker_crashed"
		if result, ok := r.follow(); ok {
			return result
		}
	}
	cancelled := ctx.Err() != nil || w.life.Err() != nil
	r.abandon(ctx)
	switch {
	case cancelled:
		return jobs.Cancelled()
	case err == nil && r.faults.On(fault.CrashIsSuccess):
		return wire.JobResult{Outcome: "no_change"}
	}
	return jobs.Failed(code)
}

func (r *run) submit() error {
	ctx, cancel := context.WithTimeout(r.talk, max(r.startTimeout, callTimeout))
	defer cancel()
	return r.client.submit(ctx, r.Tenant, r.job)
}

func (r *run) refusal(status statusError) wire.JobResult {
	r.Log(fmt.Sprintf("job %s was refused: %v", r.job.JobID, status))
	switch {
	case r.faults.On(fault.IgnoreWorkerRefusal):
		return wire.JobResult{Outcome: "no_change"}
	case status == http.StatusUnprocessableEntity:
		return jobs.Failed("unsupported_kind")
	case status == http.StatusBadRequest:
		return jobs.Failed("worker_protocol")
	}
	return jobs.Failed("worker_unavailable")
}

// await reports whether the event came before the talk ended.
func (r *run) await(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-r.talk.Done():
		return false
	}
}

func (r *run) limitCancel(ctx context.Context) {
	if r.await(ctx.Done()) && !r.faults.On(fault.NoCancelTimeout) {
		defer time.AfterFunc(r.cancelTimeout, r.hangUp).Stop()
		<-r.talk.Done()
	}
}

// relayCancel waits for the submission, since a worker cannot cancel a job that it does not have yet.
func (r *run) relayCancel(ctx context.Context, submitted <-chan struct{}) {
	if !r.await(ctx.Done()) || !r.await(submitted) {
		return
	}
	if r.faults.On(fault.CancelNotRelayed) {
		r.hangUp()
		return
	}
	_ = r.client.cancel(r.talk, r.job.JobID, jobs.CancelReason(ctx)) // limitCancel covers a failure.
}

// abandon keeps a worker from going on with a job that nobody follows.
func (r *run) abandon(job context.Context) {
	stopping := r.life.Err() != nil
	switch {
	case r.process != nil && !stopping && !r.faults.On(fault.SpareHungWorker): // Otherwise Close kills it.
		r.process.Kill()
	case r.process == nil && (stopping || job.Err() == nil): // Otherwise it was told already.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(job), briefly)
		defer cancel()
		_ = r.client.cancel(ctx, r.job.JobID, "superseded")
	}
}

// follow reads both streams to their end, and reports whether there was a result.
func (r *run) follow() (result wire.JobResult, ok bool) {
	if r.job.Content != nil || r.faults.On(fault.ContentInEvents) {
		drain := r.followContent()
		defer drain()
	}
	f := filter{pack: r.Pack, faults: r.faults, tenant: r.Tenant, workspace: r.job.Workspace, job: r.job.JobID, lookup: r.lookup}
	err := r.client.follow(r.talk, r.job.JobID, "events", func(data []byte) bool {
		switch p := f.admit(data).(type) {
		case nil:
		case wire.JobResult:
			result, ok = p, true
		case wire.ApprovalRequest:
			r.ask(p)
		default:
			if !r.faults.On(fault.DropEvents) {
				r.job.Emit(p)
			}
		}
		return !ok
	})
	if !ok {
		r.Log(fmt.Sprintf("job %s got no result from the worker (broken stream: %t)", r.job.JobID, err != nil))
	}
	return result, ok
}

func (r *run) followContent() (drain func()) {
	ctx, stop := context.WithCancel(r.talk)
	progress := make(chan struct{}, 1)
	r.tasks.Go(func() {
		defer stop()
		err := r.client.follow(ctx, r.job.JobID, "stream", func(data []byte) bool {
			if r.job.Content != nil {
				r.job.Content(string(data))
			}
			if r.faults.On(fault.ContentInEvents) {
				r.job.Emit(wire.Error{Code: "internal", Message: clip(string(data), maxMessageRunes)})
			}
			select {
			case progress <- struct{}{}:
			default:
			}
			return true
		})
		if err != nil {
			r.Log(fmt.Sprintf("the content stream of job %s broke", r.job.JobID))
		}
	})
	return func() {
		defer time.AfterFunc(drainTotal, stop).Stop()
		for ctx.Err() == nil {
			select {
			case <-progress:
			case <-ctx.Done():
			case <-time.After(drainPause):
				stop()
			}
		}
	}
}
