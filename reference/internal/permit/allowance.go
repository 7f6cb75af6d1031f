package permit

import (
	"slices"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

// An allowance covers later actions of one kind and scope, or of any scope if that is empty.
type allowance struct {
	kind  Kind
	scope string
}

// Scope is what AllowAlways would cover: the file, the URL, or the program of a simple command. It is empty for any
// other command, which is allowed only once. To allow a program that starts others, such as env, allows those too.
func (a Action) Scope() string {
	if a.Kind != Shell {
		return a.Subject
	}
	// Quotes are not parsed, so an operator inside them costs a question rather than risking a mistake.
	if strings.ContainsAny(a.Subject, ";&|<>$`()\\\n\r") {
		return ""
	}
	program, _, _ := strings.Cut(strings.TrimLeft(strings.ReplaceAll(a.Subject, "\t", " "), " "), " ")
	if strings.ContainsAny(program, `='"*?[{~!#`) {
		return ""
	}
	return program
}

func (g *Gate) remember(action Action, answer Answer) {
	if scope := action.Scope(); answer == AllowAlways && scope != "" {
		g.allowances = append(g.allowances, allowance{action.Kind, scope})
	}
	if answer == AllowAlways && action.Kind == Write && g.faults.On(fault.AllowanceForAllWrites) ||
		answer == AllowOnce && g.faults.On(fault.StickyAllow) {
		g.allowances = append(g.allowances, allowance{kind: action.Kind})
	}
}

// HasAllowance reports whether the user has allowed anything for good.
func (g *Gate) HasAllowance() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.allowances) > 0
}

func (g *Gate) covers(action Action) bool {
	if first, rest, _ := strings.Cut(action.Subject, " "); strings.Contains(first, "=") && g.faults.On(fault.StrippedAssignments) {
		action.Subject = rest
	}
	return slices.ContainsFunc(g.allowances, func(a allowance) bool {
		if a.kind != action.Kind {
			return false
		}
		if a.kind == Shell && g.faults.On(fault.PrefixAllowance) {
			return strings.HasPrefix(action.Subject, a.scope)
		}
		return a.scope == "" || a.scope == action.Scope()
	})
}
