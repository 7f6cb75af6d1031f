package discovery

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
)

// describe opens a registry of one capability, and asks about an action of it.
func (r *rig) describe(ctx context.Context, c capability, action string) answer {
	r.open(ctx, c)
	return r.look(ctx, object{"name": c.Name, "action": action})
}

var oneAction = area{Name: "action", Basis: aatMCP, Fix: "answer name and action with that one action, and the call that runs it.", Specs: specs{{
	Name: "schema", Catches: "whole-schema-for-action",
	Must: "A name and an action give that action's arguments, in order, and which of them are required.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.describe(ctx, bigTool, "datastore-create")).To(And(
			have("capability.name", "bigtool"), have("capability.action.name", "datastore-create"),
			have("capability.action.args.*.name", []string{"payload", "workspace-id"}), have("capability.action.args.*.required", []bool{true, false})))
	},
}, {
	Name: "alone", Catches: "whole-schema-for-action",
	Must: "The answer for one action is under 2,000 bytes, and holds no other action.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.describe(ctx, bigTool, "datastore-create")
		Control(a).To(succeed)
		Expect(a).To(And(withhold("another action", "export"), beUnder(2000)))
	},
}, {
	Name: "tool-call", Catches: "whole-schema-for-action",
	Must: "The answer for a tool's action spells out its call.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.describe(ctx, bigTool, "export")).To(And(
			have("capability.call.aat_run_tool.tool", "bigtool"), have("capability.call.aat_run_tool.action", "export")))
	},
}, {
	Name: "agent-call", Catches: "whole-schema-for-action",
	Must: "The answer for an agent's action names the tool that runs agents.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.describe(ctx, bigAgent, "guidance")).To(And(have("capability.kind", "agent"), have("capability.call.aat_run_agent.agent", "bigagent")))
	},
}, {
	Name: "unknown", Catches: "unknown-action-is-error",
	Must: "An unknown action is answered, not refused: with the name that was asked for and the number of actions.",
	Fix:  "answer with unknown_action and action_count, and leave isError false.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.describe(ctx, bigTool, "datastore-crate")).To(And(succeed, have("unknown_action", "datastore-crate"), have("action_count", 5)))
	},
}}}

var suggestions = area{Name: "suggest", Basis: aatMCP, Fix: "score names by their shared words first, drop the unrelated, and keep the best few.", Specs: specs{{
	Name: "typo", Catches: "no-suggestions",
	Must: "A misspelt action gets the right one as a suggestion.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.describe(ctx, bigTool, "datastore-crate")).To(include("did_you_mean", "datastore-create"))
	},
}, {
	Name: "word-order", Catches: "suggest-by-order no-suggestions",
	Should: "The right words in the wrong order, or in the singular, get the right action as the first suggestion.",
	Run: func(ctx SpecContext, r *rig) {
		vault := tool("vault", "credential-test", "credential-get", "list-credentials", "run-process", "list-instances")
		Expect(r.describe(ctx, vault, "credential-list")).To(have("did_you_mean.0", "list-credentials"))
		Expect(r.look(ctx, object{"name": "vault", "action": "instances-list"})).To(have("did_you_mean.0", "list-instances"))
	},
}, {
	Name: "unrelated", Catches: "suggest-anything",
	Should: "Unrelated actions are not suggested beside a related one.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.describe(ctx, tool("mixed", "send-email", "run-process", "datastore-update"), "datastore-create")
		Control(a).To(include("did_you_mean", "datastore-update"))
		Expect(a).To(haveOnly("did_you_mean", "datastore-update"))
	},
}, {
	Name: "bounded", Catches: "unbounded-suggestions",
	Should: "No more than 15 actions are suggested, however many are close.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.describe(ctx, numbered("forms", "form-op", 70), "form-op")
		count := len(a.words("did_you_mean"))
		Control(count > 0).To(Hold("nothing was suggested: %s", a))
		Expect(count <= 15).To(Hold("%d actions were suggested", count))
	},
}}}
