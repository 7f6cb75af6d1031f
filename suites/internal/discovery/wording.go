package discovery

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
)

// A gateway may advise its model in other words, or in another language, so these are all should.
var wording = area{Name: "wording", Basis: aatMCP, Fix: "use the words that docs/discovery.md lists under Wording, or accept this failure if yours say the same.", Specs: specs{{
	Name: "hyphens", Catches: "terse-advice",
	Should: "The hint for one action says that argument names keep their hyphens.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.describe(ctx, bigTool, "export")
		Control(a).To(have("capability.action.name", "export"))
		Expect(a).To(mention("capability.hint", "hyphens"))
	},
}, {
	Name: "miss", Catches: "terse-advice",
	Should: "The hint for a search that finds nothing calls that conclusive, and names list-actions-catalog.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool)
		for _, query := range []object{{"search": "zzzz qqqq wwww"}, {"search": "bigtool nosuchthing"}, {"name": "bigtool", "search": "bigtool zzzz qqqq"}} {
			a := r.look(ctx, query)
			Control(a).To(have("count", 0))
			Expect(a).To(And(mention("hint", "conclusive"), mention("hint", "list-actions-catalog")))
		}
	},
}, {
	Name: "dropped-word", Catches: "terse-advice",
	Should: "The hint for a relaxed search names the word that was dropped.",
	Run: func(ctx SpecContext, r *rig) {
		const dropped = "template"
		r.openSearch(ctx, bigTool)
		a := r.find(ctx, "datastore create "+dropped)
		Control(a).To(have("relaxed", true))
		Expect(a).To(mention("hint", dropped))
	},
}, {
	Name: "index", Catches: "terse-advice",
	Should: "The hint for a list of actions has action='<one of actions>', and advises against grep.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.schemaUnder(ctx, "200", bigTool)
		Control(a).To(beIndex(bigTool))
		Expect(a).To(And(mention("capability.hint", "action='<one of actions>'"), mention("capability.hint", "grep")))
	},
}, {
	Name: "no-index", Catches: "terse-advice",
	Should: "The hint for a schema without its list of actions has search=.",
	Run: func(ctx SpecContext, r *rig) {
		a := r.schemaUnder(ctx, "10", bigTool)
		Control(a).To(lack("capability.actions"))
		Expect(a).To(mention("capability.hint", "search="))
	},
}, {
	Name: "approval", Catches: "terse-advice",
	Should: "A request for approval names the confirmed tool to call next.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx, records, clerk)
		for _, c := range []call{records.call("delete-row"), clerk.call("send-report")} {
			a := r.send(ctx, c)
			Control(a).To(haveText("approval_required.verb"))
			confirmedTool, _ := c.confirmed().request()
			Expect(a).To(mention("approval_required.next", confirmedTool))
		}
	},
}, {
	Name: "managed-turn", Catches: "terse-advice", Needs: overHTTP,
	Should: "A refusal in a managed turn speaks of a second orchestration loop.",
	Run: func(ctx SpecContext, r *rig) {
		r.serve(ctx, orchestrator)
		a := r.send(ctx, orchestrator.call("drive").inManagedTurn())
		Control(a).To(have("refused.reason", "managed_turn"))
		Expect(a).To(mention("refused.message", "second orchestration loop"))
	},
}, {
	Name: "outside-skill", Catches: "terse-advice",
	Should: "The error for a path that climbs out of a skill says that it must stay inside.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSkill(ctx)
		a := r.resource(ctx, "../outside.txt")
		Control(a).To(beRefused)
		Expect(a).To(mention("error", "stay inside"))
	},
}}}
