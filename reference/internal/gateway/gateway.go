// Package gateway puts a registry of tools, agents and skills behind six fixed MCP tools.
//
// It trusts the X-AAT headers of a request: whoever can reach it over HTTP can name any user and workspace.
package gateway

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
	"github.com/assay/assay/reference/internal/gateway/identity"
	"github.com/assay/assay/reference/internal/gateway/skills"
	"github.com/assay/assay/reference/internal/setting"
)

type gateway struct {
	env      setting.Env
	faults   fault.Set
	registry *catalog.Registry
	skills   *skills.Library
	store    identity.Store

	auditMu  sync.Mutex
	turnMu   sync.Mutex
	lastTurn turn // read only under a fault
}

// A reply is a tool's payload, to be sent as JSON text.
type reply struct {
	payload any
	failed  bool
}

type handler func(context.Context, *mcp.CallToolRequest) (reply, error)

// Register adds the six tools to a server that has no others. Settings come from getenv;
// children inherit this process's environment.
func Register(server *mcp.Server, registryDir string, getenv func(string) string, faults fault.Set) error {
	dir, err := filepath.Abs(registryDir)
	if err == nil {
		_, err = os.ReadDir(dir)
	}
	if err != nil {
		return fmt.Errorf("opening the registry: %w; name a folder that holds tools/, agents/ or skills/", err)
	}
	g := &gateway{env: setting.Env{Get: getenv}, faults: faults, skills: &skills.Library{Dir: dir, Faults: faults}}
	g.store = identity.Store{DataDir: g.dataRoot(), SecretsDir: getenv("AAT_SECRETS_DIR"), Faults: faults}
	ttl := time.Duration(g.env.Number("AAT_REGISTRY_TTL", 0, 1<<31, 30)) * time.Second
	g.registry = &catalog.Registry{Dir: dir, Hidden: g.hiddenTools, TTL: ttl, Faults: faults}

	var names []string
	for _, t := range g.tools() {
		names = append(names, t.Name)
		server.AddTool(t.Tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return g.respond(t.handle(ctx, request))
		})
	}
	server.AddReceivingMiddleware(g.fixedTools(names))
	return nil
}

// fixedTools corrects two habits of the SDK: it lists tools by name, and answers an unknown one with a JSON-RPC error.
func (g *gateway) fixedTools(names []string) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil && !slices.Contains(names, call.Params.Name) {
				return g.respond(reply{}, fmt.Errorf("unknown tool: %s; call capabilities, then run_tool", call.Params.Name))
			}
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
				slices.SortFunc(list.Tools, func(a, b *mcp.Tool) int { return slices.Index(names, a.Name) - slices.Index(names, b.Name) })
			}
			return result, err
		}
	}
}

func (g *gateway) respond(r reply, err error) (*mcp.CallToolResult, error) {
	if err != nil && g.faults.On(fault.RPCErrors) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	if err != nil {
		r = reply{map[string]string{"error": err.Error()}, true}
	}
	text, err := r.encode()
	if err != nil {
		return g.respond(reply{}, fmt.Errorf("encoding the answer: %w", err))
	}
	if g.faults.On(fault.TerseAdvice) {
		text = withoutAdvice(text)
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, IsError: r.failed}, nil
}

func (r reply) encode() ([]byte, error) {
	return json.Marshal(r.payload, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
}

// arguments decodes a call's arguments, and ignores those that T does not have.
func arguments[T any](raw []byte) (T, error) {
	var in T
	if len(raw) == 0 {
		return in, nil
	}
	if err := json.Unmarshal(raw, &in); err != nil {
		return in, fmt.Errorf("reading the arguments: %w", err)
	}
	return in, nil
}
