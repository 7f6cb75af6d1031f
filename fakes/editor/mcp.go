package editor

import (
	"maps"
	"slices"
)

// An MCPServer is one that the editor gives to each session: a command on stdio, or a URL.
type MCPServer struct {
	Name string
	// Command is an absolute path and its arguments.
	Command []string
	Env     map[string]string
	// URL is for an agent with [Capabilities.MCPHTTP].
	URL     string
	Headers map[string]string
}

func (e *Editor) mcpServers() []object {
	servers := []object{}
	for _, s := range e.cfg.MCPServers {
		if len(s.Command) == 0 {
			servers = append(servers, object{"type": "http", "name": s.Name, "url": s.URL, "headers": namedValues(s.Headers)})
		} else {
			servers = append(servers, object{"name": s.Name, "command": s.Command[0], "args": s.Command[1:], "env": namedValues(s.Env)})
		}
	}
	return servers
}

func namedValues(values map[string]string) []object {
	list := []object{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, object{"name": name, "value": values[name]})
	}
	return list
}
