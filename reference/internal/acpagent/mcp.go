package acpagent

import (
	"github.com/coder/acp-go-sdk"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/mcpclient"
)

// mcpEntries leaves out the transports that initialize does not offer.
func (a *agent) mcpEntries(servers []acp.McpServer) map[string]mcpclient.Entry {
	if a.faults.On(fault.IgnoreSessionServers) {
		return nil
	}
	entries := map[string]mcpclient.Entry{}
	for _, server := range servers {
		values := map[string]string{}
		if s := server.Stdio; s != nil {
			for _, variable := range s.Env {
				values[variable.Name] = variable.Value
			}
			entries[s.Name] = mcpclient.Entry{Command: s.Command, Args: s.Args, Env: values}
		} else if s := server.Http; s != nil {
			for _, header := range s.Headers {
				values[header.Name] = header.Value
			}
			entries[s.Name] = mcpclient.Entry{URL: s.Url, Headers: values}
		}
	}
	return entries
}
