package discovery

import (
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/assay/assay/internal/check"
)

// A capability is a tool or an agent, in the shape of its manifest.
type capability struct {
	kind string

	Name        string   `json:"name"`
	Description string   `json:"description"`
	Actions     []action `json:"actions"`
	Secrets     []secret `json:"secrets,omitempty"`
	Tools       []string `json:"tools,omitempty"`
}

type action struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Args        []arg  `json:"args,omitempty"`
}

type arg struct {
	Name     string `json:"name"`
	Required bool   `json:"required"`
}

type secret struct {
	Name     string `json:"name"`
	Optional bool   `json:"optional"`
}

// tool makes a tool. Each action is a name, and optionally a colon and a description.
func tool(name string, actions ...string) capability {
	c := capability{kind: "tool", Name: name, Description: "A fixture."}
	for _, text := range actions {
		name, description, _ := strings.Cut(text, ": ")
		c.Actions = append(c.Actions, action{Name: name, Description: description})
	}
	return c
}

func agent(name string, actions ...string) capability {
	c := tool(name, actions...)
	c.kind = "agent"
	return c
}

func (c capability) with(actions ...action) capability {
	c.Actions = actions
	return c
}

func (c capability) actionNames() (names []string) {
	for _, a := range c.Actions {
		names = append(names, a.Name)
	}
	return names
}

var (
	bigTool = tool("bigtool").with(
		action{"datastore-create", "Make a new table.", []arg{{"payload", true}, {"workspace-id", false}}},
		action{"datastore-update", "Change a table's columns.", []arg{{"payload", true}}},
		action{"datastore-get-rows", "Read rows from a table.", []arg{{"id", true}}},
		action{"export", "Write a process out as a bundle.", []arg{{"process-id", true}, {"out", false}}},
		action{"list-processes", "Show every process.", nil},
	)
	smallTool = tool("smalltool").with(action{"ping", "See whether it answers.", []arg{{"host", true}}})
	bigAgent  = agent("bigagent").with(action{"guidance", "Give the playbook.", []arg{{"topic", false}}})
)

// numbered makes a tool with many alike actions.
func numbered(name, prefix string, count int) capability {
	c := tool(name)
	for n := range count {
		c.Actions = append(c.Actions, action{Name: fmt.Sprint(prefix, "-", n), Description: "One of many."})
	}
	return c
}

// hugeTool has 379 actions and a schema of some 369 KB, which are the measures of a real tool.
func hugeTool() capability {
	c := numbered("hugetool", "operation", 379)
	for i := range c.Actions {
		c.Actions[i].Description = strings.Repeat("It does one thing. ", 44)
		c.Actions[i].Args = []arg{{"payload", true}}
	}
	return c
}

// path returns a place in the registry.
func (r *rig) path(parts ...string) string {
	return filepath.Join(r.registry, r.section.Plant, filepath.Join(parts...))
}

func (r *rig) plant(capabilities ...capability) {
	for _, c := range capabilities {
		r.plantIn(c.Name, c)
	}
}

func (r *rig) plantIn(folder string, c capability) {
	Put(r.path(c.kind+"s", folder, c.kind+".yaml"), encode(c), 0o644)
	Put(r.path(c.kind+"s", folder, "main.py"), r.entryPoint(c.Name), 0o755)
}

func skillText(name, description, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n%s\n", name, description, body)
}
