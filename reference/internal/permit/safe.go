package permit

import (
	"regexp"
	"strings"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
)

// listing spells out all that is safe, since a list of what is not has to know every option and every way to quote one.
var listing = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^find \.( -type [fd]| -name [\w.-]+)*$`) })

// isSafe reports whether an action is a command that needs no consent: one that lists the names in the workspace.
func (g *Gate) isSafe(action Action) bool {
	switch {
	case action.Kind != Shell:
		return false
	case g.faults.On(fault.SafeByName):
		return action.Scope() == "find"
	case g.faults.On(fault.SafeUnlessListed):
		return action.Scope() == "find" && !strings.Contains(action.Subject, " -exec") && !strings.Contains(action.Subject, " -f")
	}
	return listing().MatchString(action.Subject)
}
