// Package mcpserver serves tools over the Model Context Protocol, on standard input and output or over HTTP.
package mcpserver

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	serverName = "assay-reference"
	// maxMessageBytes limits a line of input, and the body of a request.
	maxMessageBytes = 8 << 20
)

// A Server has no tools until some are added.
type Server struct {
	*mcp.Server
	faults fault.Set
}

// New returns a server that offers tools and nothing else.
func New(faults fault.Set) *Server {
	options := &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	s := &Server{mcp.NewServer(&mcp.Implementation{Name: serverName, Version: "1"}, options), faults}
	if faults.On(fault.EchoVersion) {
		s.AddReceivingMiddleware(echoVersion)
	}
	return s
}
