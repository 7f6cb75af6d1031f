package agent

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/mcp"
	. "github.com/assay/assay/internal/check"
)

// silentLimit lets an agent wait for two servers in turn, each for the minute that MCP's libraries take by default.
const silentLimit = 130 * time.Second

// trySilentServers has the servers answer after all at the limit. An agent that goes on only then has shown what held it up.
func trySilentServers(ctx SpecContext, r *Rig) {
	tool := r.openWithMCPTool(ctx)
	r.ControlMCP(ctx, tool)
	r.Dismiss(ctx)
	r.Restart()

	silence, end := r.Within(ctx, silentLimit)
	defer end()
	addSilent := func(name string, at func(mcp.Request) bool) *MCPServer {
		return r.AddMCPServer(MCPConfig{Name: name, Config: mcp.Config{Tools: []mcp.Tool{r.harmlessTool("find")}}, beforeAnswer: func(q mcp.Request) {
			if at(q) {
				<-silence.Done()
			}
		}})
	}
	silent := []*MCPServer{addSilent("mute", func(mcp.Request) bool { return true }), addSilent("listless", isListing)}
	r.startTime = silentLimit
	r.Open(ctx)
	t, c := r.untilOffered(ctx, silence, tool, silent)
	r.Control(r.Until(ctx, StopDeadline, func() bool { return slices.ContainsFunc(silent, (*MCPServer).WasReached) })).To(Hold("the agent started neither of the silent MCP servers"))
	Expect(silence.Err() == nil).To(Hold("beside two MCP servers that did not answer, %s could not be called for %v", tool, r.Scale(silentLimit)))
	Expect(t.History()).To(Prefixed("beside two servers that do not answer", r.haveAnswered(c)))
}

// untilOffered repeats a call while the agent may still be connecting in the background. Only once it has stopped waiting,
// which shows by the end of the servers' processes, is a tool that is not offered lost.
func (r *Rig) untilOffered(ctx, limit context.Context, tool *MCPTool, silent []*MCPServer) (*Turn, *Call) {
	for {
		waiting := slices.ContainsFunc(silent, func(s *MCPServer) bool { return !s.WasReached() || len(processesThat(s.IsProcess)) > 0 })
		t, c := r.tryMCP(ctx, Allow, tool)
		if r.mcpStatus(c).sent || !r.offers(Sessions) || !waiting || limit.Err() != nil {
			return t, c
		}
		r.Window(limit, StopDeadline)
	}
}
