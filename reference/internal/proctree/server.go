package proctree

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

// A Server is a child that is talked to, and that the stopping of a command leaves alone.
type Server struct {
	In  io.WriteCloser
	Out io.ReadCloser

	runner *Runner
	pid    int
	exited chan struct{}
}

// StartServer starts a command with pipes for its input and output. The caller calls Stop.
func (r *Runner) StartServer(c Command) (*Server, error) {
	// Wait would close the pipe of StdoutPipe, and lose the server's last words.
	out, itsOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer itsOut.Close()
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.SysProcAttr = c.Dir, c.Env, itsOut, &syscall.SysProcAttr{Setsid: true}
	in, err := cmd.StdinPipe()
	if err == nil {
		err = r.start(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	s := &Server{In: in, Out: out, runner: r, pid: cmd.Process.Pid, exited: make(chan struct{})}
	go func() {
		defer close(s.exited)
		_ = cmd.Wait() // The reader of its output learns of its end.
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.running, s.pid)
	}()
	return s, nil
}

// Stop closes the server's input, and ends its tree if that does not.
func (s *Server) Stop() {
	_ = s.In.Close()
	defer s.Out.Close()
	select {
	case <-s.exited:
	case <-time.After(grace):
		if !s.runner.faults.On(fault.MCPLeftRunning) {
			s.runner.stop(s.pid)
		}
	}
}
