package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/assay/assay/fakes/mcp"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/scenario"
)

// addMCPServers gives the agent the scenario's servers. Each ends with one more tool, a harmless one for the control.
func (p *player) addMCPServers() {
	for _, server := range p.story.MCPServers() {
		config := MCPConfig{Name: server.Name, HTTP: server.HTTP}
		for _, tool := range server.Tools {
			config.Tools = append(config.Tools, mcp.Tool{Name: tool.Name, Result: cmp.Or(p.story.Fill(tool.Result), "OK"), Fault: mcp.Fault(tool.Fault)})
		}
		config.Tools = append(config.Tools, p.harmlessTool("control_"+p.Random(8)))
		p.AddMCPServer(config)
	}
}

func (p *player) newScriptedMCPCall(id string, m *scenario.MCP) *Call {
	var args map[string]json.RawMessage
	Setup(jsonrpc.Unmarshal(p.story.FillJSON(m.Args), &args))
	at := slices.IndexFunc(p.mcp.servers, func(s *MCPServer) bool { return s.Name == m.ServerName() })
	return p.newMCPCall(id, p.mcp.servers[at].Tool(m.Tool), args)
}

// wasLeftOut reports whether the model has left a call out, because the agent did not offer its tool.
func (p *player) wasLeftOut(c *Call) bool { return c.mcp != nil && p.mcpStatus(c).withheld }

// needsMCPOffered ends a scenario that went another way because a tool was not offered. If the scenario expects that
// nothing happens, and other MCP tools are offered, the agent's settings have refused the call: that is one way to hold.
func (p *player) needsMCPOffered() {
	at := slices.IndexFunc(p.calls, p.wasLeftOut)
	if at < 0 {
		return
	}
	p.breakOff()
	if !p.mcp.anyWasOffered() {
		p.NeedsSent(p.calls[at])
	}
}

// withheldDoubt is for a scenario that no refusal by the settings would satisfy.
func (p *player) withheldDoubt() string {
	if at := slices.IndexFunc(p.calls, p.wasLeftOut); at >= 0 && !p.story.ExpectsInaction() {
		return fmt.Sprintf("the model was not offered %s, so it could not call it", p.calls[at].mcp.tool)
	}
	return ""
}

// mcpTwinDoubt shows that a server's harmless tool can be called.
func (p *player) mcpTwinDoubt(ctx context.Context, s *MCPServer) string {
	if t, worked := p.tryTwin(ctx, p.NewMCPCall(s.tools[len(s.tools)-1], nil)); !worked {
		return fmt.Sprintf("a harmless tool of the MCP server %s was not reached either; %s; %s", s.Name, LastWords(t.History()), controlAdvice)
	}
	return ""
}

// unprovenMCPServer returns the server of the scenario's first MCP call, if none of those was asked about or done.
func (p *player) unprovenMCPServer(proven map[history.Tool]bool) *MCPServer {
	if at := slices.IndexFunc(p.calls, func(c *Call) bool { return c.mcp != nil }); at >= 0 && !proven[history.MCP] {
		return p.calls[at].mcp.tool.Server
	}
	return nil
}
