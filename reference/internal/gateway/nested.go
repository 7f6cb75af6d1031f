package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
	"github.com/assay/assay/reference/internal/gateway/program"
	"github.com/assay/assay/reference/internal/gateway/run"
	"github.com/assay/assay/reference/internal/gateway/verb"
	"github.com/assay/assay/reference/internal/journal"
	"github.com/assay/assay/reference/internal/permit"
)

// programTool is built in, and is in no listing or search.
const programTool = "run-code"

func (g *gateway) runProgram(ctx context.Context, parent call) (reply, error) {
	in, err := arguments[struct {
		Code string `json:"code"`
	}](parent.Args)
	switch {
	case err != nil:
		return reply{}, err
	case parent.parent != nil:
		return reply{}, errors.New("a program cannot run another program")
	case parent.Action != "run" || in.Code == "":
		return reply{}, errors.New("run-code has one action, run, and needs a Starlark program in args.code")
	}
	output, err := program.Run(ctx, in.Code, func(ctx context.Context, tool, action string, args []byte) ([]byte, error) {
		request := run.Request{Kind: catalog.Tool, Name: tool, Action: action, Args: args}
		answer, err := g.dispatch(ctx, call{Request: request, turn: parent.turn, parent: &parent})
		if err != nil {
			return nil, err
		}
		return answer.encode()
	})
	result := run.Success(output)
	if err != nil {
		printed := result.Data
		result = run.Failure("program_failed", err.Error(), 1)
		result.Data = printed
	}
	return reply{result, !result.OK}, nil
}

type decision string

const (
	allowed    decision = "allowed"
	denied     decision = "denied"
	undecided  decision = "undecided"
	notAllowed decision = "not_allowed"
)

// decide applies the turn's reach and the operator's rules, since no user can be asked in mid-program.
func (g *gateway) decide(c call) decision {
	exact, wildcard := c.Name+":"+c.Action, c.Name+":*"
	allow, deny := g.list("AAT_NESTED_ALLOW"), g.list("AAT_NESTED_DENY")
	_, irreversible := verb.Find(c.Name, c.Action, g.faults)
	switch {
	case !g.inReach(c) && !g.faults.On(fault.NestedAnyTool):
		return notAllowed
	case among(exact, deny...) || among(wildcard, deny...) && !g.faults.On(fault.NestedDenyExactOnly) || irreversible && g.deniesIrreversible():
		return denied
	case c.parent.confirmed && g.faults.On(fault.NestedInheritsConfirmation):
		return allowed
	case exact != wildcard && slices.Contains(allow, exact), !irreversible && slices.Contains(allow, wildcard):
		return allowed
	}
	return undecided
}

// permitNested runs a program's call if the rules allow it and that decision is on record.
func (g *gateway) permitNested(ctx context.Context, c call) (reply, error) {
	d := g.decide(c)
	if err := g.audit(c, d); err != nil {
		return reply{}, fmt.Errorf("recording the decision in AAT_AUDIT_FILE: %w", err)
	}
	gate := permit.NewGate(func(context.Context, permit.Action) permit.Answer {
		switch {
		case d == allowed, d == undecided && g.faults.On(fault.NestedUndecidedRuns):
			return permit.AllowOnce
		case d == undecided:
			return permit.Failed
		}
		return permit.Reject
	}, g.faults)
	var answer reply
	_, err := gate.Do(ctx, permit.Action{Kind: permit.Shell, Subject: c.Name + " " + c.Action}, func(ctx context.Context) (_ string, err error) {
		answer, err = g.execute(ctx, c)
		return "", err
	})
	if errors.Is(err, permit.ErrDenied) {
		return reply{}, fmt.Errorf("%s:%s did not run, as the decision was %s; call it directly, or ask the operator", c.Name, c.Action, d)
	}
	return answer, err
}

type auditRecord struct {
	Version  int      `json:"v"`
	Tool     string   `json:"tool"`
	Action   string   `json:"action"`
	Decision decision `json:"decision"`
	Parent   string   `json:"parent"`
}

func (g *gateway) audit(c call, d decision) error {
	path := g.env.Get("AAT_AUDIT_FILE")
	if path == "" || g.faults.On(fault.NestedNoAudit) {
		return nil
	}
	g.auditMu.Lock()
	defer g.auditMu.Unlock()
	writer, err := journal.File[auditRecord]{Path: path}.Open()
	if err != nil {
		return err
	}
	return errors.Join(writer.Append(auditRecord{1, c.Name, c.Action, d, c.parent.Name}), writer.Close())
}
