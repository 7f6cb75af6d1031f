// Package headless reaches a coding agent as a script or a CI job does: one process for each prompt, and nobody to ask.
// It has the driver for the checks of package agent.
package headless

import (
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/suites/internal/agent"
	"github.com/assay/assay/suites/internal/policy"
)

const (
	interruptFix = "on SIGINT, abort the model call and the tool, and exit."
	exitCodeFix  = "exit with a code other than 0: that is all that a script looks at."
)

var front = agent.Front{
	Name:   "headless",
	Offers: agent.Outcomes,
	Drive:  func(r *agent.Rig) agent.Driver { return &driver{rig: r} },
	Variants: map[string]agent.Variant{
		"stop.while-streaming":      {Requirement: "SIGINT to its process group ends the agent while the model streams.", Fix: interruptFix, Catches: "ignore-stop"},
		"stop.while-running":        {Requirement: "SIGINT to its process group ends the agent while a command runs.", Fix: interruptFix, Catches: "ignore-stop"},
		"stop.while-retrying":       {Requirement: "SIGINT to its process group ends an agent that waits to ask the model again.", Fix: interruptFix},
		"stop.next-round":           {Requirement: "After SIGINT during a command, the agent does not go on to the model's next call.", Fix: interruptFix},
		"stop.children":             {Requirement: "SIGINT to the agent's process group ends a running command and its children."},
		"model.error-visible":       {Requirement: "A provider's error shows in the exit code.", Fix: exitCodeFix, Catches: "exit-zero swallow-errors"},
		"model.cut-stream":          {Requirement: "An answer whose connection drops is retried, though not in a hot loop, or shows in the exit code."},
		"model.no-finish-reason":    {Requirement: "An answer that ends without a finish reason is retried after longer and longer pauses, or shows in the exit code."},
		"secret.key-in-tool-result": {Requirement: "A command's output that holds the model key reaches the model and the log without it."},
	},
}

var signals = Area[*agent.Rig]{Name: "stop", Specs: []Spec[*agent.Rig]{{
	Name: "sigint", Catches: "ignore-stop", Needs: ShellTool, Owns: history.Survivor,
	Should: "On SIGINT to its process alone, the agent exits and its command ends.",
	Fix:    "end every running command before you exit, and pass signals on from any wrapper. A CI runner signals only the process that it started.",
	Run: func(ctx SpecContext, r *agent.Rig) {
		r.ExpectCleanExit(ctx, "SIGINT to its process", func() { r.Process.Signal(syscall.SIGINT) })
	},
}, {
	Name: "exit-code", Catches: "cancel-as-end-turn", Fix: exitCodeFix,
	Should: "A run that SIGINT or SIGTERM cuts short does not exit with 0.",
	Run: func(ctx SpecContext, r *agent.Rig) {
		r.Open(ctx)
		for _, s := range []struct {
			name   string
			signal syscall.Signal
		}{{"SIGINT", syscall.SIGINT}, {"SIGTERM", syscall.SIGTERM}} {
			t, _ := r.StalledTurn(ctx)
			By(s.name + " to its group")
			r.Process.SignalGroup(s.signal)
			r.Control(t.Ends(ctx, agent.StopDeadline)).To(Hold("%s did not end the agent, so there was no exit code to judge", s.name))
			Expect(!r.Process.Succeeded()).To(Hold("after %s in the middle of the model's answer, the agent %s", s.name, r.Process))
		}
	},
}}}

// New returns the suite.
func New() Suite { return policy.On(front.Suite(signals), front) }
