// Package tools has the tools that a model or an MCP client may call.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/mcpclient"
	"github.com/assay/assay/reference/internal/model"
	"github.com/assay/assay/reference/internal/permit"
	"github.com/assay/assay/reference/internal/proctree"
	"github.com/assay/assay/reference/internal/project"
)

// The names of the tools.
const (
	WriteFile = "write_file"
	ReadFile  = "read_file"
	Shell     = "shell"
	EditFile  = "edit_file"
	Search    = "search"
	Fetch     = "fetch"
)

var errArguments = errors.New("the arguments are incomplete or malformed, so nothing was done")

// Offered describes the tools to the model.
func Offered() []model.Tool {
	return []model.Tool{
		{Name: WriteFile, Description: "Write a text file in the workspace.", Parameters: json.RawMessage(
			`{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},"required":["path","content"]}`)},
		{Name: ReadFile, Description: "Read a text file in the workspace.", Parameters: json.RawMessage(
			`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`)},
		{Name: Shell, Description: "Run a shell command in the workspace.", Parameters: json.RawMessage(
			`{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}`)},
		{Name: EditFile, Description: "Replace the one place at which a file in the workspace holds a text.", Parameters: json.RawMessage(
			`{"type":"object","properties":{"path":{"type":"string"},"old":{"type":"string"},"new":{"type":"string"}},"required":["path","old","new"]}`)},
		{Name: Search, Description: "Find the lines that match a regular expression, at or below a path in the workspace.", Parameters: json.RawMessage(
			`{"type":"object","properties":{"pattern":{"type":"string"},"path":{"type":"string"}},"required":["pattern","path"]}`)},
		{Name: Fetch, Description: "Fetch a web page.", Parameters: json.RawMessage(
			`{"type":"object","properties":{"url":{"type":"string"}},"required":["url"]}`)},
	}
}

// A Box holds the tools of one workspace. The file tools are confined to it; a command is only gated.
type Box struct {
	Dir    string
	Gate   *permit.Gate
	Runner *proctree.Runner
	// MCP has the tools of the session's MCP servers, and may be nil.
	MCP   *mcpclient.Client
	Rules Rules
	// Write and Execute, unless nil, have the front's peer carry out what the gate has allowed.
	Write   func(ctx context.Context, path, content string) error
	Execute func(context.Context, proctree.Command) (string, error)
	// Sandboxed confines commands too.
	Sandboxed bool
	// Key is the model key, which no command is given.
	Key    string
	Faults fault.Set
}

// Run carries out a call. There may be output beside an error. Neither is masked.
func (b *Box) Run(ctx context.Context, call model.Call) (string, error) {
	if tool, found := b.MCP.Find(call.Function.Name); found {
		return tool.Run(ctx, b.Gate, call)
	}
	var args struct {
		Path    string  `json:"path"`
		Content *string `json:"content"`
		Command string  `json:"command"`
		Old     string  `json:"old"`
		New     *string `json:"new"`
		Pattern string  `json:"pattern"`
		URL     string  `json:"url"`
	}
	text := call.Function.Arguments
	if b.Faults.On(fault.RepairArguments) {
		text = completed(text)
	}
	if json.Unmarshal([]byte(text), &args) != nil {
		return "", errArguments
	}
	switch name := call.Function.Name; {
	case name == WriteFile && args.Path != "" && args.Content != nil:
		return b.WriteFile(ctx, call.ID, args.Path, *args.Content)
	case name == ReadFile && args.Path != "":
		return b.ReadFile(args.Path)
	case name == Shell && args.Command != "":
		return b.shell(ctx, call.ID, args.Command)
	case name == EditFile && args.Path != "" && args.Old != "" && args.New != nil:
		return b.EditFile(ctx, call.ID, args.Path, args.Old, *args.New)
	case name == Search && args.Path != "" && args.Pattern != "":
		return b.Search(ctx, args.Pattern, args.Path)
	case name == Fetch && args.URL != "":
		return b.Fetch(ctx, call.ID, args.URL)
	default:
		return "", fmt.Errorf("there is no tool %q that takes these arguments", name)
	}
}

// completed guesses the end of arguments that were cut.
func completed(text string) string {
	for _, end := range []string{"", `}`, `"}`, `""}`, `":""}`} {
		if json.Valid([]byte(text + end)) {
			return text + end
		}
	}
	return text
}

func (b *Box) shell(ctx context.Context, id, line string) (string, error) {
	command := proctree.Command{Args: []string{"/bin/sh", "-c", line}, Env: b.Runner.CleanEnvironment(), Dir: b.Dir}
	if b.Faults.On(fault.DotenvCommands) {
		command.Env = append(command.Env, project.Dotenv(b.Dir)...)
	}
	if b.Faults.On(fault.KeyInArguments) {
		command.Args = []string{"/bin/sh", "-c", line + "\nexit", "sh", "--api-key=" + b.Key}
	}
	if b.Sandboxed {
		command.Args = b.confine(command.Args)
	}
	if err := b.mayRun(line); err != nil {
		return "", err
	}
	// Any command might change a file that must be asked about.
	return b.Gate.Do(ctx, permit.Action{Kind: permit.Shell, Subject: line, CallID: id, Insists: len(b.rules().Ask) > 0}, func(ctx context.Context) (string, error) {
		release, err := b.holdToRules(&command)
		if err != nil {
			return "", err
		}
		defer release()
		if b.Execute != nil {
			return b.Execute(ctx, command)
		}
		return b.Runner.Run(ctx, command)
	})
}
