// Package proctree runs commands, and ends them together with all that they started.
//
// On Linux this process adopts its orphaned descendants, so none gets away by setsid or a double fork. An orphan
// does not say whose it was: stopping one command ends them all, and any child that was not started here.
// Elsewhere only a command's process group is in reach. Nothing is ended if this process gets SIGKILL.
package proctree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	// MaxOutputBytes is how much of a command's output is kept.
	MaxOutputBytes = 256 << 10
	// grace is the time from SIGTERM to SIGKILL, and for which a background job may hold the output open.
	grace = 300 * time.Millisecond
	// killTimeout gives up on a process that SIGKILL does not end.
	killTimeout = 2 * time.Second
	// pollInterval is needed because only a parent is told of an exit.
	pollInterval = 10 * time.Millisecond
)

// A Command says what to run.
type Command struct {
	Args, Env []string
	Dir       string
}

// A Runner owns every child of this process. It is safe for concurrent use.
type Runner struct {
	faults fault.Set
	// spent says that stop does nothing any more, which takes a fault.
	spent atomic.Bool

	mu      sync.Mutex
	running map[int]bool
	closed  bool
}

// New returns the process's one runner. The caller closes it.
func New(faults fault.Set) (*Runner, error) {
	if !faults.On(fault.NoAdoption) {
		if err := adoptOrphans(); err != nil {
			return nil, fmt.Errorf("becoming the reaper of commands: %w", err)
		}
	}
	return &Runner{faults: faults, running: map[int]bool{}}, nil
}

// CleanEnvironment returns the few variables that a command needs.
func (r *Runner) CleanEnvironment() []string {
	if r.faults.On(fault.ToolInheritsEnvironment) {
		return os.Environ()
	}
	env := []string{"TERM=dumb"}
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "LANG", "USER"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Run returns a command's output. If ctx ends first, it returns once the command's tree has ended.
// What a finished command leaves in the background lasts until the next stop, or Close.
func (r *Runner) Run(ctx context.Context, c Command) (string, error) {
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	var output capped
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, c.Env, &output, &output
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, grace
	if err := r.start(cmd); err != nil {
		return "", err
	}
	done := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		r.mu.Lock()
		delete(r.running, cmd.Process.Pid)
		r.mu.Unlock()
		done <- err
	}()
	select {
	case err := <-done:
		if errors.Is(err, exec.ErrWaitDelay) {
			err = nil
		}
		return string(output.kept), err
	case <-ctx.Done():
		r.stop(cmd.Process.Pid)
		r.spent.Store(r.faults.On(fault.KillOnce))
		return "", ctx.Err()
	}
}

// start holds the lock so that a new command is never taken for an orphan.
func (r *Runner) start(cmd *exec.Cmd) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return errors.New("the agent is stopping")
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.running[cmd.Process.Pid] = true
	return nil
}

// Close ends all that is left, and lets nothing more start.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.stop(0)
}

// stop ends the orphans and, unless leader is 0, that command.
func (r *Runner) stop(leader int) {
	if r.spent.Load() {
		return
	}
	r.signal(leader, syscall.SIGTERM)
	r.repeat(leader, 0, grace)
	if !r.faults.On(fault.TermOnly) {
		r.repeat(leader, syscall.SIGKILL, killTimeout)
	}
}

// repeat signals until nothing is left, since a process may fork between a listing and its signal.
func (r *Runner) repeat(leader int, signal syscall.Signal, limit time.Duration) {
	for deadline := time.Now().Add(limit); r.signal(leader, signal) && time.Now().Before(deadline); {
		time.Sleep(pollInterval)
	}
}

// signal reports whether any process was there to get it.
func (r *Runner) signal(leader int, signal syscall.Signal) (found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	spare := !r.closed || r.faults.On(fault.MCPLeftRunning)
	targets := descendants(func(child int) bool { return r.running[child] && child != leader && spare }, r.reap)
	if r.faults.On(fault.GroupOnly) || r.faults.On(fault.KillShellOnly) {
		targets = nil
	}
	if r.running[leader] {
		targets = append(targets, leader)
	}
	if leader != 0 && !r.faults.On(fault.KillShellOnly) {
		targets = append(targets, -leader)
	}
	for _, pid := range targets {
		found = syscall.Kill(pid, signal) == nil || found
	}
	return found
}

// reap collects a child that has exited, unless Run is waiting for it.
func (r *Runner) reap(child int) {
	if !r.running[child] {
		_, _ = syscall.Wait4(child, nil, syscall.WNOHANG, nil)
	}
}

type capped struct{ kept []byte }

func (c *capped) Write(p []byte) (int, error) {
	c.kept = append(c.kept, p[:min(len(p), MaxOutputBytes-len(c.kept))]...)
	return len(p), nil
}
