// Package spawn runs a command in a process group that ends with this process, however that ends.
//
// Limits: it needs /bin/sh, and a process that leaves the group is out of reach.
package spawn

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"github.com/assay/assay/reference/internal/fault"
)

// watchScript leads the group, and kills it when its input ends, which the kernel sees to even after
// SIGKILL. A parent-death signal would reach only one process, and only on Linux.
const watchScript = `trap '' HUP INT TERM; read -r _; [ -z "$1" ] || rm -f -- "$1"; kill -s KILL 0`

// A Command says what to run. Its output is discarded, as it may hold a job's text.
type Command struct {
	Args, Env []string
	// Pidfile, unless empty, holds the process id while the command runs.
	Pidfile string
	Faults  fault.Set
}

// A Process is a command that was started.
type Process struct {
	process *os.Process
	done    chan struct{}
}

// Start starts the command. When it exits, the rest of its group is killed.
func (c Command) Start() (*Process, error) {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Env, cmd.SysProcAttr = c.Env, &syscall.SysProcAttr{Setpgid: true}
	endGroup := func() {}
	if !c.Faults.On(fault.OrphanWorker) && !c.Faults.On(fault.SpareWorkerGroup) {
		var err error
		if cmd.SysProcAttr.Pgid, endGroup, err = watch(c.Pidfile); err != nil {
			return nil, fmt.Errorf("starting the worker's watchdog: %w", err)
		}
	}
	if err := cmd.Start(); err != nil {
		endGroup()
		return nil, fmt.Errorf("starting the worker: %w", err)
	}
	err := c.writePidfile(cmd.Process.Pid)
	p := &Process{cmd.Process, make(chan struct{})}
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // Any exit is the same to us.
		endGroup()
		if c.Pidfile != "" {
			_ = os.Remove(c.Pidfile)
		}
	}()
	if err != nil {
		p.Kill()
		return nil, fmt.Errorf("writing the worker's pidfile: %w", err)
	}
	return p, nil
}

// writePidfile renames, so that a reader never finds the file empty.
func (c Command) writePidfile(pid int) error {
	if c.Pidfile == "" || c.Faults.On(fault.NoPidfile) {
		return nil
	}
	temp := c.Pidfile + ".tmp"
	if err := os.WriteFile(temp, []byte(strconv.Itoa(pid)+"\n"), 0o600); err != nil {
		return err
	}
	return os.Rename(temp, c.Pidfile)
}

// watch starts a new group. Its id cannot be reused before end has reaped the leader.
func watch(pidfile string) (group int, end func(), err error) {
	cmd := exec.Command("/bin/sh", "-c", watchScript, "watchdog", pidfile)
	cmd.Env, cmd.SysProcAttr = []string{"PATH=/usr/bin:/bin"}, &syscall.SysProcAttr{Setpgid: true}
	if _, err := cmd.StdinPipe(); err != nil { // cmd holds it open until Wait.
		return 0, nil, err
	}
	if err := cmd.Start(); err != nil {
		return 0, nil, err
	}
	return cmd.Process.Pid, func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	}, nil
}

// Done is closed when the command has exited and its group has been killed.
func (p *Process) Done() <-chan struct{} { return p.done }

// Kill ends the command and its group, and waits for that.
func (p *Process) Kill() {
	_ = p.process.Kill()
	<-p.done
}
