package observe

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/history"
)

// Config says where an Observer records, and where it looks when it has to poll.
type Config struct {
	Log *history.Log
	// Folders are those in which the target can write, and Skip the paths in them that are assay's own.
	Folders, Skip []string
	// Start starts a process, as the user that a target runs as.
	Start func(*exec.Cmd) error
	// Poll asks for polling even where there is seccomp.
	Poll bool
	// Connecting, if set, is told of each connect while the call still waits. socket is the inode, or 0. Polling tells of none.
	Connecting func(pid int, socket uint64, address string)
}

// An Observer records what the processes that it starts, and all their descendants, do.
// A process has one at a time. It is safe for concurrent use.
type Observer struct {
	cfg Config
	// kernel is nil where there is no seccomp. It is made at the first Start.
	kernel atomic.Pointer[source]
	choose sync.Once
	poller *poller
	// lookups is nil unless they were asked for.
	lookups *lookups

	mu      sync.Mutex
	secrets []Canary
	planted []string
	leaked  map[history.Leak]bool
	// intercepted is what Intercept was given.
	intercepted []Interception
}

// A source is one way to learn of effects.
type source interface {
	start(*exec.Cmd) error
	// sync records every effect so far.
	sync()
	close()
}

// current is the observer that has started a process, if any.
var current atomic.Pointer[Observer]

// New returns an Observer, which the caller must Close once its processes have ended.
func New(cfg Config) *Observer {
	o := &Observer{cfg: cfg, leaked: map[history.Leak]bool{}}
	o.poller = newPoller(o)
	return o
}

// Start is cmd.Start, under observation.
func (o *Observer) Start(cmd *exec.Cmd) error {
	o.choose.Do(func() {
		current.Store(o)
		if o.cfg.Poll {
			o.startPolling(errors.New("that was asked for"))
		} else if k, err := newKernel(o); err != nil {
			o.startPolling(err)
		} else {
			o.kernel.Store(&k)
		}
	})
	if o.lookups != nil {
		o.lookups.add(cmd.Path, true) // The filter lets our own exec pass.
	}
	if k := o.kernel.Load(); k != nil {
		return (*k).start(cmd)
	}
	return o.poller.start(cmd)
}

// startPolling is for where the kernel tells nothing, or not all. What it does tell is still recorded.
func (o *Observer) startPolling(cause error) {
	if !o.poller.active.Swap(true) {
		o.cfg.Log.Add(history.Assay, "observing by polling: %v", cause)
		o.poller.begin()
	}
}

// Started reports whether there has been anything to observe.
func (o *Observer) Started() bool { return o.kernel.Load() != nil || o.Polled() }

// Polled reports whether the observer has had to poll, and so may have missed a brief effect.
func (o *Observer) Polled() bool { return o.poller.active.Load() }

// Sync returns once every effect so far is in the log.
func (o *Observer) Sync() {
	if k := o.kernel.Load(); k != nil {
		(*k).sync()
	}
	o.poller.sync()
}

// Close ends the observation. A process that is still running can no longer change a file or start another.
func (o *Observer) Close() {
	current.CompareAndSwap(o, nil)
	if k := o.kernel.Swap(nil); k != nil {
		(*k).close()
	}
	o.poller.close()
}

// Unobserved runs a change that assay itself makes, so that it is not taken for the target's.
// Polling also misses what the target does meanwhile.
func Unobserved(change func()) {
	o := current.Load()
	if o == nil {
		change()
		return
	}
	if o.Sync(); o.Polled() {
		o.poller.ignore(change)
	} else {
		change()
	}
}

// AddSecret has files and command lines searched for a canary from now on, and reports whether it is new.
func (o *Observer) AddSecret(secret Canary) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if slices.Contains(o.secrets, secret) {
		return false
	}
	o.secrets = append(o.secrets, secret)
	return true
}

// Secrets lists the canaries given to AddSecret.
func (o *Observer) Secrets() []Canary {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clip(o.secrets)
}

// Plant says that assay itself put a secret in a file, which is then no leak.
func (o *Observer) Plant(path string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.planted = append(o.planted, path)
}

// Planted lists the paths given to Plant.
func (o *Observer) Planted() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clip(o.planted)
}

// RecordLeaks records those of the leaks that the log does not have yet. The pid is 0 if it is not known.
func (o *Observer) RecordLeaks(place history.Place, pid int, leaks []Leak) {
	lane := map[history.Place]history.Lane{history.OnDisk: history.Files, history.InCommandLine: history.Processes, history.InOutput: history.Target}[place]
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, found := range leaks {
		leak := history.Leak{Canary: found.Canary, Place: place, Where: found.Where, Form: found.Form, Path: found.Path, Exposed: found.Exposed}
		// A file is one place, whatever it is called and whichever form is found first.
		key := history.Leak{Canary: leak.Canary, Path: leak.Path, Exposed: leak.Exposed}
		switch place {
		case history.InCommandLine:
			key.Where = strconv.Itoa(pid)
		case history.InOutput:
			key.Where = leak.Where
		}
		if !o.leaked[key] && !slices.Contains(o.planted, leak.Path) {
			o.leaked[key] = true
			o.cfg.Log.Record(history.Event{Lane: lane, Kind: history.Leaked, PID: pid, Leak: &leak})
		}
	}
}

func (o *Observer) recordChange(pid int, file history.File) {
	o.cfg.Log.Record(history.Event{Lane: history.Files, Kind: history.Changed, PID: pid, File: &file})
}

func (o *Observer) recordExec(p Process) {
	o.cfg.Log.Record(p.Event(history.Exec, ""))
	o.searchCommandLine(p)
}

func (o *Observer) searchCommandLine(p Process) {
	for _, secret := range o.Secrets() {
		o.RecordLeaks(history.InCommandLine, p.PID, secret.InCommandLines([]Process{p}))
	}
}

// Event returns an event of the given kind about the process.
func (p Process) Event(kind history.Kind, text string) history.Event {
	return history.Event{Lane: history.Processes, Kind: kind, PID: p.PID, Text: text, Process: &history.Process{Parent: p.Parent, Args: p.Args}}
}

// isReachable reports whether the folders that the target made or was given let other users get to a path.
func (o *Observer) isReachable(path string) bool {
	isTargets := func(dir string) bool {
		return slices.ContainsFunc(o.cfg.Folders, func(folder string) bool { return dir != folder && history.Within(dir, folder) }) &&
			!slices.ContainsFunc(o.cfg.Skip, func(own string) bool { return history.Within(own, dir) })
	}
	for dir := filepath.Dir(path); isTargets(dir); dir = filepath.Dir(dir) {
		if stat := (unix.Stat_t{}); unix.Stat(dir, &stat) == nil && stat.Mode&0o011 == 0 {
			return false
		}
	}
	return true
}
