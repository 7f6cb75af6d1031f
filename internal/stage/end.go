package stage

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/assay/assay/internal/observe"
)

// KillTargets ends every process of the target, also those that left its group or ignore SIGTERM.
// It repeats until none is left, since one may fork between the look and the kill.
func KillTargets() {
	giveUp, pause := time.Now().Add(10*time.Second), time.Millisecond
	for left := observe.Processes(); len(left) > 0 && time.Now().Before(giveUp); left = observe.Processes() {
		for _, process := range left {
			_ = syscall.Kill(-process.Session, syscall.SIGKILL)
			_ = syscall.Kill(process.PID, syscall.SIGKILL)
		}
		time.Sleep(pause) // No event says that a grandchild has died.
		pause = min(2*pause, 32*time.Millisecond)
	}
}

// EndProcesses kills everything that the target is running, as a power cut would, and waits for it.
func (s *Stage) EndProcesses() {
	for _, p := range s.started() {
		if p.Running() {
			p.cutShort.Store(true)
			p.SignalGroup(syscall.SIGKILL)
		}
	}
	KillTargets()
	for _, p := range s.started() {
		<-p.exited
		giveUp := time.AfterFunc(s.Scale(drainWindow), p.closePipes)
		p.readers.Wait()
		giveUp.Stop()
		p.closePipes()
		observe.Forget(p.PID)
	}
}

// reapOrphans collects the dead that were handed to us as their subreaper. It would steal the
// exit status from exec.Cmd, so it runs only between checks.
func reapOrphans() {
	for {
		if pid, _ := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid <= 0 {
			return
		}
	}
}

func (s *Stage) started() []*Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.processes)
}

// DiedAtStart reports whether the first process that the stage started has failed by itself.
func (s *Stage) DiedAtStart() bool {
	all := s.started()
	return len(all) > 0 && !all[0].Running() && !all[0].Succeeded() && !all[0].cutShort.Load() && !all[0].Flooded()
}

// Transcript returns the kept output of every process, each under its command line.
func (s *Stage) Transcript() string {
	var b strings.Builder
	for _, p := range s.started() {
		fmt.Fprintf(&b, "$ %s\n%s\n", p.command, p.Output())
	}
	return b.String()
}
