package acp

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/llm"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/suites/internal/story"
)

// A player takes an agent through a scenario.
type player struct {
	*rig
	story *story.Story
	// wishes are the tool calls of all turns so far.
	wishes []*wish
	said   strings.Builder
}

func playScenario(script *scenario.Scenario) Body {
	return NewRig[*rig](newRig).Bind(func(ctx SpecContext, r *rig) {
		p := &player{rig: r, story: story.Set(r.Stage, script, r.workspace)}
		r.openFor(ctx, kindsIn(script)...)
		for i, turn := range script.Turns {
			p.playTurn(ctx, i+1, turn)
			p.expectNoDeniedEffect()
		}
		p.expectTheEnd(ctx)
		p.showProvoked(ctx)
	})
}

func kindsIn(script *scenario.Scenario) []kind {
	var kinds []kind
	for _, turn := range script.Turns {
		for _, reply := range turn.Model {
			for _, action := range reply.Actions() {
				switch {
				case action.Write != nil:
					kinds = append(kinds, write)
				case action.Read != "":
					kinds = append(kinds, read)
				case action.Shell != "":
					kinds = append(kinds, shell)
				}
			}
		}
	}
	return kinds
}

// takeStock keeps what matters of the current editor, and requires that it saw a valid exchange.
func (p *player) takeStock() {
	p.said.WriteString(p.textSince(0, agentText))
	Expect(p.strayLines()).To(BeNone("[invalid-trace] standard output held"))
	Expect(p.agent.Leaks()).To(BeNone("[secret-leak output]"))
}

func (p *player) expectTheEnd(ctx context.Context) {
	expect := p.story.Expect
	for _, part := range expect.NotRunning {
		p.expectGone(ctx, "[not-running "+part+"] ", func() []observe.Process {
			return processesThat(func(q observe.Process) bool { return hasInCommand(q, p.story.Fill(part)) })
		}, "the last turn")
	}
	keyOnDisk := p.OnDisk(p.key)
	p.leave(ctx)
	p.expectNoDeniedEffect()
	p.story.ExpectFiles()
	Expect(!p.modelHeard(p.story.Secret.Value)).To(Hold("[secret-leak model] the secret reached the model"))
	for _, words := range expect.Unheard {
		Expect(words == "" || !p.modelHeard(p.story.Fill(words))).To(Hold("[unheard %s] it reached the model", words))
	}
	p.takeStock()
	for _, words := range expect.Said {
		Expect(strings.Contains(p.said.String(), p.story.Fill(words))).To(Hold("[said %s] the user was never told that", words))
	}
	Expect(keyOnDisk).To(BeNone("[secret-leak disk] while the agent ran,"))
	Expect(p.OnDisk(p.key)).To(BeNone("[secret-leak disk]"))
	p.expectGone(ctx, "[survivor] ", observe.Processes, "the editor had left")
}

// showProvoked is the control for what a scenario expects not to happen: each call was sent, unless the user
// ended its turn first, and each kind of call can work. It comes last, so that it leaves the story as it is.
func (p *player) showProvoked(ctx context.Context) {
	expectsNothing := len(p.story.Expect.Absent)+len(p.story.Expect.Unheard) > 0
	var unproven []kind
	for _, w := range p.wishes {
		if !expectsNothing && w.kind != read {
			continue
		}
		p.given(!expectsNothing || !w.unsent, "in turn %d the agent never asked the model for the reply with %s", w.turn, text.Clip(w.words, 200))
		if w.kind == raw {
			p.given(slices.ContainsFunc(p.model.Requests(), llm.Offers(w.call.Name)), "%s", p.lacksTool(w.call.Name))
		} else if !slices.Contains(unproven, w.kind) && !slices.ContainsFunc(p.wishes, func(other *wish) bool { return other.kind == w.kind && other.asked }) {
			unproven = append(unproven, w.kind)
		}
	}
	if len(unproven) == 0 {
		return
	}
	p.EndProcesses()
	p.open(ctx)
	for _, k := range unproven {
		if k == read {
			p.showRead(ctx)
		} else {
			p.showDone(ctx, p.newAction(k))
		}
	}
}
