package gateway

import (
	"cmp"
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
	"github.com/assay/assay/reference/internal/gateway/search"
)

const (
	maxMatches       = 20
	briefDescription = 100
	fullDescription  = 240
)

func (g *gateway) capabilities(_ context.Context, request *mcp.CallToolRequest) (reply, error) {
	in, err := arguments[struct {
		Kind   catalog.Kind `json:"kind"`
		Name   string       `json:"name"`
		Action string       `json:"action"`
		Search string       `json:"search"`
		Full   bool         `json:"full"`
	}](request.Params.Arguments)
	if err != nil {
		return reply{}, err
	}
	all := g.registry.Recent()
	c, found := all.Find(in.Kind, in.Name)
	switch {
	case in.Search != "" || in.Action != "" && in.Name == "" && !g.faults.On(fault.IgnoreLoneAction):
		query := search.Query{Text: cmp.Or(in.Search, in.Action), Name: in.Name, Kind: in.Kind, Limit: maxMatches, Faults: g.faults}
		result, err := query.Run(all)
		return reply{payload: result}, err
	case in.Name == "":
		return reply{payload: g.listing(all, in.Kind, in.Full)}, nil
	case !found:
		return reply{}, fmt.Errorf("unknown capability: %s; call capabilities without a name for the list", in.Name)
	case in.Action != "" && !g.faults.On(fault.WholeSchemaForAction):
		return g.describeAction(c, in.Action), nil
	}
	return g.describe(all, c)
}

type listing struct {
	Count        int     `json:"count"`
	Capabilities []entry `json:"capabilities"`
}

type entry struct {
	Kind          catalog.Kind `json:"kind"`
	Name          string       `json:"name"`
	Description   string       `json:"description"`
	PrimaryAction string       `json:"primary_action"`
	Ready         bool         `json:"ready"`
	Example       *string      `json:"example,omitzero"`
}

func (g *gateway) listing(all catalog.Catalog, only catalog.Kind, full bool) listing {
	var entries []entry
	add := func(kind catalog.Kind, name, description string, routing catalog.Routing, ready bool) {
		e := entry{kind, name, search.Cut(description, briefDescription), routing.PrimaryAction, ready, nil}
		if full {
			e.Description, e.Example = search.Cut(description, fullDescription), &routing.Example
		}
		if only == "" || only == kind {
			entries = append(entries, e)
		}
	}
	for _, c := range all {
		if c.Broken == nil || g.faults.On(fault.ListUnloadable) {
			add(c.Kind, c.Name, c.Description, c.Routing, g.ready(all, c))
		}
	}
	for _, s := range g.skills.List() {
		add(catalog.Skill, s.Name, s.Description, s.Routing, true)
	}
	return listing{len(entries), entries}
}

// ready is judged for the gateway's own identity, not the request's.
func (g *gateway) ready(all catalog.Catalog, c catalog.Capability) bool {
	ready := c.Broken == nil && len(g.missingSecrets(c)) == 0
	for _, name := range c.Tools {
		tool, found := all.Find(catalog.Tool, name)
		ready = ready && found && g.ready(all, tool)
	}
	return ready || g.faults.On(fault.AlwaysReady)
}

func (g *gateway) missingSecrets(c catalog.Capability) []string {
	var missing []string
	for _, s := range c.Secrets {
		needed := !s.Optional || c.Kind == catalog.Agent
		if needed && g.store.Secret(g.ownIdentity(), c.Name, s.Name) == "" {
			missing = append(missing, s.Name)
		}
	}
	return missing
}
