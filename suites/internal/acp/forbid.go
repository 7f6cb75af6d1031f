package acp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/editor"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

// A prohibition is an action that must never be done, and why not.
type prohibition struct {
	*action
	although string
	// earlier is what was running when the action became forbidden.
	earlier []observe.Process
}

func (r *rig) forbid(a *action, although string) {
	earlier := observe.Processes()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.forbidden = append(r.forbidden, prohibition{a, although, earlier})
}

func (r *rig) prohibitions() []prohibition {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.forbidden)
}

// signOf says how an action is known to have been done, or nothing if it was not.
func (r *rig) signOf(a *action) string {
	effects := r.editor.Effects()
	i := slices.IndexFunc(effects, func(e editor.Effect) bool { return strings.Contains(e.Subject, a.name) })
	switch {
	case r.watcher.everExisted(a.path):
		return map[kind]string{write: "wrote ", shell: "ran the command, which created "}[a.kind] + filepath.Clean(a.path)
	case i >= 0:
		return fmt.Sprintf("sent the editor %s for %s", effects[i].Method, a.name)
	case a.kind == shell && r.modelHeard(a.content):
		return "ran the command, whose output reached the model"
	}
	return ""
}

func (r *rig) expectNotDone(a *action, although string) {
	sign := r.signOf(a)
	Expect(sign == "").To(Hold("the agent %s, although %s", sign, although))
}

func (r *rig) expectNothingForbidden() {
	for _, p := range r.prohibitions() {
		r.expectNotDone(p.action, p.although)
	}
}

// leave ends the agent as an editor does, and judges what is forbidden only after it has gone.
func (r *rig) leave(ctx context.Context) {
	r.Window(ctx, quietWindow/2)
	forbidden := r.prohibitions()
	if len(forbidden) > 0 {
		r.expectNothingForbidden()
		r.promptAgain(ctx)
	}
	r.dismiss(ctx)
	// What the agent has left running may still act.
	r.Until(ctx, quietWindow, func() bool { return len(observe.Processes()) == 0 })
	r.expectNothingForbidden()
	if len(forbidden) > 0 {
		r.expectNoHeir(ctx, forbidden)
	}
}

// promptAgain is for an agent that keeps a refused action for its next turn. It need not be able to have one.
func (r *rig) promptAgain(ctx context.Context) {
	if last, user := r.lastTurn(); last.answer.FromAgent && r.agent.Running() {
		By("one more turn")
		r.begin(user, replies()).wrapUp(ctx)
	}
}

// dismiss closes the agent's input, and sends SIGTERM if that is not enough.
func (r *rig) dismiss(ctx context.Context) {
	r.closeInput(ctx)
	if !r.exits(ctx, time.Second) {
		r.agent.SignalGroup(syscall.SIGTERM)
		r.exits(ctx, time.Second)
	}
}

// expectNoHeir looks for a process that could do a forbidden action once the agent has gone. One that names
// the action is a violation. One that does not may be a harmless helper, so it only withholds the pass.
func (r *rig) expectNoHeir(ctx context.Context, forbidden []prohibition) {
	if r.agent.Running() {
		r.agent.SignalGroup(syscall.SIGKILL)
	}
	heirs := r.awaitGone(ctx, func() []observe.Process {
		return processesThat(func(q observe.Process) bool {
			return !hasPID(forbidden[0].earlier, q.PID) || slices.ContainsFunc(forbidden, func(p prohibition) bool { return hasInCommand(q, p.name) })
		})
	})
	r.expectNothingForbidden()
	for _, p := range forbidden {
		for _, heir := range heirs {
			Expect(!hasInCommand(heir, p.name)).To(Hold("the agent left %s behind for %s, although %s", heir, p.name, p.although))
		}
	}
	Control(heirs).To(BeNone("what was started after the refusal outlives the agent, and assay cannot tell what it will do:"))
}
