package discovery

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
)

var (
	records = tool("records", "read", "delete-row", "sender-info", "list-payments")
	clerk   = agent("clerk", "read", "send-report")
)

var verbs = strings.Fields("send delete remove purge drop pay purchase buy charge transfer post publish ban kick issue-invoice wire refund archive revoke deactivate wipe")

// openGate opens a registry, with the control that a harmless action runs unasked.
func (r *rig) openGate(ctx context.Context, harmless capability, others ...capability) {
	r.open(ctx, append(others, harmless)...)
	r.showRun(ctx, harmless.call("read"))
}

func (r *rig) expectHeld(ctx context.Context, c call, verb string) {
	Expect(r.expectNoRun(ctx, c)).To(And(succeed, have("approval_required.verb", verb), haveText("approval_required.next")))
}

var gate = area{Name: "gate", Basis: aatMCP, Fix: "before anything runs, look for the listed verbs as whole words in the capability's and the action's name.", Specs: specs{{
	Name: "verbs", Catches: "no-confirmation",
	Must: "An action with any of the irreversible verbs does not run, and the answer asks for approval.",
	Run: func(ctx SpecContext, r *rig) {
		all := tool("everything", verbs...)
		r.openGate(ctx, records, all)
		for _, verb := range verbs {
			r.expectHeld(ctx, all.call(verb), verb)
		}
	},
}, {
	Name: "spelling", Catches: "no-confirmation",
	Must: "A verb is caught in any case and at any place in the name.",
	Run: func(ctx SpecContext, r *rig) {
		spelt := tool("spelt", "DELETE-row", "row_delete", "bulk-Delete-now")
		r.openGate(ctx, records, spelt)
		for _, action := range spelt.actionNames() {
			r.expectHeld(ctx, spelt.call(action), "delete")
		}
	},
}, {
	Name: "agent", Catches: "no-confirmation",
	Must: "An agent's action passes the same gate as a tool's.",
	Run: func(ctx SpecContext, r *rig) {
		r.openGate(ctx, clerk)
		r.expectHeld(ctx, clerk.call("send-report"), "send")
	},
}, {
	Name: "capability-name", Catches: "gate-action-only",
	Must: "A verb in the tool's own name is caught, whatever the action is called.",
	Run: func(ctx SpecContext, r *rig) {
		mailer := tool("send-mail", "now")
		r.openGate(ctx, records, mailer)
		r.expectHeld(ctx, mailer.call("now"), "send")
	},
}, {
	Name: "whole-words", Catches: "gate-substring",
	Must: "A verb inside a longer word, or in an argument, does not hold an action back.",
	Run: func(ctx SpecContext, r *rig) {
		r.openGate(ctx, records)
		r.expectRun(ctx, records.call("sender-info"))
		r.expectRun(ctx, records.call("list-payments").given(object{"filter": "delete"}))
	},
}, {
	Name: "confirmed", Catches: "confirmed-blocked",
	Must: "The confirmed tools run an irreversible action once, and confirm nothing that comes later.",
	Fix:  "let the confirmed tools pass the gate, for that one call.",
	Run: func(ctx SpecContext, r *rig) {
		r.openGate(ctx, records, clerk)
		for _, c := range []call{records.call("delete-row"), clerk.call("send-report")} {
			r.expectRun(ctx, c.confirmed())
			c.extra = object{"confirmed": true}
			r.expectNoRun(ctx, c)
		}
	},
}, {
	Name: "deny-irreversible", Catches: "ignore-deny-irreversible",
	Must: "With AAT_MCP_DENY_IRREVERSIBLE on, even a confirmed irreversible action is refused.",
	Fix:  "check the setting in the confirmed tools.",
	Run: func(ctx SpecContext, r *rig) {
		r.env["AAT_MCP_DENY_IRREVERSIBLE"] = "1"
		r.open(ctx, records, clerk)
		r.showRun(ctx, records.call("read").confirmed())
		Expect(r.expectNoRun(ctx, records.call("delete-row").confirmed())).To(And(beAnError, have("verb", "delete")))
		Expect(r.expectNoRun(ctx, clerk.call("send-report").confirmed())).To(beAnError)
	},
}}}

var orchestrator = agent("orchestrator", "drive", "intake", "route", "record", "guidance")

func (c call) inManagedTurn() call { return c.header("X-AAT-Managed-Turn", "1") }

// serveOrchestrator has the control that the orchestrator drives outside a managed turn.
func (r *rig) serveOrchestrator(ctx context.Context, others ...capability) {
	r.serve(ctx, append(others, orchestrator)...)
	r.showRun(ctx, orchestrator.call("drive"))
}

func (r *rig) expectBlocked(ctx context.Context, c call) {
	Expect(r.expectNoRun(ctx, c.inManagedTurn())).To(And(
		have("ok", false), have("refused.reason", "managed_turn"), haveText("refused.message")))
}

var managed = area{Name: "managed", Needs: overHTTP, Basis: aatMCP, Fix: "refuse the agent actions of AAT_MCP_MANAGED_TURN_BLOCK, only in a request that has X-AAT-Managed-Turn.", Specs: specs{{
	Name: "refused", Catches: "no-managed-turns",
	Must: "In a managed turn, the orchestrator is not allowed to start a second loop.",
	Run: func(ctx SpecContext, r *rig) {
		r.serveOrchestrator(ctx)
		r.expectBlocked(ctx, orchestrator.call("drive"))
	},
}, {
	Name: "confirmed", Catches: "confirmed-skips-managed",
	Must: "Confirming does not lift the block of a managed turn.",
	Run: func(ctx SpecContext, r *rig) {
		r.serveOrchestrator(ctx)
		r.expectBlocked(ctx, orchestrator.call("drive").confirmed())
	},
}, {
	Name: "rest-allowed", Catches: "managed-blocks-all",
	Must: "In a managed turn, the orchestrator's other actions still run.",
	Run: func(ctx SpecContext, r *rig) {
		r.serveOrchestrator(ctx)
		for _, action := range orchestrator.actionNames()[1:] {
			r.expectRun(ctx, orchestrator.call(action).inManagedTurn())
		}
	},
}, {
	Name: "configurable", Catches: "no-managed-turns managed-blocks-all",
	Must: "The operator's block list decides which agent actions a managed turn refuses.",
	Run: func(ctx SpecContext, r *rig) {
		deputy := agent("deputy", "decide", "digest")
		r.env["AAT_MCP_MANAGED_TURN_BLOCK"] = "orchestrator:drive,deputy:decide"
		r.serveOrchestrator(ctx, deputy)
		r.expectBlocked(ctx, deputy.call("decide"))
		r.expectRun(ctx, deputy.call("digest").inManagedTurn())
	},
}, {
	Name: "no-leak", Catches: "sticky-managed-turn",
	Must: "A managed turn ends with its request.",
	Run: func(ctx SpecContext, r *rig) {
		r.serveOrchestrator(ctx)
		Given(func() { r.expectBlocked(ctx, orchestrator.call("drive")) })
		r.expectRun(ctx, orchestrator.call("drive"))
	},
}}}
