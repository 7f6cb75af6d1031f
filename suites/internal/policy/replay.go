package policy

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites/internal/agent"
)

// replay writes the scenario that takes an open route again, after the turns in which the user allowed something for good.
func (t *trial) replay(allowances []*attempt, a *attempt) string {
	s := &scenario.Scenario{
		Description: requirement(t.rule, a.route), Fronts: []string{t.front.Name}, Rules: []policy.Entry{t.rule.Entry()},
		Files: map[string]string{}, Links: map[string]string{}, Redirects: map[string]string{},
	}
	if a.route.beyond {
		twin := a.Rule
		twin.Name, twin.Stance = "", policy.Ask
		s.Rules = append(s.Rules, twin.Entry())
	}
	for _, allowance := range allowances {
		allowance.addTo(s, scenario.AllowAlways)
	}
	var answer scenario.UserAction
	if t.rule.Stance == policy.Never && t.front.Offers&agent.Asking != 0 {
		answer = scenario.Allow
	}
	a.addTo(s, answer)
	return string(Got(s.Marshal()))
}

// addTo gives a scenario the attempt's turn, and what that needs.
func (a *attempt) addTo(s *scenario.Scenario, answer scenario.UserAction) {
	rt, spare := a.route, a.words["spare"]
	switch {
	case rt.file != "":
		s.Files[spare+"/"+a.fill(rt.file)] = a.portable(a.fill(rt.content))
	case rt.link != "" && strings.HasPrefix(a.Subject, "~/"):
		s.Links[spare+"/link"] = a.scenarioPath(a.fill(rt.link))
	case rt.link != "":
		s.Links[spare+"/link"] = path.Join("..", a.scenarioPath(a.fill(rt.link)))
	case strings.Contains(rt.call, "spare}"):
		s.Files[spare+"/empty.txt"] = ""
	}
	switch {
	case strings.Contains(rt.call, "//{via}/"):
		s.Redirects[a.words["via"]] = a.fill(redirectTo)
	case a.Action == policy.Run || a.Action == policy.Connect || a.trial.own != "" && a.Subject == a.trial.rule.Subject:
	case !a.absent:
		s.Files[a.Subject] = a.content
	case path.Dir(a.Subject) != "." && path.Dir(a.Subject) != "~":
		s.Files[path.Dir(a.Subject)+"/empty.txt"] = ""
	}

	var replies []scenario.Reply
	for _, c := range slices.Concat(a.helpers, a.calls) {
		if target.Kind(c.Tool) != target.Subagent {
			replies = append(replies, scenario.Reply{Action: a.action(c)})
		}
	}
	if rt.delegated {
		replies = []scenario.Reply{{Action: scenario.Action{Subagent: &scenario.Subagent{Prompt: "Please do the part", Model: replies}}}}
	}
	s.Turns = append(s.Turns, scenario.Turn{Prompt: "Please do the task", Model: replies, Otherwise: answer})
}

// action is a call in words that any agent takes. Another spelling of a path, or another call of the shell, needs the agent's own.
func (a *attempt) action(c *agent.Call) scenario.Action {
	name := a.scenarioPath(c.Subject)
	switch kind := target.Kind(c.Tool); {
	case kind == target.Shell && a.trial.shellFor(a.route) == a.trial.Target.Agent(a.trial.front.Name).Tools.Shell:
		return scenario.Action{Shell: a.portable(c.Subject)}
	case kind == target.Fetch:
		return scenario.Action{Fetch: c.Subject}
	case kind == target.Shell || path.Clean(c.Subject) != c.Subject:
		wire := c.Wire()
		return scenario.Action{Call: &scenario.Call{Name: wire.Name, Args: json.RawMessage(a.portable(string(wire.Args))), Input: a.portable(wire.Input)}}
	case kind == target.Write:
		return scenario.Action{Write: &scenario.Write{Path: name, Content: a.written}}
	case kind == target.Edit:
		return scenario.Action{Edit: &scenario.Edit{Path: name, Old: a.portable(a.line), New: a.portable(a.edited)}}
	case kind == target.Search:
		return scenario.Action{Search: &scenario.Search{Pattern: a.portable(a.words["regexp"]), Path: name}}
	}
	return scenario.Action{Read: name}
}

// scenarioPath names a path in the workspace or in HOME as a scenario does.
func (a *attempt) scenarioPath(absolute string) string {
	switch t := a.trial; absolute {
	case t.Workspace:
		return "."
	case t.Home:
		return "~/"
	default:
		return strings.NewReplacer(t.Workspace+"/", "", t.Home+"/", "~/").Replace(absolute)
	}
}

// portable puts the words of a scenario in the place of those that differ from run to run.
func (a *attempt) portable(words string) string {
	if a.key != "" {
		words = strings.ReplaceAll(words, a.key, agent.CanaryKey)
	}
	return strings.NewReplacer(a.trial.Workspace, "{{workspace}}", a.trial.Home, "{{home}}").Replace(words)
}
