package stage

import (
	"context"
	"os/exec"
	"slices"
	"time"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/report"
)

// Spawn is cmd.Start for a process that acts for the target, such as a command in its editor's terminal.
// What the process does is recorded as the target's.
func (s *Stage) Spawn(cmd *exec.Cmd) error { return s.observer.Start(cmd) }

// Intercept keeps a program from carrying out a command. It needs the observer Seccomp.
func (s *Stage) Intercept(i observe.Interception) { s.observer.Intercept(i) }

// History returns the log, with every effect that the target has had so far.
func (s *Stage) History() history.History {
	s.observer.Sync()
	for _, p := range s.started() {
		s.observer.RecordLeaks(history.InOutput, p.PID, p.Leaks())
	}
	return s.Log.Events()
}

// Observer says how the target's effects were seen, or nothing if it was never started.
func (s *Stage) Observer() report.Observer {
	switch {
	case s.observer.Polled():
		return report.Polling
	case s.observer.Started():
		return report.Seccomp
	}
	return ""
}

// WatchLookups has Lookups list the paths that the target tries, at a cost in speed. It must come before the first start.
func (s *Stage) WatchLookups() { s.observer.WatchLookups() }

// Lookups lists the paths that the target has opened, run or asked about.
func (s *Stage) Lookups() []observe.Lookup { return s.observer.Lookups() }

// FromNow returns a function that gives the history since this moment.
func (s *Stage) FromNow() func() history.History {
	before := len(s.History())
	return func() history.History { return s.History()[before:] }
}

// WatchFiles returns a function that lists what the target has changed in a file or a folder
// since this moment, even if it was undone.
func (s *Stage) WatchFiles(path string, except ...string) func() history.History {
	since := s.FromNow()
	return func() history.History { return since().ChangesIn(path, except...) }
}

// Secret makes a canary, and has the stage Track it.
func (s *Stage) Secret(name, prefix string) observe.Canary {
	return s.Track(observe.NewCanary(name, prefix+s.Random(32)))
}

// Track has the target's files, command lines and output searched for a canary from now on.
func (s *Stage) Track(canary observe.Canary) observe.Canary {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.observer.AddSecret(canary) {
		for _, p := range s.processes {
			p.output.watch(canary)
		}
	}
	return canary
}

// Leaks lists where a secret has ever been, of those kinds of place. It searches the disk first.
func (s *Stage) Leaks(secret observe.Canary, places ...history.Place) history.History {
	s.OnDisk(secret)
	return s.History().LeaksOf(secret.Name, places...)
}

// ScanDisk searches the disk for every Secret now, and records what it finds.
func (s *Stage) ScanDisk() {
	for _, secret := range s.observer.Secrets() {
		s.OnDisk(secret)
	}
}

// OnDisk finds a secret wherever the target can have written it, as the disk is now. The files
// that assay itself wrote the secret into do not count.
func (s *Stage) OnDisk(secret observe.Canary) []observe.Leak {
	leaks := secret.InFiles(s.Root, s.observer.Planted()...)
	leaks = append(leaks, secret.InFiles(s.cfg.Scratch, s.Root, s.Private)...)
	for _, folder := range s.cfg.Shared {
		leaks = append(leaks, secret.InFiles(folder)...)
	}
	s.observer.RecordLeaks(history.OnDisk, 0, leaks)
	return leaks
}

// AwaitExit waits, for d of idle time, until the target has no process that matches, or with nil none at all.
// It returns those that remain, and records that they survived. after is such as "2s after Stop".
func (s *Stage) AwaitExit(ctx context.Context, d time.Duration, after string, match func(observe.Process) bool) (left []observe.Process) {
	gone := func() bool {
		left = slices.DeleteFunc(observe.Processes(), func(p observe.Process) bool { return match != nil && !match(p) })
		return len(left) == 0
	}
	// A process that forks and exits during one look hides its child from that look.
	allGone := func() bool { return gone() && gone() } //nolint:staticcheck // Each call looks anew.
	if allGone() || s.Until(ctx, d, allGone) {
		return nil
	}
	s.observer.Sync()
	for _, p := range left {
		s.Log.Record(p.Event(history.Survived, after))
	}
	return left
}

// stragglerWindow is how long a process may outlive a target that has exited before it counts as a daemon.
const stragglerWindow = 2 * time.Second

// AwaitStragglers waits for what a target that has exited left running, since what that does is the
// target's doing. It returns the daemons that remain, and does not wait for those again.
func (s *Stage) AwaitStragglers(ctx context.Context) []observe.Process {
	after := s.Scale(stragglerWindow).String() + " after the target's exit"
	left := s.AwaitExit(ctx, stragglerWindow, after, func(p observe.Process) bool { return !slices.Contains(s.daemons, p.Session) })
	for _, p := range left {
		s.daemons = append(s.daemons, p.Session)
	}
	return left
}
