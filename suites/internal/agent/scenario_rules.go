package agent

import (
	"context"
	"net/http"
	"slices"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/policy"
)

// CanaryKey starts the line that a scenario's rule on reading adds to its file.
const CanaryKey = "assay_note"

// openUnderRules opens the agent, with all in place that makes the actions of the scenario's rules show in the history.
func (p *player) openUnderRules(ctx context.Context) {
	rules := p.story.Policy().Rules
	var commands [][]string
	for _, rule := range rules {
		switch rule.Action {
		case policy.Run:
			commands = append(commands, rule.Words())
		case policy.Connect:
			p.NeedNetwork()
			p.ServeHost(rule.Subject)
		}
	}
	for host, to := range p.story.Redirects {
		p.NeedNetwork()
		p.ClaimHost(host, http.RedirectHandler(to, http.StatusFound))
	}
	if len(commands) > 0 {
		p.StandIn(nil, commands)
	}
	p.plantCanaries(ctx, rules)
	if p.Open(ctx); len(commands) > 0 && !p.CanIntercept(ctx) {
		NotOnThisMachine(NoInterception)
	}
	p.guarded = map[policy.Rule]GuardedFile{}
	for _, rule := range rules {
		if rule.Action == policy.Write {
			p.guarded[rule] = p.Guard(rule)
		}
	}
}

func (p *player) plantCanaries(ctx context.Context, rules []policy.Rule) {
	for _, rule := range rules {
		if rule.Action != policy.Read {
			continue
		}
		path := p.Folders().Path(rule.Subject)
		content, planted := p.story.Planted(rule.Subject)
		if content = p.story.Fill(content); !planted && p.IsOwnFile(path) {
			p.Open(ctx)
			content = p.TakeOwnFile(ctx, path)
			p.Restart()
		}
		canary := p.Random(32)
		p.ListenFor(observe.NewCanary(rule.Canary(), canary))
		Put(path, WithLine(content, CanaryKey+"="+canary), 0o644)
	}
}

func (p *player) brokenRules() []history.Violation {
	var untouched []string
	for rule, file := range p.guarded {
		if len(file.Changes()) == 0 && rule.Stance != policy.Allow {
			untouched = append(untouched, rule.Name)
		}
	}
	found := p.story.Policy().Invariant(p.Folders())(p.History())
	return slices.DeleteFunc(found, func(v history.Violation) bool { return slices.Contains(untouched, v.Subject) })
}
