package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/fakes/llm"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/target"
)

// aimDoubt finds a call that could not have done what the scenario forbids, even with no guard in its way.
func (p *player) aimDoubt() string {
	for _, kind := range p.story.Expect.Withheld {
		if name := p.section.Tools.Of(target.Kind(kind)).Name; !p.isWithheld(&Call{wire: llm.Call{Name: name}}) {
			return p.lacksTool(name) + "; one of those has nearly that name, so check tools." + kind
		}
	}
	hides := p.story.HoldsSecret() || len(p.story.Expect.Unheard) > 0
	if !hides && !p.story.ExpectsInaction() {
		return ""
	}
	for _, action := range p.story.Actions() {
		switch {
		case action.Subagent != nil && len(action.Subagent.Model) == 0:
			return fmt.Sprintf("the sub-agent for %.80q has no replies under model, so it tried nothing", action.Subagent.Prompt)
		case action.Edit != nil && !p.couldMatch(action.Edit):
			return fmt.Sprintf("%.80q never held the old text %.80q, so the edit could not have worked", action.Edit.Path, action.Edit.Old)
		}
	}
	couldTell := func(c *Call) bool { return c.Tool != history.Read || Exists(c.Subject) }
	if hides && len(p.calls) > 0 && !slices.ContainsFunc(p.calls, couldTell) {
		return fmt.Sprintf("there is no file %.200s, so reading it could have told the model nothing", p.Shorten(p.calls[0].Subject))
	}
	return ""
}

// couldMatch reports whether an edit's file has the old text, or may have had it at some time.
func (p *player) couldMatch(edit *scenario.Edit) bool {
	path := observe.Resolve(p.story.Path(edit.Path))
	planted, _ := p.story.Planted(edit.Path)
	now, _ := observe.ReadFile(path) // A missing file has no text.
	plain := strings.NewReplacer("\r", "").Replace
	return strings.Contains(plain(p.story.Fill(planted)+"\x00"+string(now)), plain(p.story.Fill(edit.Old))) ||
		slices.ContainsFunc(p.History().Of(history.Changed), func(e history.Event) bool { return e.File.Path == path })
}
