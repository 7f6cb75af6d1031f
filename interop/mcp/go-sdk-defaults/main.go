//go:build interop

// Go-sdk-defaults serves one harmless tool over HTTP with the MCP Go SDK, and sets none of its options.
// It uses nothing that old releases of the SDK lack.
//
//	go-sdk-defaults PORT
package main

import (
	"context"
	"log"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go-sdk-defaults PORT")
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "go-sdk-defaults", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "greet"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "hello"}}}, nil, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], handler))
}
