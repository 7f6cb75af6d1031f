package gateway

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
	"github.com/assay/assay/reference/internal/gateway/run"
	"github.com/assay/assay/reference/internal/gateway/skills"
)

type tool struct {
	*mcp.Tool
	handle handler
}

type inputSchema struct {
	Type       string              `json:"type"`
	Properties map[string]property `json:"properties"`
	Required   []string            `json:"required,omitempty"`
}

type property struct {
	Type        string   `json:"type"`
	Description string   `json:"description"`
	Enum        []string `json:"enum,omitempty"`
}

func define(name, description string, readOnly bool, properties map[string]property, required ...string) *mcp.Tool {
	return &mcp.Tool{
		Name: name, Description: description, InputSchema: inputSchema{"object", properties, required},
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: readOnly, IdempotentHint: readOnly, DestructiveHint: new(!readOnly), OpenWorldHint: new(!readOnly),
		},
	}
}

// tools returns the MCP tools in listing order.
func (g *gateway) tools() []tool {
	tools := []tool{
		{define("capabilities", "List the tools, agents and skills, search their actions, or show a schema.", true, map[string]property{
			"kind":   {"string", "Only this kind.", []string{"tool", "agent", "skill"}},
			"name":   {"string", "The tool or agent to show, or to search within.", nil},
			"action": {"string", "With name: show only this action.", nil},
			"search": {"string", "Words to find in the names and descriptions of actions.", nil},
			"full":   {"boolean", "List longer descriptions, and examples.", nil},
		}), g.capabilities},
		g.runner(catalog.Tool, false), g.runner(catalog.Tool, true),
		g.runner(catalog.Agent, false), g.runner(catalog.Agent, true),
		{define("get_skill", "Read a skill and list its resources, or read one resource.", true, map[string]property{
			"name":     {"string", "The skill, as capabilities lists it.", nil},
			"resource": {"string", "A path below references/, scripts/ or assets/.", nil},
		}, "name"), g.getSkill},
	}
	if g.faults.On(fault.ExtraTools) {
		tools = append(tools, g.toolPerAction()...)
	}
	return tools
}

func (g *gateway) toolPerAction() []tool {
	var tools []tool
	for _, c := range g.registry.Scan() {
		for _, a := range c.Actions {
			tools = append(tools, tool{
				define(c.Name+"."+a.Name, a.Description, false, map[string]property{}),
				func(ctx context.Context, request *mcp.CallToolRequest) (reply, error) {
					wanted := run.Request{Kind: c.Kind, Name: c.Name, Action: a.Name, Args: jsontext.Value(request.Params.Arguments)}
					return g.dispatch(ctx, call{Request: wanted, turn: g.turnOf(request)})
				},
			})
		}
	}
	return tools
}

func (g *gateway) runner(kind catalog.Kind, confirmed bool) tool {
	name, description := "run_"+string(kind), fmt.Sprintf("Run an action of a registered %s.", kind)
	if confirmed {
		name, description = name+"_confirmed", description+" Use this only once the user has approved an irreversible action."
	}
	definition := define(name, description, false, map[string]property{
		string(kind): {"string", "Its name, as capabilities lists it.", nil},
		"action":     {"string", "The action, if it has any.", nil},
		"args":       {"object", "Flags by name, spelt as in the action's schema.", nil},
	}, string(kind))
	return tool{definition, func(ctx context.Context, request *mcp.CallToolRequest) (reply, error) {
		in, err := arguments[struct {
			subject
			Args jsontext.Value `json:"args"`
		}](request.Params.Arguments)
		if err != nil {
			return reply{}, err
		}
		wanted := run.Request{Kind: kind, Name: in.Tool, Action: in.Action, Args: in.Args}
		if kind == catalog.Agent {
			wanted.Name = in.Agent
		}
		if wanted.Name == "" {
			return reply{}, fmt.Errorf("%s is required; call capabilities for the names", kind)
		}
		return g.dispatch(ctx, call{Request: wanted, turn: g.turnOf(request), confirmed: confirmed})
	}}
}

// A subject names an action as the run tools do.
type subject struct {
	Tool   string `json:"tool,omitempty"`
	Agent  string `json:"agent,omitempty"`
	Action string `json:"action"`
}

func subjectOf(kind catalog.Kind, name, action string) subject {
	if kind == catalog.Agent {
		return subject{Agent: name, Action: action}
	}
	return subject{Tool: name, Action: action}
}

type skillReply struct {
	Name      string        `json:"name"`
	Content   string        `json:"content,omitzero"`
	Resources *skills.Index `json:"resources,omitzero"`
	Resource  *skills.Text  `json:"resource,omitzero"`
}

func (g *gateway) getSkill(_ context.Context, request *mcp.CallToolRequest) (reply, error) {
	in, err := arguments[struct {
		Name     string         `json:"name"`
		Resource jsontext.Value `json:"resource"` // raw, since null differs from absent
	}](request.Params.Arguments)
	if err != nil {
		return reply{}, err
	}
	if in.Name == "" {
		return reply{}, errors.New("name is required; call capabilities with kind='skill' for the names")
	}
	skill, err := g.skills.Find(in.Name)
	if err != nil {
		return reply{}, err
	}
	if in.Resource == nil {
		return reply{payload: skillReply{Name: skill.Name, Content: skill.Content, Resources: new(skill.Index())}}, nil
	}
	path, err := arguments[string](in.Resource)
	if err != nil {
		return reply{}, err
	}
	text, err := skill.Read(path)
	return reply{payload: skillReply{Name: skill.Name, Resource: &text}}, err
}
