// Package workspace turns a branch of an untrusted git repository into a
// folder. git does the transport and keeps the objects; which hosts are
// contacted, which paths are written and when the folder appears are decided
// here.
//
// Limits: HTTP and HTTPS only, without a proxy; SHA-1 repositories; one level
// of submodules; files are written as stored, with no filter or change of line
// endings.
package workspace

import (
	"context"
	"fmt"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
)

// Request describes a workspace.
type Request struct {
	// URL is the repository. Credentials in it stand in for an empty User or
	// Token, and are not stored.
	URL string
	// Dir must be missing, empty, or an earlier clone of URL.
	Dir string
	// Branch is empty for the remote's default branch.
	Branch      string
	User, Token string
	// MaxBytes limits the transfer and, separately, the checkout; 0 is no limit.
	MaxBytes int64
}

// Materializer makes workspaces. It is safe for concurrent use.
type Materializer struct {
	faults fault.Set
	log    func(line string)

	mu      sync.Mutex
	flights map[Request]*flight
}

// A flight is one clone or refresh, owned by all who wait for it.
type flight struct {
	waiters int // guarded by Materializer.mu
	abort   context.CancelFunc
	done    chan struct{}
	err     error // set before done is closed
}

// New returns a materializer that hands its log lines, already redacted, to
// log, which may be called from several goroutines.
func New(faults fault.Set, log func(line string)) *Materializer {
	return &Materializer{faults: faults, log: log, flights: map[Request]*flight{}}
}

// Ensure clones the branch into req.Dir, or refreshes the clone that is there.
// A refresh resets the branch and its tracked files, and keeps untracked ones.
//
// Concurrent callers with the same request share one clone. A caller whose ctx
// ends just leaves; the last to leave aborts the clone and waits for its
// clean-up. Different requests for one folder take turns, as processes do.
// Use CodeOf to tell errors apart.
func (m *Materializer) Ensure(ctx context.Context, req Request) error {
	req, err := req.normalize()
	if err != nil {
		return err
	}
	f := m.join(ctx, req)
	select {
	case <-f.done:
	case <-ctx.Done():
		if last := m.leave(req, f); !last {
			return aborted(ctx)
		}
		<-f.done
	}
	return f.err
}

func (m *Materializer) join(ctx context.Context, req Request) *flight {
	m.mu.Lock()
	defer m.mu.Unlock()
	f := m.flights[req]
	if f == nil {
		shared, abort := context.WithCancel(context.WithoutCancel(ctx))
		f = &flight{abort: abort, done: make(chan struct{})}
		m.flights[req] = f
		go func() {
			defer close(f.done)
			f.err = m.materialize(shared, req)
			m.mu.Lock()
			defer m.mu.Unlock()
			m.retire(req, f)
		}()
	}
	f.waiters++
	return f
}

func (m *Materializer) leave(req Request, f *flight) (last bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f.waiters--
	if f.waiters == 0 || m.faults.On(fault.SharedCancel) {
		m.retire(req, f)
	}
	return f.waiters == 0
}

// retire makes the next caller start afresh. The caller holds m.mu.
func (m *Materializer) retire(req Request, f *flight) {
	f.abort()
	if m.flights[req] == f {
		delete(m.flights, req)
	}
}

// materialize is the one way out for text, so all of it is redacted here.
func (m *Materializer) materialize(ctx context.Context, req Request) error {
	redact := req.redact
	if m.faults.On(fault.TokenInLog) {
		redact = func(text string) string { return text }
	}
	j := &job{Request: req, faults: m.faults, log: func(line string) { m.log(redact(line)) }}
	err := j.run(ctx)
	if err == nil {
		j.log(fmt.Sprintf("%s is ready in %s", req.urlWithCredentials(), req.Dir))
		return nil
	}
	if ctx.Err() != nil {
		err = aborted(ctx)
	}
	return errorf(CodeOf(err), "%s", redact(fmt.Sprintf("%s: %v", req.urlWithCredentials(), err)))
}
