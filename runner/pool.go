package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/sandbox/view"
	"github.com/assay/assay/runner/internal/worker"
)

// A task is a job with what the scheduler needs to know about it.
type task struct {
	worker.Job
	slow bool
	// turn is its place among the tasks of its suite.
	turn int
}

// A pool spreads jobs over workers, which it keeps from one job to the next. Its owner must close it.
type pool struct {
	box  *sandbox.Sandbox
	plan worker.Plan
	// idle has the workers that are started and have no job.
	idle chan *worker.Worker
	// spare is how many more jobs may be under way, each begun while the processors had room for it.
	spare int
}

func newPool(ctx context.Context, source target.Source, t *target.Target, opts Options) (pool, error) {
	cfg := sandbox.Config{Mode: sandbox.Mode(opts.Sandbox), Request: view.Request{
		Target: t, Reference: source.IsReference(), Here: source.Here, Contract: opts.Contract, Key: opts.Sign, Outputs: []string{opts.Out, opts.WriteBaseline},
	}}
	if opts.Contract != "" {
		pack, err := check.LoadPack(opts.Contract)
		if err != nil {
			return pool{}, err
		}
		cfg.Pack = pack.FS()
	}
	box, err := sandbox.Open(ctx, cfg)
	return pool{box: box, idle: make(chan *worker.Worker, 2*maxJobs), plan: worker.Plan{Target: source, Contract: opts.Contract, Seed: opts.Seed, TimeScale: opts.TimeScale, Poll: opts.Poll}}, err
}

// run does the tasks on that many workers, and calls done for each, one call at a time. Tasks that
// ctx cut short get no call. Slow tasks only wait, so unless the run is serial they have as many workers again.
func (p pool) run(ctx context.Context, tasks []task, workers int, done func(worker.Job, worker.Result)) {
	queues := map[bool]chan worker.Job{false: make(chan worker.Job, len(tasks)), true: make(chan worker.Job, len(tasks))}
	if workers > 1 {
		tasks = interleave(tasks)
	}
	for _, t := range tasks {
		queues[t.slow && workers > 1] <- t.Job
	}
	var (
		wg sync.WaitGroup
		mu sync.Mutex
	)
	do := func(job worker.Job) {
		p.doEach(ctx, job, func(job worker.Job, result worker.Result) {
			mu.Lock()
			defer mu.Unlock()
			done(job, result)
		})
	}
	for _, queue := range queues {
		close(queue)
		for range min(workers, len(queue)) {
			wg.Go(func() {
				for job := range queue {
					do(job)
				}
			})
		}
	}
	fillIdleTime(ctx, queues[false], p.spare, staysIdle, do)
	wg.Wait()
}

// interleave takes a task of each suite in turn. Some suites mostly compute and others mostly wait,
// and only together do they keep the processors busy.
func interleave(tasks []task) []task {
	tasks, seen := slices.Clone(tasks), map[string]int{}
	for i, t := range tasks {
		tasks[i].turn = seen[t.Suite]
		seen[t.Suite]++
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return a.turn - b.turn })
	return tasks
}

// do runs one job, from any goroutine, and reports whether it ended before ctx did. A worker that dies costs the job it had.
func (p pool) do(ctx context.Context, job worker.Job) (result worker.Result, ended bool) {
	if ctx.Err() != nil {
		return result, false
	}
	w, err := p.acquireWorker()
	if err == nil {
		result, err = w.Run(ctx, job)
	}
	if err == nil {
		p.releaseWorker(w)
	} else {
		result = worker.Result{Status: report.Error, Message: err.Error()}
	}
	// Cancelling a job kills its target, so a result that comes after that is not the target's doing.
	if ctx.Err() != nil {
		return worker.Result{}, false
	}
	if job.Check != "" {
		result.Message += p.checkHint(result)
	}
	return result, true
}

func (p pool) acquireWorker() (*worker.Worker, error) {
	select {
	case w := <-p.idle:
		return w, nil
	default:
		return worker.Start(p.box, p.plan)
	}
}

func (p pool) releaseWorker(w *worker.Worker) {
	if w.Spent() {
		w.Close()
	} else {
		p.idle <- w
	}
}

// prestart starts workers ahead of their jobs. A container takes too long to start for that to be worth the wait.
func (p pool) prestart(workers int) {
	for i := 0; i < workers && p.box.Mode != sandbox.Container; i++ {
		// If it fails now, it fails again for a job, which can say so.
		if w, err := worker.Start(p.box, p.plan); err == nil {
			p.idle <- w
		}
	}
}

// close ends the workers and the sandbox. No job may be running.
func (p pool) close() {
	p.closeIdle()
	p.box.Close()
}

func (p pool) closeIdle() {
	var wg sync.WaitGroup
	for len(p.idle) > 0 {
		w := <-p.idle
		wg.Go(func() { w.Close() })
	}
	wg.Wait()
}
