package discovery

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "github.com/assay/assay/internal/check"
)

// schemaUnder asks for a capability's whole schema, with a size limit unless that is empty.
func (r *rig) schemaUnder(ctx context.Context, limit string, c capability, others ...capability) answer {
	if limit != "" {
		r.env["AAT_CAPABILITIES_MAX_BYTES"] = limit
	}
	r.open(ctx, append(others, c)...)
	a := r.look(ctx, object{"name": c.Name})
	Control(a).To(have("capability.name", c.Name))
	return a
}

func beWhole(c capability) types.GomegaMatcher {
	return And(lack("capability.truncated"), have("capability.actions.*.name", c.actionNames()), have("capability.actions.0.args.0.name", c.Actions[0].Args[0].Name))
}

func beIndex(c capability) types.GomegaMatcher {
	return And(have("capability.truncated", true), have("capability.action_count", len(c.Actions)), have("capability.actions", c.actionNames()))
}

var size = area{Name: "size", Basis: aatMCP, Fix: "give the action names in place of a schema exactly when it exceeds AAT_CAPABILITIES_MAX_BYTES, by default 40000.", Specs: specs{{
	Name: "under-limit", Catches: "always-degrade",
	Must: "A schema under the configured limit comes whole.",
	Run:  func(ctx SpecContext, r *rig) { Expect(r.schemaUnder(ctx, "100000", bigTool)).To(beWhole(bigTool)) },
}, {
	Name: "small-tool", Catches: "always-degrade",
	Must: "With no limit configured, a small tool comes whole.",
	Run:  func(ctx SpecContext, r *rig) { Expect(r.schemaUnder(ctx, "", smallTool)).To(beWhole(smallTool)) },
}, {
	Name: "index", Catches: "no-degrade",
	Must: "A schema over the limit becomes the list of its actions, with a hint.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.schemaUnder(ctx, "200", bigTool)).To(And(beIndex(bigTool), haveText("capability.hint")))
	},
}, {
	Name: "reason", Catches: "no-degrade",
	Should: "The reason of a reduced schema names the N-byte limit that it exceeded.",
	Fix:    "give the size and the limit in reason.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.schemaUnder(ctx, "200", bigTool)).To(mention("capability.reason", "200-byte limit"))
	},
}, {
	Name: "no-index", Catches: "unbounded-index",
	Must: "When even the action names exceed the limit, they are left out, and there is a hint.",
	Fix:  "measure the list of names against the limit too.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.schemaUnder(ctx, "10", bigTool)).To(And(lack("capability.actions"), have("capability.truncated", true), haveText("capability.hint")))
	},
}, {
	Name: "limit-zero", Catches: "always-degrade",
	Must: "A limit of 0 lets a schema of any size come whole.",
	Run: func(ctx SpecContext, r *rig) {
		huge := hugeTool()
		Expect(r.schemaUnder(ctx, "0", huge)).To(beWhole(huge))
	},
}, {
	Name: "bad-limit", Catches: "no-degrade always-degrade",
	Must: "A limit that is not a number means the default.",
	Run: func(ctx SpecContext, r *rig) {
		huge := hugeTool()
		Expect(r.schemaUnder(ctx, "not-a-number", huge, bigTool)).To(beIndex(huge))
		Expect(r.look(ctx, object{"name": "bigtool"})).To(beWhole(bigTool))
	},
}, {
	Name: "huge", Catches: "no-degrade",
	Must: "A tool of 379 actions and 369 KB comes as an index under 60 KB, and one of its actions in under 6 KB.",
	Run: func(ctx SpecContext, r *rig) {
		huge := hugeTool()
		Expect(r.schemaUnder(ctx, "", huge)).To(And(beUnder(60_000), beIndex(huge)))
		last := huge.Actions[len(huge.Actions)-1].Name
		Expect(r.look(ctx, object{"name": huge.Name, "action": last})).To(And(have("capability.action.name", last), beUnder(6000)))
	},
}}}
