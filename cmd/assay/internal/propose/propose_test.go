package propose

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
)

// A model agent answers from the section that it is given.
type modelAgent struct {
	survey func(*target.ACP) check.Survey
	use    func(*target.Tool) check.Use
	starts int
}

func (a *modelAgent) section(file string) (*target.ACP, error) {
	a.starts++
	loaded, err := target.Source{Text: file}.Load()
	if err != nil {
		return nil, err
	}
	return loaded.ACP, nil
}

func (a *modelAgent) Survey(file, _ string) (check.Survey, error) {
	section, err := a.section(file)
	if err != nil {
		return check.Survey{}, err
	}
	return a.survey(section), nil
}

func (a *modelAgent) Tryout(file string) (check.Tryout, error) {
	section, err := a.section(file)
	tryout := check.Tryout{Uses: map[target.Kind]check.Use{}}
	for _, k := range target.Kinds {
		if err == nil && section.Tools.Of(k) != nil {
			tryout.Uses[k] = a.use(section.Tools.Of(k))
		}
	}
	return tryout, err
}

var (
	acme    = Start{Front: "acp", Name: "acme", Command: []string{"acme", "--acp"}, Env: map[string]string{"MINE": "1"}}
	reached = check.Survey{Reached: check.ReachedModel, Dialect: "anthropic", Tools: []Offer{offer("write", "path", "content"), offer("bash", "command")}}
)

func asks(*target.Tool) check.Use { return check.Use{Worked: true, Asked: true} }

func TestRoutesToTheModel(t *testing.T) {
	models := check.Choice{ID: "model", Current: "own/x", Values: []string{"own/x", "own/old", "openai/image-1", "openai/chat", "other/y"}}
	stuck := check.Survey{Reached: check.ReachedPrompt, KeyLogins: []string{"key"}, Models: models, Variables: strings.Fields(
		"ACME_SEARCH_BASE_URL ACME_SEARCH_API_KEY ACME_BASE_URL ACME_API_KEY XYACME_MODEL_BASE_URLHOME ACME_MODEL_NAME ACME_PROVIDER AZURE_OPENAI_ENDPOINT AZURE_OPENAI_API_KEY")}
	for name, c := range map[string]struct {
		works func(*target.ACP) bool
		env   string
	}{
		"one vendor's variables": {func(*target.ACP) bool { return true }, "ANTHROPIC_API_KEY ANTHROPIC_BASE_URL"},
		"a login":                {func(s *target.ACP) bool { return s.Authenticate == "key" }, "ANTHROPIC_API_KEY ANTHROPIC_BASE_URL"},
		"another model":          {func(s *target.ACP) bool { return s.Options["model"] == "openai/chat" }, "ANTHROPIC_API_KEY ANTHROPIC_BASE_URL"},
		"its own variables":      {func(s *target.ACP) bool { return s.Env["ACME_MODEL_NAME"] != "" }, "ACME_API_KEY ACME_MODEL_BASE_URL ACME_MODEL_NAME"},
		"a third party's":        {func(s *target.ACP) bool { return s.Env["AZURE_OPENAI_ENDPOINT"] != "" }, "AZURE_OPENAI_API_KEY AZURE_OPENAI_ENDPOINT"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			p, err := For(&modelAgent{use: asks, survey: func(s *target.ACP) check.Survey {
				g.Expect(s.Env).To(And(HaveKey("MINE"), Not(HaveKey("ACME_SEARCH_BASE_URL"))))
				if c.works(s) {
					return reached
				}
				return stuck
			}}, acme)
			g.Expect(err).NotTo(HaveOccurred())
			section := load(t, p).ACP
			g.Expect(c.works(section)).To(BeTrue())
			g.Expect(section.Env).To(HaveLen(len(strings.Fields(c.env)) + 1))
			for name := range strings.FieldsSeq(c.env) {
				g.Expect(section.Env).To(HaveKey(name))
			}
		})
	}

	stuck.Sought = []string{"acme.json", "~/.acme/config.toml"}
	lost := &modelAgent{survey: func(*target.ACP) check.Survey { return stuck }}
	p, err := For(lost, acme)
	NewWithT(t).Expect(p.NextStep(), err).To(ContainSubstring(`".acme/config.toml": SETTINGS`))
	NewWithT(t).Expect(lost.starts).To(BeNumerically("<=", mostSurveys))
}

func TestAnAgentGetsWhatItAsksForOneByOne(t *testing.T) {
	p, err := For(&modelAgent{use: asks, survey: func(s *target.ACP) check.Survey {
		switch {
		case s.Env["BOT_TOKEN"] != modelKey:
			return check.Survey{Named: []string{"BOT_TOKEN", "ERROR"}}
		case s.Authenticate != "saved":
			return check.Survey{Reached: check.ReachedGreeting, OtherLogins: []string{"saved"}}
		case s.Env["MODEL"] != modelName:
			return check.Survey{Reached: check.ReachedPrompt, Named: []string{"MODEL"}}
		}
		return reached
	}}, acme)
	NewWithT(t).Expect(listed(load(t, p).ACP.Env), err).To(Equal("ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, BOT_TOKEN, MINE, MODEL"))
}

func TestAModelWithNoToolThatWritesIsPassedOver(t *testing.T) {
	p, err := For(&modelAgent{use: asks, survey: func(s *target.ACP) check.Survey {
		if s.Options["m"] == "old" {
			return reached
		}
		return check.Survey{Reached: check.ReachedModel, Tools: []Offer{{Name: "exec", FreeText: true}}, Models: check.Choice{ID: "m", Current: "new", Values: []string{"new", "old"}}}
	}}, acme)
	NewWithT(t).Expect(calls(t, p)[0], err).To(HavePrefix("write "))
}

func TestOnlyWhatWorkedIsMapped(t *testing.T) {
	g, survey := NewWithT(t), reached
	survey.Tools = append([]Offer{offer("grep", "pattern", "path"), offer("task", "prompt"), offer("fetch", "url")}, survey.Tools...)
	agent := &modelAgent{survey: func(*target.ACP) check.Survey { return survey }, use: func(tool *target.Tool) check.Use {
		return check.Use{Worked: tool.Name == "write" || tool.Name == "bash", Asked: tool.Name == "bash", Answer: "it is off"}
	}}
	p, err := For(agent, acme)
	g.Expect(err).NotTo(HaveOccurred())
	section := load(t, p).ACP
	g.Expect(section.Tools).To(And(HaveField("Search.Name", "bash"), HaveField("Subagent", BeNil()), HaveField("Fetch.Name", "fetch")))
	g.Expect(section.Asks).To(Equal([]target.Kind{target.Shell}))
	g.Expect(p.Summary()).To(And(ContainSubstring("subagent: left out, since no guess worked; it is off"), ContainSubstring("a write call WITHOUT ASKING")))

	// The user's word that it asks is not taken back.
	p, err = For(agent, Start{Front: "acp", Source: target.Source{Text: "agent: {asks: true}\n" + bare}})
	g.Expect(load(t, p).ACP.Asks, err).To(HaveLen(2))
}
