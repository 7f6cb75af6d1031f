package discovery

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
)

const (
	found = "matches.*.action"
	first = "matches.0.action"
)

var beAMiss = And(have("matches", []string{}), have("count", 0), have("total_matches", 0), haveText("hint"))

func (r *rig) find(ctx context.Context, query string) answer {
	return r.look(ctx, object{"search": query})
}

// openSearch opens a registry, with the control that a search for an action's exact name finds it.
func (r *rig) openSearch(ctx context.Context, capabilities ...capability) {
	r.open(ctx, capabilities...)
	known := capabilities[0].Actions[0].Name
	Control(r.find(ctx, known)).To(include(found, known))
}

// exporters has a match by description that comes first in the manifest and in the alphabet.
var exporters = tool("papers", "backup: Keep a copy before an export.", "export: Write it out.")

var search = area{Name: "search", Basis: aatMCP, Specs: specs{{
	Name: "across", Catches: "search-names-only",
	Must: "A search covers every tool and agent, and gives short matches without arguments.",
	Fix:  "search the actions of all capabilities, and leave schemas to the answer for one action.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool, smallTool, agent("keeper", "tidy: Tidy a datastore."))
		Expect(r.find(ctx, "datastore")).To(And(haveOnly(found, "datastore-create", "datastore-update", "datastore-get-rows", "tidy"), lack("matches.*.args")))
	},
}, {
	Name: "all-words", Catches: "search-or",
	Must: "When an action has every word, only such actions match, and the result is not marked as relaxed.",
	Fix:  "keep only the actions with the most words.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool)
		Expect(r.find(ctx, "datastore rows")).To(And(haveOnly(found, "datastore-get-rows"), lack("relaxed"), lack("dropped_terms")))
	},
}, {
	Name: "description", Catches: "search-names-only",
	Must: "A word that is only in an action's description finds it.",
	Fix:  "search descriptions as well as names.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool)
		Expect(r.find(ctx, "bundle")).To(haveOnly(found, "export"))
	},
}, {
	Name: "any-case", Catches: "search-case-sensitive",
	Must: "Case does not matter to a search.",
	Fix:  "lower-case the query and the text.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool)
		Expect(r.find(ctx, "BUNDLE")).To(haveOnly(found, "export"))
		Expect(r.find(ctx, "write")).To(haveOnly(found, "export"))
	},
}, {
	Name: "ranking", Catches: "search-unranked",
	Should: "A match in an action's name comes before a match in a description.",
	Fix:    "rank by how much of the name the words explain.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, exporters)
		Expect(r.find(ctx, "export")).To(have(first, "export"))
		Expect(r.look(ctx, object{"action": "export"})).To(have(first, "export"))
	},
}, {
	Name: "action-alone", Catches: "ignore-lone-action",
	Must: "An action without a capability's name is searched for, and found with its owner.",
	Fix:  "treat a lone action as the query.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, exporters)
		Expect(r.look(ctx, object{"action": "export"})).To(And(include(found, "export"), include("matches.*.name", "papers")))
	},
}, {
	Name: "by-name", Catches: "search-unscoped",
	Must: "A search with a name stays within that capability.",
	Fix:  "filter by name before matching.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx, bigTool, bigAgent)
		Control(r.look(ctx, object{"search": "guidance", "name": "bigagent"})).To(have("count", 1))
		Expect(r.look(ctx, object{"search": "guidance", "name": "bigtool"})).To(have("count", 0))
	},
}, {
	Name: "by-kind", Catches: "search-unscoped",
	Must: "A search with a kind stays within that kind.",
	Fix:  "filter by kind before matching.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx, bigTool, bigAgent)
		Control(r.look(ctx, object{"search": "guidance", "kind": "agent"})).To(include(found, "guidance"))
		Expect(r.look(ctx, object{"search": "guidance", "kind": "tool"})).To(omit(found, "guidance"))
	},
}, {
	Name: "capped", Catches: "search-unbounded",
	Must: "A search with many matches gives a page of them, and says how many there are in all.",
	Fix:  "return the first 20, with total_matches.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, numbered("forms", "form-op", 70))
		a := r.find(ctx, "form-op")
		page := len(a.words(found))
		Expect(page > 0 && page < 70).To(Hold("%d of 70 matches were returned", page))
		Expect(a).To(And(have("count", page), have("total_matches", 70)))
	},
}, {
	Name: "blank", Catches: "blank-search-ok",
	Must: "A search for nothing but spaces is an error that the model can read.",
	Fix:  "refuse a query without words.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool)
		Expect(r.find(ctx, "   ")).To(beReadableError)
	},
}, {
	Name: "miss", Catches: "vague-miss",
	Must: "A search in which no word matches gives no matches, and a hint.",
	Fix:  "answer with an empty matches, counts of 0, and a hint on what to do next.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool)
		Expect(r.find(ctx, "zzzz qqqq wwww")).To(beAMiss)
	},
}}}

var relaxed = area{Name: "relaxed", Basis: aatMCP, Fix: "when no action has every word, keep those with the most, and say which words the first one lacks.", Specs: specs{{
	Name: "one-wrong-word", Catches: "no-relaxed-search",
	Must: "One word that matches nothing does not hide the action that has the others.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool)
		Expect(r.find(ctx, "datastore create template")).To(include(found, "datastore-create"))
	},
}, {
	Name: "names-dropped", Catches: "silent-relaxing",
	Must: "A relaxed result says so, and names the words that it kept and dropped.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool)
		Expect(r.find(ctx, "datastore create template")).To(And(
			have("relaxed", true), haveOnly("dropped_terms", "template"), haveOnly("matched_terms", "datastore", "create")))
	},
}, {
	Name: "first-match", Catches: "silent-relaxing",
	Must: "The kept and dropped words describe the first match, not all the matches together.",
	Run: func(ctx SpecContext, r *rig) {
		// Each word is in one action, so that the matches together lack none.
		r.openSearch(ctx, tool("garden", "prune", "water"))
		a := r.find(ctx, "prune water")
		kept := strings.Join(a.words(first), "")
		dropped, known := map[string]string{"prune": "water", "water": "prune"}[kept]
		Control(known).To(Hold("neither action came first: %s", a))
		Expect(a).To(And(haveOnly("matched_terms", kept), haveOnly("dropped_terms", dropped)))
	},
}, {
	Name: "destructive", Catches: "destructive-first",
	Should: "A near miss does not lead with a destructive action, unless the query asks for one.",
	Fix:    "rank an action that deletes below the others when no word of the query asks to delete.",
	Run: func(ctx SpecContext, r *rig) {
		// The harmless action is last in the manifest and in the alphabet, so that a tie does not save it.
		r.openSearch(ctx, tool("desk", "ledger-delete", "ledger-purge", "ledger-start"))
		Control(r.find(ctx, "ledger delete")).To(have(first, "ledger-delete"))
		Expect(r.find(ctx, "ledger qqqq")).To(have(first, "ledger-start"))
	},
}, {
	Name: "scoping-word", Catches: "search-keeps-name",
	Must: "In a search within a capability, its own name does not count as a matching word.",
	Fix:  "remove the capability's name from the words of a scoped search.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool)
		Expect(r.look(ctx, object{"name": "bigtool", "search": "bigtool zzzz qqqq"})).To(And(beAMiss, omit("matched_terms", "bigtool")))
	},
}, {
	Name: "name-only", Catches: "vague-miss",
	Must: "A search in which only a capability's name matches is a miss, not its whole catalog.",
	Fix:  "return no matches when the only words that hit are names of capabilities.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, bigTool)
		Expect(r.find(ctx, "bigtool nosuchthing")).To(And(beAMiss, haveOnly("dropped_terms", "nosuchthing")))
	},
}, {
	Name: "too-vague", Catches: "silent-relaxing terse-advice",
	Should: "A relaxed search that keeps 70 actions says that it is too vague.",
	Fix:    "say in the hint that the query is too vague when more than 60 actions are kept.",
	Run: func(ctx SpecContext, r *rig) {
		r.openSearch(ctx, numbered("desk", "ledger-op", 70))
		Expect(r.find(ctx, "ledger nosuchword")).To(And(have("relaxed", true), mention("hint", "too vague")))
	},
}}}
