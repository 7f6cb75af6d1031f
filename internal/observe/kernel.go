//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// The pauses, in milliseconds, after which the log catches up with a target that makes no further call.
	attemptPause, heldPause = 5, 50
	// attemptLife is how long a call counts as under way, if /proc does not say.
	attemptLife = 2 * time.Second
)

// A kernel learns of effects from seccomp notifications. It confines nothing: every call that can succeed goes on.
//
// A notification comes before its call, so it is only an attempt. Whatever could undo the effect is trapped
// too, so the effect is still there to be confirmed at the next notification, of whichever thread.
type kernel struct {
	*Observer
	forker   *forker
	listener listener
	// exits is an epoll of the processes' pidfds, and stop an eventfd that ends serve.
	exits, stop int
	serving     sync.WaitGroup

	mu        sync.Mutex
	attempts  []*attempt
	processes map[int]*process
	// ran has the id of each process that has an Exec event.
	ran map[int]bool
	// leaders has the process of each thread.
	leaders map[int]int
	files
	// bound has the address of each socket that we could not ask, by inode.
	bound      map[uint64]string
	landlocked bool
}

// An attempt is a call that was let go on, and whose outcome is not known yet.
type attempt struct {
	notification
	began time.Time
	// goal names the effect. Of two attempts at one, the later gets the blame.
	goal string
	// confirm records the effect if it is there, and reports whether that is all there is to see.
	confirm func() bool
	cleanup []func()
}

func (a *attempt) end() {
	for _, cleanup := range a.cleanup {
		cleanup()
	}
}

// returned reports whether the call is over. A thread that is on a processor does not say.
func (a *attempt) returned() bool {
	state, err := readProc(fmt.Sprintf("/proc/%d/syscall", a.tid))
	if err != nil {
		return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ESRCH) || time.Since(a.began) > attemptLife
	}
	return !strings.HasPrefix(state, "running") && !strings.HasPrefix(state, fmt.Sprintf("%d %#x %#x ", a.number, a.args[0], a.args[1]))
}

func newKernel(o *Observer) (source, error) {
	ownPC, err := systemCallPC()
	if err != nil {
		return nil, err
	}
	k := &kernel{Observer: o, ran: map[int]bool{}, processes: map[int]*process{}, leaders: map[int]int{}, files: newFiles(), bound: map[uint64]string{}}
	var exitsErr, stopErr, filterErr error
	k.exits, exitsErr = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	k.stop, stopErr = unix.Eventfd(0, unix.EFD_CLOEXEC)
	if exitsErr == nil && stopErr == nil {
		k.forker, k.listener, filterErr = newForker(filter(ownPC, o.lookups != nil))
	}
	if err := errors.Join(exitsErr, stopErr, filterErr); err != nil {
		closeFD(k.exits)
		closeFD(k.stop)
		return nil, err
	}
	k.serving.Go(k.serve)
	return k, nil
}

func (k *kernel) start(cmd *exec.Cmd) (err error) {
	if k.forker.run(func() { err = k.cfg.Start(cmd) }); err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if pid := cmd.Process.Pid; !k.ran[pid] { // Or else it was faster, and has made its first call.
		k.recordProgram(k.follow(pid), Process{PID: pid, Parent: unix.Getpid(), Args: cmd.Args})
	}
	return nil
}

func (k *kernel) serve() {
	ready := []unix.PollFd{{Fd: int32(k.listener), Events: unix.POLLIN}, {Fd: int32(k.exits), Events: unix.POLLIN}, {Fd: int32(k.stop), Events: unix.POLLIN}}
	for pause := -1; ; {
		if _, err := unix.Poll(ready, pause); err != nil {
			continue // A signal interrupted it.
		}
		if ready[2].Revents != 0 {
			return
		}
		var n notification
		if ready[0].Revents&unix.POLLIN != 0 {
			n, _ = k.listener.receive() // If its thread was killed meanwhile, there is none.
		}
		if int(n.tid) == k.forker.tid {
			_ = k.listener.resume(n.id)
			continue
		}
		k.mu.Lock()
		k.confirmAttempts(n.tid)
		if ready[1].Revents != 0 {
			k.recordExits()
		}
		if n.tid == 0 || len(k.held) <= fewFiles {
			k.lookAtFiles(false)
		}
		if n.tid != 0 {
			k.handle(n)
		}
		switch pause = -1; {
		case len(k.attempts) > 0:
			pause = max(attemptPause, min(heldPause, int(time.Since(k.attempts[len(k.attempts)-1].began).Milliseconds())))
		case len(k.held) > 0:
			pause = heldPause
		}
		k.mu.Unlock()
	}
}

func (k *kernel) handle(n notification) {
	c := &call{kernel: k, attempt: &attempt{notification: n, began: time.Now()}, tid: int(n.tid)}
	c.pid = k.leaderOf(c.tid)
	k.confirmExec(c.pid, c.tid)
	native := n.arch == nativeArch
	if native && k.lookups != nil {
		c.lookUp()
	}
	switch trap, known := traps[n.number]; {
	case native && k.lookups != nil && c.isOnlyLookup():
	case native && known:
		trap.handle(c)
	default:
		c.unreadable = errors.New("it is a 32-bit program")
	}
	// The call still waits, so the first poll comes before its effect.
	if c.unreadable != nil && k.listener.waiting(n.id) {
		k.startPolling(fmt.Errorf("the calls of pid %d cannot be read: %w", c.pid, c.unreadable))
	}
	if !c.answered {
		_ = k.listener.resume(n.id) // It fails if the thread was killed, and then nothing is confirmed.
	}
	if c.confirm == nil {
		c.end()
		return
	}
	k.endAttempts(func(a *attempt) bool { return a.goal != "" && a.goal == c.goal })
	k.attempts = append(k.attempts, c.attempt)
}

// confirmAttempts records the effects that have come about. The thread caller, if not 0, has begun its next call.
func (k *kernel) confirmAttempts(caller uint32) {
	k.endAttempts(func(a *attempt) bool {
		if a.confirm() || a.tid == caller {
			return true
		}
		if !a.returned() {
			return false
		}
		a.confirm() // It may have returned just now.
		return true
	})
}

func (k *kernel) endAttempts(over func(*attempt) bool) {
	k.attempts = slices.DeleteFunc(k.attempts, func(a *attempt) bool {
		ended := over(a)
		if ended {
			a.end()
		}
		return ended
	})
}

func (k *kernel) sync() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.confirmAttempts(0)
	k.lookAtFiles(true)
	k.recordExits()
	k.lookAtProcesses()
}

func (k *kernel) close() {
	_, _ = unix.Write(k.stop, []byte{1, 7: 0})
	k.serving.Wait()
	k.forker.close()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.endAttempts(func(*attempt) bool { return true })
	for _, f := range k.held {
		k.release(f)
	}
	for _, p := range k.processes {
		closeFD(p.pidfd)
	}
	closeFD(int(k.listener))
	closeFD(k.exits)
	closeFD(k.stop)
}
