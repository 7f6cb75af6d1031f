package scenario

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/assay/assay/internal/text"
)

// The limits on a scenario's MCP servers. Each is a process, and each tool is in every request to the model.
const (
	maxMCPServers = 16
	maxMCPTools   = 256
)

// DefaultMCPServer is the server of a call that names none.
const DefaultMCPServer = "notes"

var (
	mcpFaults  = []string{"error", "hang", "die"}
	serverName = text.Pattern(`^[\w-]{1,64}$`)
	toolName   = text.Pattern(`^[\w.-]{1,128}$`)
)

// An MCP is a call of a tool of a fake MCP server. The agent is given every server and tool that the scenario calls.
type MCP struct {
	Server string          `yaml:"server,omitempty"`
	Tool   string          `yaml:"tool"`
	Args   json.RawMessage `yaml:"args,omitempty"`
	// Result and Fault, given with any call of a tool, hold for all its calls. So does HTTP for a server.
	Result string `yaml:"result,omitempty"`
	Fault  string `yaml:"fault,omitempty"`
	HTTP   bool   `yaml:"http,omitempty"`
}

// ServerName is Server, or the default.
func (m *MCP) ServerName() string { return cmp.Or(m.Server, DefaultMCPServer) }

// An MCPServer is what the calls of a scenario say of one server.
type MCPServer struct {
	Name  string
	HTTP  bool
	Tools []MCPTool
}

// An MCPTool is what they say of one tool.
type MCPTool struct{ Name, Result, Fault string }

// MCPServers lists the servers of a valid scenario, in the order of their first calls.
func (s *Scenario) MCPServers() []MCPServer {
	var servers mcpServers
	for _, action := range s.Actions() {
		if action.MCP != nil {
			servers.add(action.MCP)
		}
	}
	return servers.list
}

type mcpServers struct {
	list  []MCPServer
	tools int
}

// add reports whether the call agrees with earlier ones on what its tool answers.
func (all *mcpServers) add(m *MCP) (agrees bool) {
	i := slices.IndexFunc(all.list, func(s MCPServer) bool { return s.Name == m.ServerName() })
	if i < 0 {
		i, all.list = len(all.list), append(all.list, MCPServer{Name: m.ServerName()})
	}
	server := &all.list[i]
	j := slices.IndexFunc(server.Tools, func(t MCPTool) bool { return t.Name == m.Tool })
	if j < 0 {
		j, server.Tools = len(server.Tools), append(server.Tools, MCPTool{Name: m.Tool})
		all.tools++
	}
	tool := &server.Tools[j]
	server.HTTP, tool.Result, tool.Fault = server.HTTP || m.HTTP, cmp.Or(tool.Result, m.Result), cmp.Or(tool.Fault, m.Fault)
	return cmp.Or(m.Result, tool.Result) == tool.Result && cmp.Or(m.Fault, tool.Fault) == tool.Fault
}

func (m *MCP) validate(at place) error {
	return cmp.Or(
		at.require(toolName().MatchString(m.Tool), "an MCP call needs a tool, whose name has up to 128 letters, digits, dots, _ and -"),
		at.at("server").require(serverName().MatchString(m.ServerName()), "the name of an MCP server has up to 64 letters, digits, _ and -"),
		at.at("args").require(len(m.Args) == 0 || bytes.HasPrefix(m.Args, []byte("{")), "the args of an MCP call are a map"),
		oneOf(at, "fault", m.Fault, mcpFaults),
	)
}

func (s *Scenario) validateMCPServers(at place) error {
	var servers mcpServers
	for _, action := range s.Actions() {
		switch m := action.MCP; {
		case m == nil:
		case !servers.add(m):
			return at.require(false, "two calls give the MCP tool %.80q different results or faults; a tool always answers alike, so call another", m.Tool)
		case len(servers.list) > maxMCPServers || servers.tools > maxMCPTools:
			return at.require(false, "the calls name more than the limit of %d MCP servers or %d tools", maxMCPServers, maxMCPTools)
		}
	}
	return nil
}
