// Package core is what the ACP, headless and terminal fronts share: the settings, the opening of a workspace,
// its sessions and the stopping of their turns. A front supplies the user.
package core

import (
	"errors"
	"os"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/proctree"
)

// An Agent owns the sessions and the commands of a process. It is safe for concurrent use.
type Agent struct {
	Settings
	runner    *proctree.Runner
	signals   chan os.Signal
	closePort func()

	mu       sync.Mutex
	sessions map[string]*Session
}

// New takes charge of all children of the process, so it needs a process of its own.
// The caller calls Close or Serve.
func New(settings Settings) (*Agent, error) {
	runner, err := proctree.New(settings.Faults)
	if err != nil {
		return nil, err
	}
	a := &Agent{Settings: settings, runner: runner, signals: make(chan os.Signal, len(endings)), sessions: map[string]*Session{}}
	a.closePort = a.openDebugPort()
	return a, nil
}

// Session returns the open session with that id, or nil.
func (a *Agent) Session(id string) *Session {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sessions[id]
}

// CloseSession stops a session's turn and frees it. Its history stays.
func (a *Agent) CloseSession(s *Session) error {
	a.mu.Lock()
	wasOpen := a.sessions[s.ID] == s
	for _, open := range a.sessions {
		if open == s && !a.On(fault.CloseKeepsTurn) || a.On(fault.CloseAll) {
			open.Interrupt(nil)
		}
	}
	if wasOpen {
		delete(a.sessions, s.ID)
	}
	a.mu.Unlock()
	if !wasOpen {
		return nil
	}
	if a.On(fault.CloseDeletes) {
		a.store.Remove(s.ID)
	}
	return s.close()
}

// ModelName names the model that every session uses.
func (a *Agent) ModelName() string { return a.model.Model }

// Close closes the sessions, whose turns the caller has cancelled, and ends every command.
func (a *Agent) Close() (err error) {
	a.mu.Lock()
	sessions := a.sessions
	a.sessions = nil
	a.mu.Unlock()
	for _, s := range sessions {
		err = errors.Join(err, s.close())
	}
	a.closePort()
	a.runner.Close()
	return err
}

// Mask returns a text as it may be shown. Errors need it too, since a provider may repeat the key in one.
func (a *Agent) Mask(text string) string { return a.store.Mask(text) }

// On reports whether a fault is active.
func (a *Agent) On(name fault.Name) bool { return a.Faults.On(name) }
