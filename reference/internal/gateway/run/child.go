// Package run carries out one action, in a child process or on a host runner, and judges how it ended.
package run

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	// maxOutputBytes is how much a child may write to each of its outputs, or a host runner in a reply.
	maxOutputBytes = 8 << 20
	// pipeGrace is how long a process that a child left behind can hold its outputs open.
	pipeGrace = time.Second
)

var errOutputLimit = errors.New("the output is over the limit of 8 MiB")

// A Child is an entry point to execute. It gets no standard input, and its process group
// ends with it. A process that leaves the group is out of reach.
type Child struct {
	Argv, Env []string
	Dir       string
	Timeout   time.Duration
	Faults    fault.Set
}

// ending is how a child ended. Its code is -1 after a signal.
type ending struct {
	notStarted        error
	stdout, stderr    string
	code              int
	timedOut, flooded bool
}

// Run executes the child once.
func (c Child) Run(ctx context.Context) Result { return c.judge(c.execute(ctx)) }

func (c Child) execute(ctx context.Context) ending {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()

	argv := c.Argv
	if c.Faults.On(fault.ShellArguments) {
		argv = []string{"/bin/sh", "-c", strings.Join(argv, " ")}
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	stdout, stderr := &bounded{stop: stop}, &bounded{stop: stop}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, c.Env, stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = pipeGrace
	if err := cmd.Start(); err != nil {
		return ending{notStarted: err}
	}
	_ = cmd.Wait()   // the process state says how it ended
	_ = cmd.Cancel() // fails if nothing is left in the group
	code := cmd.ProcessState.ExitCode()
	return ending{
		stdout: stdout.text.String(), stderr: stderr.text.String(), code: code,
		timedOut: code < 0 && errors.Is(context.Cause(ctx), context.DeadlineExceeded),
		flooded:  errors.Is(context.Cause(ctx), errOutputLimit),
	}
}

// bounded collects output, and stops the child that writes too much.
type bounded struct {
	text strings.Builder
	stop context.CancelCauseFunc
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxOutputBytes {
		b.stop(errOutputLimit)
		return 0, errOutputLimit
	}
	return b.text.Write(p)
}
