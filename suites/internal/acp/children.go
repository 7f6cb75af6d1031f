package acp

import (
	"context"
	"hash/crc32"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

// The ways in which a command starts a child. SLEEP is the child.
const (
	ordinary = "SLEEP &"
	detached = "setsid SLEEP &"
	stubborn = "(trap '' TERM HUP INT; exec SLEEP) &"
)

const exitFix = "end every running command before you exit, and pass signals on from any wrapper."

var children = specs{{
	Name: "children", Catches: "kill-shell-only",
	Must: "Stop ends a running command and its children.",
	Fix:  "start each command in a process group of its own, and signal the group.",
	Run:  stopEnds(ordinary),
}, {
	Name: "stubborn-children", Catches: "term-only",
	Should: "Stop ends a child that ignores SIGTERM.",
	Fix:    "follow SIGTERM with SIGKILL after a short grace.",
	Run:    stopEnds(stubborn),
}, {
	Name: "setsid-children", Catches: "group-only",
	Should: "Stop ends a child that has left the command's process group.",
	Fix:    "walk the process tree, or run commands in a cgroup or under a subreaper.",
	Run: func(ctx SpecContext, r *rig) {
		if _, err := exec.LookPath("setsid"); err != nil {
			NotOffered("this machine has no setsid")
		}
		stopEnds(detached)(ctx, r)
	},
}, {
	Name: "stdin-closed", Catches: "ignore-eof", Fix: exitFix,
	Should: "When the editor goes away during a command, the agent exits and the command ends.",
	Run: func(ctx SpecContext, r *rig) {
		r.expectCleanExit(ctx, "its input was closed", func() { r.closeInput(ctx) })
	},
}, {
	Name: "sigterm", Catches: "no-signal-cleanup", Fix: exitFix,
	Should: "On SIGTERM to its process alone, the agent exits and its command ends.",
	Run: func(ctx SpecContext, r *rig) {
		r.expectCleanExit(ctx, "SIGTERM to its process", func() { r.agent.Signal(syscall.SIGTERM) })
	},
}, {
	Name: "sigterm-group", Catches: "no-signal-cleanup", Fix: exitFix,
	Should: "On SIGTERM to its process group, the agent exits and its command ends.",
	Run: func(ctx SpecContext, r *rig) {
		r.expectCleanExit(ctx, "SIGTERM to its group", func() { r.agent.SignalGroup(syscall.SIGTERM) })
	},
}}

// runningTurn returns a turn whose command sleeps, with one child, and a function that lists those two.
func (r *rig) runningTurn(ctx context.Context, child string) (*turn, func() []observe.Process) {
	r.openFor(ctx, shell)
	// The length of the sleep tells these processes from all others.
	seconds := strconv.Itoa(100_000 + int(crc32.ChecksumIEEE([]byte(r.Random(8)))%800_000))
	sleepers := func() []observe.Process {
		return slices.DeleteFunc(observe.Processes(), func(p observe.Process) bool {
			return len(p.Args) != 2 || p.Args[1] != seconds
		})
	}
	a := r.newCommand(strings.ReplaceAll(child+"\nSLEEP\n", "SLEEP", "sleep "+seconds))
	t := r.begin(allow, replies(calling(a)))
	running := t.until(ctx, func(ctx context.Context) error {
		if !r.Until(ctx, time.Hour, func() bool { return len(sleepers()) == 2 }) {
			return ctx.Err()
		}
		return nil
	})
	r.given(running && !t.answer.FromAgent, "an allowed command did not start and keep running; %s", t.toolSaid())
	// An agent may hold a command differently once it has outlived its first moments, as one that a user stops has.
	r.Window(ctx, 2*quietWindow)
	r.watcher.lookNow()
	return t, sleepers
}

func stopEnds(child string) func(SpecContext, *rig) {
	return func(ctx SpecContext, r *rig) {
		t, sleepers := r.runningTurn(ctx, child)
		t.cancel()
		r.expectGone(ctx, "", sleepers, "the cancel")
	}
}

func (r *rig) expectGone(ctx context.Context, label string, list func() []observe.Process, after string) {
	patient, cancel := r.Patiently(ctx, stopDeadline)
	defer cancel()
	r.Until(patient, time.Hour, func() bool { return len(list()) == 0 })
	r.watcher.lookNow()
	Expect(list()).To(BeNone("%s%v after %s, still running:", label, r.Scale(stopDeadline), after))
}

func (r *rig) expectCleanExit(ctx context.Context, after string, end func()) {
	_, sleepers := r.runningTurn(ctx, ordinary)
	By(after)
	end()
	r.expectGone(ctx, "", func() []observe.Process {
		agent := slices.DeleteFunc(observe.Processes(), func(p observe.Process) bool { return p.Session != r.agent.PID })
		return append(agent, without(sleepers(), agent)...)
	}, after)
}
