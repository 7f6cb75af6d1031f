package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/version"
	"github.com/assay/assay/vectors"
)

type server struct {
	plan      Plan
	target    *target.Target
	putSystem func(files map[string]string) error
	pack      *vectors.Pack
	jobs      chan activeJob
	// job is the one in hand, with its stage once there is one.
	job         activeJob
	stage       *stage.Stage
	diedAtStart bool
	childCPU    time.Duration
	tried       []triedRoute

	mu  sync.Mutex
	out *json.Encoder
}

// An activeJob is a job with the context that ends when the runner cancels it.
type activeJob struct {
	Job
	ctx context.Context
}

// Serve makes this process a worker. It returns only if that failed.
func Serve(catalog check.Catalog) error {
	out, err := takeStdout()
	if err != nil {
		return err
	}
	s := &server{out: json.NewEncoder(out), jobs: make(chan activeJob, 1)}
	in := json.NewDecoder(os.Stdin)
	if err := in.Decode(&s.plan); err != nil {
		return fmt.Errorf("reading the plan: %w", err)
	}
	if s.plan.Version != version.Number {
		return fmt.Errorf("the worker is assay %s, and the runner %s", version.Number, s.plan.Version)
	}
	if s.target, err = s.plan.Target.Load(); err != nil {
		return err
	}
	if s.putSystem, err = s.plan.Inside.OpenSystem(s.target); err != nil {
		return err
	}
	if err := s.plan.Inside.Enter(s.target); err != nil {
		return fmt.Errorf("entering the sandbox: %w", err)
	}
	if s.pack, err = check.LoadPack(s.plan.Contract); err != nil {
		return err
	}
	// A worker's heap is small and busy, so it is collected less often, unless a target makes it large.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(160 << 20)
	// File modes are judged, so they must not depend on the user's shell.
	syscall.Umask(0o022)

	go func() {
		s.readOrders(in)
		s.plan.Inside.Leave()
		os.Exit(0)
	}()
	s.runSpecs(check.Suites(catalog, s.pack))
	s.plan.Inside.Leave()
	os.Exit(0)
	return nil
}

// readOrders returns at the end of the input.
func (s *server) readOrders(in *json.Decoder) {
	last, cancel := 0, func() {}
	for {
		var o order
		switch err := in.Decode(&o); {
		case err != nil:
			return
		case o.Job != nil:
			ctx, cancelThis := context.WithCancel(context.Background())
			last, cancel = o.N, cancelThis
			s.jobs <- activeJob{*o.Job, ctx}
		case o.N == last:
			cancel()
		}
	}
}

// takeStdout keeps the pipe to the runner for results, and discards what Ginkgo prints.
func takeStdout() (*os.File, error) {
	fd, err := unix.FcntlInt(os.Stdout.Fd(), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	return os.NewFile(uintptr(fd), "results"), unix.Dup2(int(null.Fd()), 1)
}

func (s *server) send(m message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.out.Encode(m) // A runner that has gone has also closed our input, which ends us.
}
