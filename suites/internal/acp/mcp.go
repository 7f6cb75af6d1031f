package acp

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/editor"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/suites/internal/agent"
)

var mcpBySession = MCPStdio.And(NewNeed("mcp.session", func(t *target.Target, section string) *Unmet {
	if t.MCPBySession(section) {
		return nil
	}
	return Lacking(report.Declared, section+".mcp.session", "the target file says that the agent takes no MCP servers from session/new")
}))

var mcpSessions = area{Name: "mcp", Needs: MCPStdio, Specs: specs{{
	Name: "session-servers", Catches: "ignore-session-servers", Basis: "Agent Client Protocol version 1, Session Setup: MCP Servers",
	Should: "The agent starts the stdio MCP server that session/new names.",
	Fix:    "connect to each server in mcpServers. An agent that has a switch for this, such as trust in the folder, needs it in the target file.",
	Run: func(ctx SpecContext, r *agent.Rig) {
		r.NameMCPInSession()
		s := r.AddMCPTool("notes").Server
		agent.Probe(ctx, r)
		Expect(r.Until(ctx, agent.StopDeadline, s.WasReached)).To(Hold("after session/new and a whole turn, the agent had not started the server"))
	},
}, {
	Name: "closed-session", Catches: "mcp-outlives-session mcp-left-running", Needs: mcpBySession, Owns: history.Survivor, Basis: onClosing + ", and " + agent.OnMCPShutdown,
	Should: "session/close ends the MCP servers of that session.",
	Fix:    agent.MCPShutdownFix,
	Run: func(ctx SpecContext, r *agent.Rig) {
		s, d := r.RunningMCPServer(ctx), driverOf(r)
		d.needsClose()
		d.result(ctx, "session/close", d.closeSession(d.session))
		r.ExpectExit(ctx, "session/close", s.IsProcess)
	},
}}}

func (d *driver) mcpServers() (servers []editor.MCPServer) {
	for _, e := range d.rig.SessionMCPServers() {
		servers = append(servers, editor.MCPServer{Name: e.Name, Command: e.Command, URL: e.URL, Headers: e.Headers})
	}
	return servers
}

// needsTransports comes before a session is opened, since an editor may name only what the agent has offered.
func (d *driver) needsTransports() {
	if !d.can.MCPHTTP && slices.ContainsFunc(d.rig.SessionMCPServers(), func(e agent.MCPEntry) bool { return e.URL != "" }) {
		NotOffered("the agent does not offer to reach MCP servers over HTTP")
	}
}
