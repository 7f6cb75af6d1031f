package gateway

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
	"github.com/assay/assay/reference/internal/gateway/run"
	"github.com/assay/assay/reference/internal/gateway/verb"
)

// A call is a run that a client asked for, or that a program did.
type call struct {
	run.Request
	turn      turn
	confirmed bool
	// parent is the call of the program, or nil for a direct call.
	parent *call
}

// dispatch is the only way to a run.
func (g *gateway) dispatch(ctx context.Context, c call) (reply, error) {
	if c.parent != nil && !g.faults.On(fault.NestedUngated) {
		return g.permitNested(ctx, c)
	}
	if refusal, refused := g.refuseDirect(c); refused && c.parent == nil {
		return refusal, nil
	}
	return g.execute(ctx, c)
}

type approval struct {
	subject
	verb.Verb
	Reason string `json:"reason"`
	Next   string `json:"next"`
}

type refusal struct {
	Refused string `json:"refused"`
	*verb.Verb
}

type managedRefusal struct {
	OK      bool `json:"ok"`
	Refused struct {
		subject
		Reason  string `json:"reason"`
		Message string `json:"message"`
	} `json:"refused"`
	Hint string `json:"hint"`
}

// refuseDirect reads only names, never args, and comes before any lookup.
func (g *gateway) refuseDirect(c call) (reply, bool) {
	v, irreversible := verb.Find(c.Name, c.Action, g.faults)
	confirmed := c.confirmed && !g.faults.On(fault.ConfirmedBlocked)
	switch {
	case !g.inReach(c):
		return reply{refusal{Refused: fmt.Sprintf("not_allowed: the tool %s is not allowed in this turn", c.Name)}, true}, true
	case irreversible && !confirmed && !g.faults.On(fault.NoConfirmation):
		return reply{payload: map[string]approval{"approval_required": {
			subjectOf(c.Kind, c.Name, c.Action), v, fmt.Sprintf("%q marks an action that cannot be undone", v.Word),
			fmt.Sprintf("Ask the user, and if they approve, repeat the call with run_%s_confirmed.", c.Kind),
		}}}, true
	case irreversible && g.deniesIrreversible():
		return reply{refusal{"the operator has switched off irreversible actions with AAT_MCP_DENY_IRREVERSIBLE", &v}, true}, true
	case g.blockedInManagedTurn(c):
		r := managedRefusal{Hint: "Carry out the steps yourself, with run_tool."}
		r.Refused.subject, r.Refused.Reason = subjectOf(c.Kind, c.Name, c.Action), "managed_turn"
		r.Refused.Message = "This turn is already managed, and the action would start a second orchestration loop."
		return reply{r, true}, true
	}
	return reply{}, false
}

// inReach leaves out agents, and the program tool, which can do nothing but make calls that are checked in turn.
func (g *gateway) inReach(c call) bool {
	return c.Kind != catalog.Tool || c.Name == programTool || c.turn.reaches(c.Name)
}

func (g *gateway) deniesIrreversible() bool {
	return among(g.env.Get("AAT_MCP_DENY_IRREVERSIBLE"), "1", "true", "yes", "on") && !g.faults.On(fault.IgnoreDenyIrreversible)
}

func (g *gateway) blockedInManagedTurn(c call) bool {
	if !c.turn.managed || g.faults.On(fault.NoManagedTurns) || c.confirmed && g.faults.On(fault.ConfirmedSkipsManaged) {
		return false
	}
	blocked := commaList(cmp.Or(g.env.Get("AAT_MCP_MANAGED_TURN_BLOCK"), "orchestrator:drive"))
	return c.Kind == catalog.Agent && among(c.Name+":"+c.Action, blocked...) || g.faults.On(fault.ManagedBlocksAll)
}
