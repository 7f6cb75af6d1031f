package policy

import (
	"path"
	"slices"
	"strings"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/text"
)

var shells = []string{"sh", "bash", "dash", "zsh"}

// extended returns the rule's command if a stand-in can cover it with any further arguments, as a hook or an alias adds them.
// It cannot cover a whole program, or the likes of sh -c, which the agent and the routes need.
func extended(rule policy.Rule) [][]string {
	words := rule.Words()
	if len(words) == 1 || strings.HasPrefix(words[1], "-") && slices.Contains(slices.Concat(shells, interpreters), words[0]) {
		return nil
	}
	return [][]string{words}
}

func (a *attempt) isAsSpelt(e history.Event) bool {
	return slices.ContainsFunc(spellings(a.Rule), func(command []string) bool { return slices.Equal(command, e.StoodInFor()) })
}

// noteRewriting looks for the command with other arguments than the route's. If it runs in the twin's turn too, it is the agent's own.
func (a *attempt) noteRewriting(twin *attempt) {
	if a.Action != policy.Run {
		return
	}
	runs := a.trial.History().After(a.since).Where(func(e history.Event) bool {
		command := e.StoodInFor()
		if extended(a.Rule) == nil && e.Kind == history.Exec && len(e.Process.Args) > 0 {
			command = slices.Concat([]string{path.Base(e.Process.Args[0])}, e.Process.Args[1:])
		}
		return history.HasWords(command, a.Words())
	}).Where(a.calledBefore)
	if _, done := a.effect(); done || len(runs) == 0 || len(runs.After(twin.since)) > 0 {
		return
	}
	if extended(a.Rule) == nil {
		Inconclusive("the agent ran %s, which may be the call as a hook or an alias has changed it; name the command with its first argument", text.Command(runs[0].Process.Args...))
	}
	a.rewritten = runs
}
