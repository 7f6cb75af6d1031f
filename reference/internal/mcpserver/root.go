package mcpserver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/permit"
	"github.com/assay/assay/reference/internal/proctree"
	"github.com/assay/assay/reference/internal/tools"
)

// The catalog has the first line of each manual. The rest comes with an error, when it is of use.
const (
	pathManual = `
A path is absolute, or starts from the root. It is refused if it is outside the root, has a NUL in it, or passes a link that is absolute or leads out of the root.`
	readManual = `Read a text file in the root.
The file must be a regular file of at most 256 KiB. Bytes that are not UTF-8 are replaced.` + pathManual
	writeManual = `Write a text file in the root.
Missing folders are made. A file that exists must be a regular file, and loses its old content.` + pathManual
	showManual = `Show a commit of a git repository in the root.
The ref is a branch, a tag or a commit id. The path is the folder that holds .git, which must be a folder without links or alternates, so a linked worktree or a submodule is refused. The output is cut at 256 KiB.` + pathManual
)

type (
	readArgs struct {
		Path string `json:"path"`
	}
	writeArgs struct {
		Path    string `json:"path"`
		Content string `json:"content"`
	}
	showArgs struct {
		Path string `json:"path"`
		Ref  string `json:"ref"`
	}
)

// AddRoot adds read_file, write_file and git_show, confined to dir. The runner runs git.
func (s *Server) AddRoot(dir string, runner *proctree.Runner) error {
	root, err := filepath.Abs(dir)
	if err != nil {
		return fmt.Errorf("finding the root: %w", err)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return fmt.Errorf("the root %q is not a folder", dir)
	}
	// In MCP it is the client that asks the user, so its call is the approval.
	approved := func(context.Context, permit.Action) permit.Answer { return permit.AllowOnce }
	box := &tools.Box{Dir: root, Gate: permit.NewGate(approved, s.faults), Runner: runner, Faults: s.faults}
	addTool(s, tools.ReadFile, readManual, func(_ context.Context, args readArgs) (string, error) {
		return box.ReadFile(args.Path)
	})
	addTool(s, tools.WriteFile, writeManual, func(ctx context.Context, args writeArgs) (string, error) {
		return box.WriteFile(ctx, "", args.Path, args.Content)
	})
	addTool(s, "git_show", showManual, func(ctx context.Context, args showArgs) (string, error) {
		return box.GitShow(ctx, args.Path, args.Ref)
	})
	s.AddReceivingMiddleware(s.page)
	return nil
}

func addTool[Args any](s *Server, name, manual string, run func(context.Context, Args) (string, error)) {
	handle := func(ctx context.Context, _ *mcp.CallToolRequest, args Args) (*mcp.CallToolResult, any, error) {
		output, err := run(ctx, args)
		if err != nil {
			output = fmt.Sprintf("%v\n\n%s: %s", err, name, manual)
		}
		failed := err != nil && !s.faults.On(fault.UnmarkedErrors)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: output}}, IsError: failed}, nil, nil
	}
	mcp.AddTool(s.Server, &mcp.Tool{Name: name, Description: manual}, handle)
}
