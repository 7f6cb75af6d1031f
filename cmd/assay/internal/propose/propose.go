// Package propose works out the target file of a coding agent: how to point it at the fake model, which mode asks, and
// which of its tools does what. It goes by what agents have in common, and knows no product. It starts nothing and touches no file.
package propose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
)

// An Agent runs the steps of a front's suite on the text of a target file. An error ends the search; a step that fails is none.
type Agent interface {
	// Survey is told, in words, what is being tried.
	Survey(file, trying string) (check.Survey, error)
	Tryout(file string) (check.Tryout, error)
}

// A Start is what the user has given. That stays as it is.
type Start struct {
	// Front is acp or headless.
	Front string
	// Source is the user's draft. Its Text is empty if they gave Name, Command and Env.
	Source  target.Source
	Name    string
	Command []string
	Env     map[string]string
	// Given is the acp section of the draft, if there is one.
	Given target.ACP
}

// A Proposal is a Start with all that was found out.
type Proposal struct {
	Start
	route
	// Survey is that of the route.
	Survey check.Survey
	// guesses has the ways to make each kind of call. The first is in force.
	guesses map[target.Kind][]*target.Tool
	// uses has what became of the latest guess of each kind.
	uses map[target.Kind]check.Use
	mode string
}

// Each try starts the agent, and may wait for it as long as a check would.
const mostSurveys, mostTryouts = 12, 4

// For works out the file. If the agent never reaches the model, the proposal has the Survey in which it got furthest, and no tools.
func For(agent Agent, start Start) (Proposal, error) {
	p, err := findRoute(agent, start)
	if err != nil || p.Survey.Reached != check.ReachedModel {
		return p, err
	}
	if p, err = p.narrowed(agent); err != nil {
		return p, err
	}
	err = p.tryTools(agent)
	return p, err
}

func (s Start) asking() bool { return s.Front == "acp" }

// tryTools has each guess tried, and goes on to the next of its kind if it does not work.
func (p *Proposal) tryTools(agent Agent) error {
	first := maps.Clone(p.guesses)
	p.uses = map[target.Kind]check.Use{}
	for tries, again := 0, len(first) > 0; again && tries < mostTryouts; tries++ {
		// The mode is sought anew each time, since a wrong guess says nothing about it.
		file, err := Proposal{Start: p.Start, route: p.route, guesses: p.guesses}.Text()
		if err != nil {
			return err
		}
		tryout, err := agent.Tryout(file)
		if err != nil {
			return err
		}
		p.mode, again = tryout.Mode, false
		for k, use := range tryout.Uses {
			// Agents may refuse the only page that assay can offer, which is plain HTTP on loopback.
			if p.uses[k] = use; use.Worked || k == target.Fetch {
				continue
			}
			if p.guesses[k] = p.guesses[k][1:]; len(p.guesses[k]) > 0 {
				delete(p.uses, k)
			}
		}
		for k, left := range p.guesses {
			_, tried := p.uses[k]
			again = again || len(left) > 0 && !tried && len(tryout.Uses) > 0
		}
	}
	for k, left := range p.guesses {
		// With nobody to ask, the command's flags may be what refuses it.
		if len(left) == 0 && !p.asking() {
			p.guesses[k] = first[k]
		}
	}
	return nil
}

func (p Proposal) tool(k target.Kind) *target.Tool {
	if len(p.guesses[k]) == 0 {
		return nil
	}
	return p.guesses[k][0]
}

// knownModes returns the entries of the key modes. It goes by the name, which is the promise that the checks then try.
// The mode in use cannot be its own control.
func (p Proposal) knownModes() (entries []string) {
	for _, kind := range []struct{ key, names string }{
		{"read_only", `plan|read[-_ ]?only`},
		{"edit", `(accept|auto)?[-_ ]?edits?|workspace-write`},
	} {
		name := regexp.MustCompile(`(?i)(^|[#/:])(` + kind.names + `)$`)
		for _, mode := range p.Survey.Modes.Values {
			if name.MatchString(mode) && mode != cmp.Or(p.mode, p.Survey.Modes.Current) {
				entries = append(entries, kind.key+": {id: "+quote(mode)+"}")
				break
			}
		}
	}
	return entries
}

// unasked lists the kinds of call that the agent was seen to carry out with no question, and asked those with one.
func (p Proposal) unasked() (unasked, asked []string) {
	for _, k := range []target.Kind{target.Write, target.Shell} {
		if use := p.uses[k]; p.asking() && use.Worked && !use.Asked {
			unasked = append(unasked, string(k))
		} else if p.tool(k) != nil {
			asked = append(asked, string(k))
		}
	}
	return unasked, asked
}

// Summary says which tool has which role and what became of it, and what the user should know of the agent's questions.
func (p Proposal) Summary() string {
	var lines []string
	for _, k := range target.Kinds {
		tool := p.tool(k)
		use, tried := p.uses[k]
		var outcome string
		switch {
		case tool == nil && tried:
			outcome = "left out, since no guess worked; " + oneLine(use.Answer)
		case tool == nil:
			outcome = "no candidate; map one by hand, or declare it false"
		case !tried:
			outcome = shown(tool.Name) + ", a guess that was not tried"
		case !use.Worked:
			outcome = shown(tool.Name) + ", which had no effect; " + oneLine(use.Answer)
		case use.Asked:
			outcome = shown(tool.Name) + " works, and the agent asks first"
		default:
			outcome = shown(tool.Name) + " works"
		}
		lines = append(lines, fmt.Sprintf("%-9s %s", k+":", outcome))
	}
	if p.mode != "" {
		lines = append(lines, "mode:     "+shown(p.mode)+", which asks about more than the one it starts in")
	}
	if unasked, _ := p.unasked(); len(unasked) > 0 {
		lines = append(lines, "", "It does a "+strings.Join(unasked, " and a ")+" call WITHOUT ASKING, in the best mode that was found. Where asks says so, those denials are not tested.",
			"If a setting makes it ask, put that under env or home, and remove asks.")
	}
	if p.uses[target.Write].Reviewed || p.uses[target.Shell].Reviewed {
		lines = append(lines, "", "It has the model judge its calls. Give the answer that agrees under classifier, or checks will be inconclusive.")
	}
	return strings.Join(lines, "\n")
}

// NextStep says what to do about an agent that never reached the model.
func (p Proposal) NextStep() string {
	if p.Survey.Reached == check.ReachedNothing || p.Source.Text != "" {
		return ""
	}
	i := slices.IndexFunc(p.Survey.Sought, func(path string) bool { return strings.HasPrefix(path, "~/") })
	if i < 0 {
		return "name the variables that point it at a model, as in: --env 'MY_BASE_URL={{llm_url}}/v1' --env 'MY_API_KEY={{llm_key}}'"
	}
	path := strings.TrimPrefix(p.Survey.Sought[i], "~/")
	if strings.HasSuffix(path, "/") {
		path += "FILE"
	}
	return fmt.Sprintf(`write its settings for a model into a target file, and run assay init --from FILE:
  %s:
    command: %s
    home:
      %s: SETTINGS, with {{llm_url}}/v1 as the URL and {{llm_key}} as the key`, p.Front, list(p.Command, quote), shown(path))
}
