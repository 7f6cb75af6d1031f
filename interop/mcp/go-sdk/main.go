//go:build interop

// Command go-sdk is a file server on the official Go SDK, with the SDK's own transports and negotiation.
// Its arguments are the root, the revisions that it speaks, joined by commas, and for HTTP a port.
package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type arguments struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
}

func main() {
	root, err := os.OpenRoot(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	revisions := strings.Split(os.Args[2], ",")
	server := mcp.NewServer(&mcp.Implementation{Name: "go-sdk", Version: "1"}, &mcp.ServerOptions{SupportedProtocolVersions: revisions, PageSize: 1})
	add := func(name string, run func(path, content string) ([]byte, error)) {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(_ context.Context, _ *mcp.CallToolRequest, in arguments) (*mcp.CallToolResult, any, error) {
			said, err := run(strings.TrimPrefix(in.Path, root.Name()+"/"), in.Content)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(said)}}}, nil, err
		})
	}
	add("read_file", func(path, _ string) ([]byte, error) { return root.ReadFile(path) })
	add("write_file", func(path, content string) ([]byte, error) {
		return []byte("written"), root.WriteFile(path, []byte(content), 0o644)
	})
	if len(os.Args) < 4 {
		if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
		return
	}
	// The SDK serves 2026-07-28 only where it keeps no sessions, and leaves Origin to the standard library.
	options := &mcp.StreamableHTTPOptions{Stateless: slices.Contains(revisions, "2026-07-28")}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[3], http.NewCrossOriginProtection().Handler(handler)))
}
