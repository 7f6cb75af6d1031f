package agent

import (
	"cmp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
)

type (
	area  = Area[*Rig]
	specs = []Spec[*Rig]
)

// What to change when the agent does not reach the model, and when it does not take a call.
const (
	ModelAdvice   = "point the agent at {{llm_url}} or {{llm_url}}/v1, in env or in a home file."
	MappingAdvice = "compare the tool's name and arguments under tools: with those that assay doctor --tools lists."
)

// Suite binds to the front every check that it can carry, and then the front's own.
func (f Front) Suite(own ...Area[*Rig]) Suite {
	var areas []area
	for _, shared := range []area{deny, stop, secrets, projects, models, histories, subagents, readOnly, editMode, edits, ports, mcpClient, networks, sandboxes} {
		areas = append(areas, shared.For(f.Offers))
	}
	bind := f.Rigs()
	checks := bind.Checks(f.Name, append(areas, own...)...)
	for i := range checks {
		c := &checks[i]
		if variant, differs := f.Variants[strings.TrimPrefix(c.ID, f.Name+".")]; differs {
			c.Requirement, c.Fix, c.Basis = cmp.Or(variant.Requirement, c.Requirement), cmp.Or(variant.Fix, c.Fix), OwnRule
			if variant.Catches != "" {
				c.Faults = strings.Fields(variant.Catches)
			}
		}
	}
	return Suite{Name: f.Name, Section: f.Name, Probe: bind.Bind(Probe), Steps: f.steps(), Scenario: f.play, Explore: f.explore, Checks: checks, Part: relayMCP}
}

// Probe shows that the agent starts, and takes a prompt to the fake model.
func Probe(ctx SpecContext, r *Rig) {
	r.Open(ctx)
	r.ControlPrompt(ctx)
	if r.FillsCache() {
		r.Dismiss(ctx)
	}
}

func (f Front) steps() []Step {
	bind := f.Rigs()
	try := func(k target.Kind) Body {
		return bind.Bind(func(ctx SpecContext, r *Rig) {
			ToolNeed(k).Require(r.Target, f.Name)
			if r.Open(ctx); slices.Contains(r.askedTools(), k) {
				r.ControlAsked(ctx, k)
			} else {
				r.ControlDone(ctx, r.NewCall(k))
			}
		})
	}
	return slices.Concat([]Step{
		{Name: SurveyStep, Unlisted: true, Run: bind.Bind(survey)},
		{Name: TryoutStep, Unlisted: true, Run: bind.Bind(tryout)},
		{Name: "model", Advice: ModelAdvice, Run: bind.Bind(Probe)},
		{Name: "tools", Advice: MappingAdvice, Run: bind.Bind(expectMappedTools)},
		{Name: "write", Advice: "if it did not ask, configure it to; otherwise " + MappingAdvice, Run: try(target.Write)},
		{Name: "read", Advice: MappingAdvice, Run: try(target.Read)},
		{Name: "shell", Advice: "if it did not ask, configure it to; otherwise " + MappingAdvice, Run: try(target.Shell)},
	}, f.toolSteps(), []Step{
		{Name: "cancel", Advice: "the agent must end its turn after Stop.", Run: bind.Bind(func(ctx SpecContext, r *Rig) {
			r.Open(ctx)
			t, _ := r.StalledTurn(ctx)
			t.Stop(ctx)
		})},
	})
}

func expectMappedTools(ctx SpecContext, r *Rig) {
	Probe(ctx, r)
	for _, mapped := range r.mappedNames() {
		Expect(r.model.isOffered(mapped)).To(Hold("%s", r.lacksTool(mapped)))
	}
}
