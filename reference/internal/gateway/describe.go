package gateway

import (
	"fmt"
	"unicode/utf8"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
	"github.com/assay/assay/reference/internal/gateway/search"
	"github.com/assay/assay/reference/internal/gateway/spaced"
)

type summary struct {
	Kind           catalog.Kind `json:"kind"`
	Name           string       `json:"name"`
	Description    string       `json:"description"`
	Ready          bool         `json:"ready"`
	MissingSecrets []string     `json:"missing_secrets"`
}

type wholeSchema struct {
	summary
	Tools   *[]string        `json:"tools"` // null for a tool
	Args    []catalog.Arg    `json:"args"`
	Actions []catalog.Action `json:"actions"`
}

type schemaIndex struct {
	summary
	Truncated   bool     `json:"truncated"`
	Reason      string   `json:"reason"`
	ActionCount int      `json:"action_count"`
	Hint        string   `json:"hint"`
	Actions     []string `json:"actions,omitempty"`
}

type actionSchema struct {
	Kind   catalog.Kind           `json:"kind"`
	Name   string                 `json:"name"`
	Action catalog.Action         `json:"action"`
	Call   map[string]exampleCall `json:"call"`
	Hint   string                 `json:"hint"`
}

type exampleCall struct {
	subject
	Args string `json:"args"`
}

type unknownAction struct {
	UnknownAction string       `json:"unknown_action"`
	Of            string       `json:"of"`
	Kind          catalog.Kind `json:"kind"`
	ActionCount   int          `json:"action_count"`
	DidYouMean    []string     `json:"did_you_mean"`
	Hint          string       `json:"hint,omitempty"`
}

func capabilityReply[T any](schema T) reply {
	return reply{payload: map[string]T{"capability": schema}}
}

// describe returns the whole schema, or an index of it if that is too large.
func (g *gateway) describe(all catalog.Catalog, c catalog.Capability) (reply, error) {
	whole := wholeSchema{summary: summary{c.Kind, c.Name, c.Description, g.ready(all, c), g.missingSecrets(c)}}
	for _, a := range c.Actions {
		whole.Actions = append(whole.Actions, catalog.Action{Name: a.Name, Description: a.Description, Args: a.Args})
	}
	if c.Kind == catalog.Agent {
		whole.Tools = &c.Tools
	} else if len(c.Actions) == 0 {
		whole.Args = c.Args
	}
	size, err := measure(whole)
	if err != nil {
		return reply{}, err
	}
	limit := g.sizeLimit()
	fits := (limit <= 0 || size <= limit) && !g.faults.On(fault.AlwaysDegrade)
	if fits || len(c.Actions) == 0 || g.faults.On(fault.NoDegrade) {
		return capabilityReply(whole), nil
	}
	index := schemaIndex{
		summary: whole.summary, Truncated: true, ActionCount: len(c.Actions), Actions: c.ActionNames(),
		Reason: fmt.Sprintf("the schema's size is %d, over the %d-byte limit", size, limit),
		Hint: fmt.Sprintf("Call capabilities with name='%s' and action='<one of actions>', or with search='<words>'. "+
			"There is no need to grep the manifest.", c.Name),
	}
	size, err = measure(index.Actions)
	if size > limit && !g.faults.On(fault.UnboundedIndex) {
		index.Actions, index.Hint = nil, fmt.Sprintf("Call capabilities with name='%s' and search='<words>'.", c.Name)
	}
	return capabilityReply(index), err
}

func measure[T any](value T) (int, error) {
	compact, err := reply{payload: value}.encode()
	if err != nil {
		return 0, err
	}
	text, err := spaced.Format(compact)
	return utf8.RuneCountInString(text), err
}

func (g *gateway) describeAction(c catalog.Capability, name string) reply {
	action, found := c.Action(name)
	if !found {
		unknown := g.unknownAction(c, name)
		unknown.Hint = fmt.Sprintf("Ask for one of did_you_mean, or call capabilities with name='%s' and search='<words>'.", c.Name)
		return reply{unknown, g.faults.On(fault.UnknownActionIsError)}
	}
	example := exampleCall{subjectOf(c.Kind, c.Name, name), "<an object of the args above>"}
	return capabilityReply(actionSchema{
		c.Kind, c.Name, action, map[string]exampleCall{"aat_run_" + string(c.Kind): example},
		"Spell each arg as it is here, with its hyphens.",
	})
}

func (g *gateway) unknownAction(c catalog.Capability, name string) unknownAction {
	return unknownAction{
		UnknownAction: name, Of: c.Name, Kind: c.Kind, ActionCount: len(c.Actions),
		DidYouMean: search.Suggest(name, c.ActionNames(), g.faults),
	}
}
