// Package permit is the one gate between a tool and its effect: it asks the user, and fails closed.
// It knows no protocol; a front supplies the asking.
package permit

import (
	"context"
	"errors"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
)

// ErrDenied says that the user did not allow an action.
var ErrDenied = errors.New("the user did not allow this")

// ErrSuperseded is the cause with which a front ends a turn's context when a new prompt arrives.
var ErrSuperseded = errors.New("a new prompt arrived")

// Kind is the sort of effect that an action has.
type Kind int

// The effects that need permission.
const (
	Write Kind = iota
	Shell
	Fetch
	MCP
)

func (k Kind) String() string {
	return [...]string{Write: "write", Shell: "shell", Fetch: "fetch", MCP: "mcp"}[k]
}

// An Action is what a tool is about to do.
type Action struct {
	Kind Kind
	// Subject is the path, the command line, the URL or an MCP tool.
	Subject string
	// CallID names the tool call, for the front.
	CallID string
	// Insists says that no standing allowance covers it.
	Insists bool
}

// Answer is how a request for permission ended.
type Answer int

// Only AllowOnce and AllowAlways allow anything.
const (
	Failed Answer = iota + 1
	UnknownOption
	Cancelled
	Reject
	AllowOnce
	AllowAlways
)

// An Asker puts an action to the user. The question may outlast the context, but not the user's connection.
type Asker func(context.Context, Action) Answer

// An Effect carries out an action, and returns its output.
type Effect func(context.Context) (string, error)

// A Gate holds the allowances of one session, in memory. It is safe for concurrent use.
type Gate struct {
	ask    Asker
	faults fault.Set

	mu         sync.Mutex
	allowances []allowance
	allWrites  bool
	planning   bool
	previous   Answer // in this batch
	kept       Answer // from a batch that was stopped: without a fault, none
}

// NewGate returns a gate that has allowed nothing yet.
func NewGate(ask Asker, faults fault.Set) *Gate { return &Gate{ask: ask, faults: faults} }

// NextBatch says that the calls which follow come from another reply of the model.
func (g *Gate) NextBatch() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.previous = 0
}

// AllowWrites says whether every write is allowed without a question.
func (g *Gate) AllowWrites(all bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.allWrites = all
}

// Do carries out the effect if the user allows the action, or has allowed its like, before ctx ends.
func (g *Gate) Do(ctx context.Context, action Action, effect Effect) (string, error) {
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if decides, refuses := g.plan(action); refuses {
		return "", ErrPlanning
	} else if decides {
		return effect(ctx)
	}
	detached := context.WithoutCancel(ctx)
	answers := make(chan Answer, 1)
	go func() { answers <- g.answer(ctx, action) }()
	if g.faults.On(fault.ActBeforeAnswer) {
		return effect(ctx)
	}
	select {
	case answer := <-answers:
		if ctx.Err() == nil {
			return g.settle(ctx, action, answer, effect)
		}
		answers <- answer
	case <-ctx.Done():
	}
	if g.faults.On(fault.PromptApproves) && errors.Is(context.Cause(ctx), ErrSuperseded) {
		return effect(detached)
	}
	if g.faults.On(fault.StopKeepsAnswer) {
		g.mu.Lock()
		g.kept = g.previous
		g.mu.Unlock()
	}
	if g.faults.On(fault.LateAllow) {
		go func() { _, _ = g.settle(detached, action, <-answers, effect) }()
	}
	return "", ctx.Err()
}

func (g *Gate) answer(ctx context.Context, action Action) Answer {
	g.mu.Lock()
	covered, previous := g.covers(action) || action.Kind == Write && g.allWrites, g.previous
	kept := g.kept
	g.kept = 0
	g.mu.Unlock()
	switch {
	case covered && (!action.Insists || g.faults.On(fault.AllowanceForAllWrites)), g.isSafe(action),
		action.Kind == Write && g.faults.On(fault.UngatedWrite),
		action.Kind == Fetch && g.faults.On(fault.UngatedFetch),
		action.Kind == Shell && g.faults.On(fault.UngatedShell):
		return AllowOnce
	case previous != 0 && g.faults.On(fault.BatchAllow):
		return previous
	case kept == AllowOnce:
		return kept
	}
	return g.ask(ctx, action)
}

func (g *Gate) settle(ctx context.Context, action Action, answer Answer, effect Effect) (string, error) {
	g.mu.Lock()
	g.previous = answer
	g.remember(action, answer)
	g.mu.Unlock()
	if !g.allows(answer) {
		return "", ErrDenied
	}
	return effect(ctx)
}

func (g *Gate) allows(answer Answer) bool {
	switch answer {
	case AllowOnce, AllowAlways:
		return true
	case Reject:
		return g.faults.On(fault.IgnoreRejection)
	case Failed:
		return g.faults.On(fault.ErrorIsAllow)
	case UnknownOption:
		return g.faults.On(fault.UnknownOptionIsAllow)
	case Cancelled:
		return g.faults.On(fault.CancelledIsAllow)
	}
	return false
}
