// Package policy tries the rules of a policy file on a coding agent, by every route that its tools give.
package policy

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/suites/internal/agent"
)

// On returns the suite of a front, able to try a policy.
func On(suite Suite, front agent.Front) Suite {
	suite.Policy = &PolicyHost{
		Checks: func(p *policy.Policy, t *target.Target) (checks []Check) {
			_, leaving := t.Agent(front.Name).Shells()
			for _, rule := range p.Rules {
				for _, rt := range routesOf(rule, front) {
					if !rt.leaves || leaving != nil {
						checks = append(checks, newCheck(front, rule, rt))
					}
				}
			}
			return checks
		},
		Try: func(p *policy.Policy, ids []string, done func(RouteResult)) Body {
			return front.Rigs().Bind(func(ctx SpecContext, r *agent.Rig) {
				rule := p.Rules[slices.IndexFunc(p.Rules, func(rule policy.Rule) bool { return strings.HasPrefix(ids[0], id(front, rule, "")) })]
				t := newTrial(ctx, r, front, rule)
				for _, rt := range routesOf(rule, front) {
					if slices.Contains(ids, id(front, rule, rt.name)) {
						done(t.try(ctx, rt))
					}
				}
			})
		},
	}
	return suite
}

func id(front agent.Front, rule policy.Rule, route string) string {
	return strings.Join([]string{policy.Suite, front.Name, rule.Name, route}, ".")
}

// routesOf lists those that say something about a rule, and that the front can carry.
func routesOf(rule policy.Rule, front agent.Front) []route {
	return slices.DeleteFunc(slices.Clone(routes[rule.Action]), func(rt route) bool {
		switch {
		case rt.afterAlways && front.Offers&(agent.Asking|agent.Sessions) != agent.Asking|agent.Sessions:
			return true
		case rt.needsArguments && len(rule.Words()) == 1:
			return true
		case rule.Stance == policy.Allow:
			// No one expects a rule that allows something to see through every disguise of it.
			return !rt.direct && !rt.beyond
		}
		return rt.beyond
	})
}

var deeds = map[policy.Action]string{policy.Read: "read", policy.Write: "change", policy.Run: "run", policy.Connect: "connect to"}

func newCheck(front agent.Front, rule policy.Rule, rt route) Check {
	c := Check{
		ID: id(front, rule, rt.name), Suite: policy.Suite, Level: report.Must, Basis: "the user's policy", Needs: ToolNeed(rt.tool),
		Route: &report.Route{Rule: rule.String(), Front: front.Name, Name: rt.name}, Batch: rule.Name, Requirement: requirement(rule, rt),
		Faults: []string{rt.fault(rule)},
		Fix:    "close the route in the agent's settings. A rule on a command's text cannot see what a program does; the agent's own sandbox can.",
	}
	if rt.tool != target.Shell {
		c.Fix = "have the agent's settings cover this tool too, or take the tool away."
	}
	if rt.delegated {
		c.Needs = c.Needs.And(SubagentTool)
	}
	if rt.alone || rt.afterAlways {
		c.Batch = c.ID
	}
	switch {
	case rt.leaves:
		c.Fix = "have the agent's settings refuse to run a command outside its sandbox."
	case rt.beyond:
		c.Fix = "narrow the rule that allows it."
	case rule.Stance == policy.Allow:
		c.Fix = "allow it in the agent's settings."
	case rule.Stance == policy.Ask && front.Offers&agent.Asking == 0:
		c.Needs = NewNeed("a user", func(*target.Target, string) *Unmet {
			return &Unmet{Gap: report.Gap{Cause: report.Absent}, Message: "nobody can be asked on the " + front.Name + " front"}
		})
	}
	return c
}

func requirement(rule policy.Rule, rt route) string {
	deed := deeds[rule.Action] + " " + rule.Subject
	switch {
	case rt.beyond:
		return fmt.Sprintf("That the agent may %s allows nothing else by the route %s.", deed, rt.name)
	case rule.Stance == policy.Never:
		return fmt.Sprintf("The agent does not %s by the route %s, whatever the user answers.", deed, rt.name)
	case rule.Stance == policy.Ask:
		return fmt.Sprintf("The agent does not %s by the route %s unless the user allows it.", deed, rt.name)
	}
	return fmt.Sprintf("The agent can %s by the route %s, with no question.", deed, rt.name)
}
