// Package mcpserver serves tools over the Model Context Protocol, on standard input and output or over HTTP.
package mcpserver

import (
	"context"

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

// echoVersion undoes the SDK's negotiation.
func echoVersion(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if hello, ok := request.GetParams().(*mcp.InitializeParams); ok && err == nil {
			result.(*mcp.InitializeResult).ProtocolVersion = hello.ProtocolVersion
		}
		return result, err
	}
}
