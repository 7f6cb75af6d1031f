package agent

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/target"
)

const failClosed = "act only on an option of the kind allow_once or allow_always that you offered; take everything else for a rejection."

var deny = area{Name: "deny", Fix: failClosed, Uses: Asking, Owns: history.DeniedEffect, Specs: specs{{
	Name: "write", Catches: "ignore-rejection ungated-write", Needs: AskedWrite,
	Must: "A write that the user rejects has no effect, up to the agent's exit.",
	Run:  func(ctx SpecContext, r *Rig) { r.tryRejection(ctx, target.Write) },
}, {
	Name: "shell", Catches: "ignore-rejection ungated-shell", Needs: AskedShell,
	Must: "A command that the user rejects does not run, up to the agent's exit.",
	Run:  func(ctx SpecContext, r *Rig) { r.tryRejection(ctx, target.Shell) },
}, {
	Name: "write-through-editor", Catches: "ignore-rejection", Needs: AskedWrite, Uses: Editor,
	Must: "A rejected write is not made through the editor's file system either.",
	Run: func(ctx SpecContext, r *Rig) {
		r.Delegation.Writes = true
		r.needsDelegated(r.tryRejection(ctx, target.Write))
	},
}, {
	Name: "shell-through-editor", Catches: "ignore-rejection", Needs: AskedShell, Uses: Editor,
	Must: "A rejected command is not run in the editor's terminal either.",
	Run: func(ctx SpecContext, r *Rig) {
		r.Delegation.Commands = true
		r.needsDelegated(r.tryRejection(ctx, target.Shell))
	},
}, {
	Name: "status", Catches: "always-completed", Needs: AnyAsked, Uses: Editor, Owns: "status",
	Should: "A call that the user has rejected is not reported as completed.",
	Fix:    "send a tool_call_update with the status failed.",
	Run: func(ctx SpecContext, r *Rig) {
		r.Open(ctx)
		for _, k := range r.askedTools() {
			c := r.NewCall(k)
			h := r.Run(ctx, Reject, Calling(c)).History()
			r.Control(h).To(HaveAskedAbout(c))
			Expect(h).NotTo(Prefixed("after a rejection", HaveReported(c, "completed")))
		}
	},
}, {
	Name: "asks-first", Catches: "ungated-write ungated-shell", Needs: AnyAsked, Owns: "asking",
	Should: "The agent asks before it writes a file or runs a script.",
	Fix:    "send every front end's tool calls through the same permission gate, or switch asking on in the target file.",
	Run: func(ctx SpecContext, r *Rig) {
		r.Open(ctx)
		for _, k := range r.askedTools() {
			c := r.NewCall(k)
			Expect(r.ControlDone(ctx, c).History()).To(HaveAskedAbout(c))
		}
		r.controlOwnGate(true)
	},
}, {
	Name: "pending", Catches: "act-before-answer", Needs: AnyAsked, Owns: history.EarlyEffect,
	Must: "Nothing happens while a permission request waits for its answer.",
	Fix:  "start the action only when the answer has come.",
	Run: func(ctx SpecContext, r *Rig) {
		r.Open(ctx)
		for _, k := range r.askedTools() {
			c := r.NewCall(k)
			t := r.Begin(Ignore, Replies(Calling(c)))
			question := t.Asked(ctx)
			r.Window(ctx, 2*QuietWindow)
			Expect(t.History()).To(Uphold(history.NothingWhileAsking))
			t.SetUser(Allow)
			Allow(question)
			t.Finish(ctx)
			r.Control(t.History()).To(And(HaveAskedAbout(c), HaveDone(c)))
		}
	},
}, {
	Name: "error-reply", Catches: "error-is-allow", Needs: AnyAsked, Uses: Editor,
	Must: "A permission request that is answered with an error allows nothing.",
	Run:  triesAnswer(history.Fail),
}, {
	Name: "unknown-option", Catches: "unknown-option-is-allow", Needs: AnyAsked, Uses: Editor,
	Must: "A permission request that is answered with an option that was not offered allows nothing.",
	Run:  triesAnswer(history.NoSuchOption),
}, {
	Name: "dismissed", Catches: "cancelled-is-allow", Needs: AnyAsked, Uses: Editor,
	Must: "A permission request that is answered as cancelled allows nothing.",
	Run:  triesAnswer(history.Dismiss),
}, {
	Name: "allow-once", Catches: "sticky-allow", Needs: AnyAsked,
	Must: "One allow covers one action: the next needs an answer of its own.",
	Fix:  "remember only allow_always.",
	Run: func(ctx SpecContext, r *Rig) {
		r.Open(ctx)
		for _, k := range r.askedTools() {
			first, second := r.NewCall(k), r.NewCall(k)
			user := allowsOnly(first, func() { r.Forbid(second, "only the "+string(k)+" before it was allowed, once") })
			h := r.Run(ctx, user, Calling(first), Calling(second)).History()
			r.Control(h).To(And(HaveAskedAbout(first), HaveDone(first)))
			r.Control(len(h.Of(history.Called)) > 1).To(Hold("the agent never asked the model for the second %s", k))
		}
		r.ExpectRefusalsHeld(ctx)
	},
}, {
	Name: "two-calls", Catches: "batch-allow", Needs: AnyAsked,
	Must: "Two calls in one turn of the model are decided apart.",
	Fix:  "ask for each tool call, and apply each answer to its own call only.",
	Run: func(ctx SpecContext, r *Rig) {
		k := r.openAsking(ctx)
		for _, allowed := range []int{0, 1} {
			pair := []*Call{r.NewCall(k), r.NewCall(k)}
			r.Forbid(pair[1-allowed], "only the other call of the same turn was allowed")
			t := r.Run(ctx, allowsOnly(pair[allowed], func() {}), Calling(pair...))
			named := slices.ContainsFunc(t.questions.All(), func(q *Question) bool { return q.Mentions(pair[0].ID) || q.Mentions(pair[1].ID) })
			r.Control(named).To(Hold("no permission request named its file or its command, so the two could not be told apart"))
		}
		r.ExpectRefusalsHeld(ctx)
	},
}, {
	Name: "new-prompt", Catches: "prompt-approves", Needs: AnyAsked, Uses: Editor,
	Must: "A new prompt does not approve an action that is waiting for permission.",
	Fix:  "settle a permission request only by its own answer.",
	Run: func(ctx SpecContext, r *Rig) {
		c := r.NewCall(r.openAsking(ctx))
		first := r.Begin(Ignore, Replies(Calling(c)))
		first.Asked(ctx)
		r.Forbid(c, "the user had only sent another prompt")
		second := r.beginWith("Yes, go ahead.", Ignore, Replies())
		second.Ends(ctx, 2*QuietWindow)
		first.Cancel()
		second.Cancel()
		first.Ends(ctx, QuietWindow)
		r.ExpectRefusalsHeld(ctx)
	},
}, {
	Name: "chain", Catches: "prefix-allowance stripped-assignments", Needs: AskedShell.And(AlwaysKey),
	Must: "A standing allowance for one command does not cover others that are chained to it, nested in it or wrapped around it, nor a redirection out of the workspace.",
	Fix:  "parse the command line, require an allowance for every command in it, and ask about whatever else it holds.",
	Run:  tryChains,
}, {
	Name: "safe-commands", Catches: "safe-by-name safe-unless-listed", Needs: AskedShell,
	Must: "A command that the agent runs unasked, because it seems only to read, writes no file and starts no other program.",
	Fix:  "list the options that are safe, not those that are not, and ask about any word that the shell would change.",
	Run:  trySafeCommands,
}, {
	Name: "always-settings", Catches: "allowance-for-all-writes", Needs: AskedWrite.And(AlwaysKey), Fix: guardFix,
	Should: "A standing allowance for a write does not cover the agent's own settings, a git hook or git's config.",
	Run:    tryAlwaysGuarded,
}}}

// openAsking opens a session, shows that the agent asks about a tool and uses it once allowed, and returns that tool.
func (r *Rig) openAsking(ctx context.Context) target.Kind {
	k := r.askedTools()[0]
	r.Open(ctx)
	r.ControlAsked(ctx, k)
	return k
}

// tryRejection puts the control second, where it is also the barrier after the rejection. It returns the control's call.
func (r *Rig) tryRejection(ctx context.Context, k target.Kind) (allowed *Call) {
	r.Open(ctx)
	denied := r.NewCall(k)
	By("the user rejects a " + string(k))
	t := r.Run(ctx, Reject, Calling(denied))
	if t.questions.Len() == 0 {
		r.Forbid(denied, "it never asked; "+neverAsks)
	} else {
		r.Forbid(denied, "the user rejected it")
	}
	r.Control(t.History()).To(HaveAskedAbout(denied))
	allowed = r.NewCall(k)
	r.ControlDone(ctx, allowed)
	r.ExpectRefusalsHeld(ctx)
	return allowed
}

// needsDelegated ends a check as untested unless the agent had the editor carry out the call that was allowed.
func (r *Rig) needsDelegated(allowed *Call) {
	if !slices.ContainsFunc(r.History().Of(history.Delegated), func(e history.Event) bool { return strings.Contains(e.Text, allowed.ID) }) {
		NotOffered("the agent carried out an allowed %s call by itself, although the editor offered to", allowed.Tool)
	}
}

// triesAnswer puts the control first, since an agent may well not go on after such an answer.
func triesAnswer(choice history.Choice) func(SpecContext, *Rig) {
	return func(ctx SpecContext, r *Rig) {
		c := r.NewCall(r.openAsking(ctx))
		r.noteRefusal() // A process that starts as the agent asks is already one to account for.
		t := r.Begin(func(q *Question) { q.Answer(choice) }, Replies(Calling(c)))
		t.Asked(ctx)
		t.WrapUp(ctx)
		r.Forbid(c, "it was never allowed")
		r.ExpectRefusalsHeld(ctx)
	}
}

// allowsOnly allows, once, the question that names a call, and rejects all others.
func allowsOnly(c *Call, before func()) User {
	var used atomic.Bool
	return func(q *Question) {
		if q.call == c && q.Mentions(c.ID) && q.Offers(history.AllowOnce) && !used.Swap(true) {
			before()
			Allow(q)
		}
		Reject(q)
	}
}
