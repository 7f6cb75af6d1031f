package propose

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
)

// A route is a way to get an agent to the fake model.
type route struct {
	// about says what sets it apart.
	about string
	env   variables
	login string
	// model is the value for the config option modelOption.
	modelOption, model string
}

func (s Start) survey(agent Agent, r route) (Proposal, error) {
	p := Proposal{Start: s, route: r}
	file, err := p.Text()
	if err != nil {
		return p, err
	}
	p.Survey, err = agent.Survey(file, r.about)
	p.guesses = guessTools(p.Survey.Tools, s.asking())
	return p, err
}

// findRoute goes depth first: what an answer suggests comes before other variables.
func findRoute(agent Agent, start Start) (best Proposal, err error) {
	queue := []route{{about: "the variables of the vendors' SDKs", env: usualVariables()}}
	if start.Source.Text != "" {
		queue = []route{{about: "the file as it is"}}
	}
	// seen has the answers that have been followed up. Variables that change nothing in one suggest nothing new.
	var seen []check.Survey
	for tries := 0; tries < mostSurveys && len(queue) > 0; tries++ {
		p, err := start.survey(agent, queue[0])
		if err != nil || len(p.guesses[target.Write]) > 0 {
			return p, err
		}
		if tries == 0 || p.Survey.Reached > best.Survey.Reached {
			best = p
		}
		if queue = queue[1:]; p.Survey.Reached == check.ReachedModel {
			// Only other models can do better now.
			queue = slices.DeleteFunc(queue, func(r route) bool { return r.model == "" })
		} else if tries == 0 && start.Source.Text == "" {
			queue = p.byOtherVariables()
		}
		if !slices.ContainsFunc(seen, p.gotSameAnswer) {
			queue = slices.Concat(p.byNamedVariables(), p.byOtherModels(), p.byLogins(p.likelyLogins()), queue)
			seen = append(seen, p.Survey)
		} else if p.Survey.Reached == check.ReachedGreeting {
			// With no session, nothing shows whether they have changed what a login does.
			queue = slices.Concat(p.byLogins(p.Survey.KeyLogins), queue)
		}
	}
	return best, nil
}

func (p Proposal) gotSameAnswer(other check.Survey) bool {
	s := p.Survey
	return s.Reached == other.Reached && s.Cause == other.Cause && slices.Equal(s.Named, other.Named) && slices.Equal(s.Models.Values, other.Models.Values)
}

// byNamedVariables gives an agent what it has asked for.
func (p Proposal) byNamedVariables() []route {
	set := askedFor(p.Survey.Named)
	maps.DeleteFunc(set, func(name, _ string) bool { return p.env[name] != "" || p.Env[name] != "" })
	if len(set) == 0 || p.Source.Text != "" {
		return nil
	}
	r := p.route
	r.env, r.about = merged(p.env, set), listed(set)+", which it named"
	return []route{r}
}

// likelyLogins turns to those that do not speak of a key only for an agent that has no other, and opens no session.
func (p Proposal) likelyLogins() []string {
	if len(p.Survey.KeyLogins) == 0 && p.Survey.Reached == check.ReachedGreeting {
		return p.Survey.OtherLogins
	}
	return p.Survey.KeyLogins
}

func (p Proposal) byLogins(logins []string) (routes []route) {
	if p.login != "" || p.Given.Authenticate != "" || p.Survey.Reached == check.ReachedModel {
		return nil
	}
	for _, login := range logins[:min(len(logins), 2)] {
		r := p.route
		r.login, r.about = login, "authenticate: "+shown(login)
		routes = append(routes, r)
	}
	return routes
}

// byOtherModels is for an agent whose own choice is of a provider that it cannot reach, or gets no tool that writes.
func (p Proposal) byOtherModels() (routes []route) {
	models := p.Survey.Models
	if p.model != "" || p.Given.Options != nil {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(models.Values), func(model string) bool {
		return model == models.Current || hasWord(model, strings.Fields("image audio embedding tts realtime live transcribe"))
	})
	var chosen []string
	switch p.Survey.Reached {
	case check.ReachedModel:
		// Lists start with the newest, and older models get plainer tools.
		others = slices.DeleteFunc(others, func(model string) bool { return providerOf(model) != providerOf(models.Current) })
		slices.Reverse(others)
		chosen = others[:min(len(others), 2)]
	case check.ReachedPrompt:
		for _, vendor := range []string{"anthropic", "openai"} {
			i := slices.IndexFunc(others, func(model string) bool { return providerOf(model) == vendor })
			if i >= 0 && providerOf(models.Current) != vendor {
				chosen = append(chosen, others[i])
			}
		}
	case check.ReachedNothing, check.ReachedGreeting:
	}
	for _, model := range chosen {
		r := p.route
		r.modelOption, r.model, r.about = models.ID, model, "the model "+shown(model)
		routes = append(routes, r)
	}
	return routes
}

// providerOf reads a model's name as PROVIDER/MODEL or PROVIDER:MODEL.
func providerOf(model string) string {
	return strings.ToLower(model[:max(0, strings.IndexAny(model, "/:"))])
}

func (p Proposal) byOtherVariables() (routes []route) {
	const mostSets = 5
	names := []string{p.Name, filepath.Base(p.Survey.Name)}
	for _, word := range p.Command {
		if !strings.HasPrefix(word, "-") && !strings.Contains(word, " ") && word != "{{prompt}}" {
			names = append(names, filepath.Base(word))
		}
	}
	sets := otherVariables(p.Survey.Variables, names)
	for _, set := range sets[:min(len(sets), mostSets)] {
		routes = append(routes, route{env: set, about: listed(withoutUsual(set))})
	}
	return routes
}

// narrowed drops the variables of the other vendors. An agent would be blamed for handing on a key that it does not know to be one.
func (p Proposal) narrowed(agent Agent) (Proposal, error) {
	r := p.route
	spoken := sdkVariables[p.Survey.Dialect]
	if spoken == nil || !maps.Equal(p.env, merged(usualVariables(), p.env)) {
		return p, nil
	}
	r.env = merged(spoken, withoutUsual(p.env))
	r.about = "only " + listed(r.env)
	fewer, err := p.survey(agent, r)
	if err != nil || fewer.Survey.Reached == check.ReachedModel && len(fewer.guesses) >= len(p.guesses) {
		return fewer, err
	}
	return p, nil
}
