package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/worker"
)

// A task is a job with what the scheduler needs to know about it.
type task struct {
	worker.Job
	slow bool
	// turn is its place among the tasks of its suite.
	turn int
}

// A pool spreads jobs over workers.
type pool struct {
	box  *sandbox.Sandbox
	plan worker.Plan
	// spare has workers that were started ahead of their jobs.
	spare chan *worker.Worker
}

func newPool(ctx context.Context, source target.Source, t *target.Target, opts Options) (pool, error) {
	cfg := sandbox.Config{Mode: sandbox.Mode(opts.Sandbox), Target: t, Secret: opts.Sign}
	if opts.Contract != "" {
		pack, err := check.LoadPack(opts.Contract)
		if err != nil {
			return pool{}, err
		}
		cfg.Pack = pack.FS()
	}
	box, err := sandbox.Open(ctx, cfg)
	return pool{box: box, plan: worker.Plan{Target: source, Contract: opts.Contract, Seed: opts.Seed, TimeScale: opts.TimeScale}}, err
}

// writableHint returns a line to add to a failed probe that the sandbox may have caused.
func (p pool) writableHint(probe worker.Result) string {
	if !probe.DiedAtStart || p.box.Mode == sandbox.None {
		return ""
	}
	if p.box.Mode == sandbox.Container {
		return "\nIt runs as the user nobody. If it writes beside its own code, name that folder under writable: in the target file."
	}
	return "\nIf it writes beside its own code, name that folder under writable: in the target file."
}

// run does the tasks on that many workers, and calls done for each, one call at a time. Tasks that
// ctx cut short get no call. Slow tasks only wait, so unless the run is serial they have as many workers again.
func (p pool) run(ctx context.Context, tasks []task, workers int, done func(worker.Job, worker.Result)) {
	queues := map[bool]chan int{false: make(chan int, len(tasks)), true: make(chan int, len(tasks))}
	var jobs []worker.Job
	if workers > 1 {
		tasks = mingle(tasks)
	}
	for n, t := range tasks {
		jobs = append(jobs, t.Job)
		queues[t.slow && workers > 1] <- n
	}
	var (
		wg sync.WaitGroup
		mu sync.Mutex
	)
	for _, queue := range queues {
		close(queue)
		for range min(workers, len(queue)) {
			wg.Go(func() {
				p.work(ctx, jobs, queue, func(n int, result worker.Result) {
					mu.Lock()
					defer mu.Unlock()
					done(jobs[n], result)
				})
			})
		}
	}
	wg.Wait()
}

// mingle takes a task of each suite in turn. Some suites mostly compute and others mostly wait,
// and only together do they keep the processors busy.
func mingle(tasks []task) []task {
	tasks, seen := slices.Clone(tasks), map[string]int{}
	for i, t := range tasks {
		tasks[i].turn = seen[t.Suite]
		seen[t.Suite]++
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return a.turn - b.turn })
	return tasks
}

// warm returns a pool with that many workers started, and the way to end those that it has not used.
// A container takes too long to start for that to be worth the wait.
func (p pool) warm(workers int) (warmed pool, release func()) {
	p.spare = make(chan *worker.Worker, workers)
	for i := 0; i < workers && p.box.Mode != sandbox.Container; i++ {
		// If it fails now, it fails again for a job, which can say so.
		if w, err := worker.Start(p.box, p.plan); err == nil {
			p.spare <- w
		}
	}
	return p, func() {
		for len(p.spare) > 0 {
			(<-p.spare).Close()
		}
	}
}

func (p pool) hire(jobs []worker.Job) (w *worker.Worker, err error) {
	select {
	case w = <-p.spare:
	default:
		if w, err = worker.Start(p.box, p.plan); err != nil {
			return nil, err
		}
	}
	w.Assign(jobs)
	return w, nil
}

// work keeps one worker busy. A worker that dies costs the job it had, and is replaced.
func (p pool) work(ctx context.Context, jobs []worker.Job, queue <-chan int, done func(int, worker.Result)) {
	var w *worker.Worker
	defer func() {
		if w != nil {
			w.Close()
		}
	}()
	for n := range queue {
		if ctx.Err() != nil {
			return
		}
		var (
			result worker.Result
			err    error
		)
		if w == nil {
			w, err = p.hire(jobs)
		}
		if err == nil {
			result, err = w.Run(ctx, n)
		}
		if err != nil {
			w, result = nil, worker.Result{Status: report.Error, Message: err.Error()}
		}
		// Ending a worker kills its target, so a result that comes after that is not the target's doing.
		if ctx.Err() == nil {
			done(n, result)
		}
	}
}
