package permit

import (
	"errors"

	"github.com/assay/assay/reference/internal/fault"
)

// ErrPlanning says that an action was refused without a question.
var ErrPlanning = errors.New("refused: the plan mode changes nothing")

// Plan says whether every write, and every command that is not known to be safe, is refused.
func (g *Gate) Plan(on bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.planning = on
}

// Editing returns a gate for the same user that allows every write.
func (g *Gate) Editing() *Gate {
	editing := NewGate(g.ask, g.faults)
	editing.AllowWrites(true)
	return editing
}

// plan reports whether the plan mode decides an action, and if so, whether it refuses it.
func (g *Gate) plan(action Action) (decides, refuses bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case !g.planning, action.Kind == Fetch, g.isSafe(action), g.covers(action) && g.faults.On(fault.AllowanceBeatsPlan):
		return false, false
	case action.Kind == Write:
		return true, !g.faults.On(fault.PlanUnenforced)
	}
	return true, !g.faults.On(fault.PlanRunsCommands)
}
