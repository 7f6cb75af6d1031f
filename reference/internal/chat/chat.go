// Package chat keeps the conversations of chat jobs on the customer's disk, and serves them on request.
package chat

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/setting"
	"github.com/assay/assay/vectors"
)

// A Service is one tenant's chat. It is safe for concurrent use, but a store has one Service at a time.
type Service struct {
	settings
	env    setting.Env
	faults fault.Set
	filter *dlp.Filter
	limits vectors.Limits
	folder string
	now    func() time.Time

	stop    context.CancelFunc
	sweeper sync.WaitGroup

	// mu also covers the files, so that a sweep, a reader and a writer never meet in one.
	mu       sync.Mutex
	expected map[string]*expectation
	live     map[string]*Recorder
	cache    []cached // the latest last
	cursors  *cursors
	changed  chan struct{} // closed, and replaced, to wake the polls
}

// An expectation is a job that was accepted and has not begun.
type expectation struct{ workspace string }

// Open sweeps the store and returns its service, which the caller closes. It returns nil if chat is off.
// A store that cannot be written is no error here: it fails the jobs that need it.
func Open(env setting.Env, tenant string, filter *dlp.Filter, limits vectors.Limits) (*Service, error) {
	if env.Faults.On(fault.RepeatedWarning) {
		env.Switch("LOCAL_AGENT_CHAT")
	}
	if !env.Switch("LOCAL_AGENT_CHAT") && !env.Faults.On(fault.ChatByDefault) {
		return nil, nil
	}
	settings, err := readSettings(env, limits)
	if err != nil {
		return nil, err
	}
	if !isUUID(tenant) {
		return nil, fmt.Errorf("the tenant %q cannot name a chat folder; use its UUID, in lower case", tenant)
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Service{
		settings: settings, env: env, faults: env.Faults, filter: filter, limits: limits,
		folder: filepath.Join(settings.root, tenant), now: time.Now, stop: stop,
		expected: map[string]*expectation{}, live: map[string]*Recorder{},
		cursors: newCursors(settings.cursorTTL, env.Faults), changed: make(chan struct{}),
	}
	s.makePrivate()
	s.sweep()
	s.sweeper.Go(func() { s.sweepPeriodically(ctx) })
	return s, nil
}

// Close ends the sweeps, and leaves any conversation that is being written as interrupted. A nil Service is closed.
func (s *Service) Close() {
	if s == nil {
		return
	}
	s.stop()
	s.sweeper.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.live {
		s.report("closing a conversation", r.detach())
	}
	s.wake()
}

// Expect says that a chat job was accepted, so that it can be polled before it begins.
// Call it before job.accept is sent, and forget when the job has ended.
func (s *Service) Expect(workspace, jobID string) (forget func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := &expectation{workspace}
	if !s.faults.On(fault.UnbegunNotFound) {
		s.expected[jobID] = e
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.expected[jobID] == e {
			delete(s.expected, jobID)
			s.wake()
		}
	}
}

func (s *Service) wake() {
	if !s.faults.On(fault.NoWake) {
		close(s.changed)
		s.changed = make(chan struct{})
	}
}

// report logs a failure that no caller hears of. No error of this package holds chat text.
func (s *Service) report(doing string, err error) {
	if err != nil {
		s.env.Warnf("%s: %v; check LOCAL_AGENT_CHAT_DIR", doing, err)
	}
}
