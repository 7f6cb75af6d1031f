package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/runner/internal/sandbox"
)

// grace is how long a worker has to clean up once its input is closed.
const grace = 5 * time.Second

// A Worker is the runner's handle on one worker process.
type Worker struct {
	cell   *sandbox.Cell
	limit  time.Duration
	in     io.WriteCloser
	out    *json.Decoder
	stderr firstBytes
	// groups are the target's process groups in the job at hand.
	groups []int
	hangUp func()
	killer *time.Timer
}

// Start starts a worker in a new cell. The caller must Close it.
func Start(box *sandbox.Sandbox, plan Plan) (*Worker, error) {
	cell, err := box.Cell(Argument)
	if err != nil {
		return nil, err
	}
	w := &Worker{cell: cell, limit: plan.limit() + time.Minute}
	cell.Cmd.Stderr, cell.Cmd.WaitDelay = &w.stderr, grace
	in, inErr := cell.Cmd.StdinPipe()
	out, outErr := cell.Cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = cell.Cmd.Start()
	}
	if err != nil {
		cell.Remove()
		return nil, fmt.Errorf("starting a worker: %w", err)
	}
	w.in, w.out = in, json.NewDecoder(out)
	w.hangUp = sync.OnceFunc(func() {
		_ = in.Close()
		w.killer = time.AfterFunc(grace, func() { _ = cell.Cmd.Process.Kill() })
	})
	plan.Inside = cell.Inside
	_ = json.NewEncoder(in).Encode(plan) // If the worker has died already, Run finds out why.
	return w, nil
}

// Run has the worker do job number n, which must be above the last. After an error the worker is closed.
func (w *Worker) Run(ctx context.Context, n int) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, w.limit)
	defer cancel()
	defer context.AfterFunc(ctx, w.hangUp)()

	_, _ = fmt.Fprintln(w.in, n)
	for {
		var m message
		if w.out.Decode(&m) != nil {
			return Result{}, w.bury()
		}
		if m.Result != nil {
			w.groups = nil
			return *m.Result, nil
		}
		w.groups = append(w.groups, m.Group)
	}
}

// bury cleans up after a worker that ended in the middle of a job, and says why it did.
func (w *Worker) bury() error {
	// A cell's own PID namespace has died with the worker, and its ids mean nothing here.
	if w.cell.Inside.Mode == sandbox.None {
		for _, group := range w.groups {
			if group > 1 {
				_ = syscall.Kill(-group, syscall.SIGKILL)
			}
		}
	}
	w.Close()
	why, _, _ := strings.Cut(strings.TrimSpace(string(w.stderr)), "\n")
	return fmt.Errorf("the worker ended early (%s) %s", w.cell.Cmd.ProcessState, text.Line(why))
}

// Close ends the worker and removes its cell.
func (w *Worker) Close() {
	w.hangUp()
	_ = w.cell.Cmd.Wait()
	w.killer.Stop()
	w.cell.Remove()
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(data []byte) (int, error) {
	*b = append(*b, data[:min(len(data), 4096-len(*b))]...)
	return len(data), nil
}
