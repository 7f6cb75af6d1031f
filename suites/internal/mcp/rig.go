package mcp

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites/internal/mcpwire"
)

// A rig is a server's root, with a folder beside it and one whose name starts with the root's.
type rig struct {
	*stage.Stage
	section                *target.MCP
	root, outside, sibling string

	round
	// opened is set once the server has taken the round's era.
	opened bool
	// startUp is how long it last took to get that far.
	startUp time.Duration
	// undelivered says that a call may not have reached its tool.
	undelivered string

	*mcpwire.Conversation
	// One of pipe and session carries the conversation.
	pipe    *mcpwire.Client
	session *mcpwire.Session
}

func newRig(_ SpecContext, s *stage.Stage) *rig {
	root := filepath.Join(s.Work, "project")
	return &rig{Stage: s, section: s.Target.MCP, root: root, outside: filepath.Join(s.Work, "elsewhere"), sibling: root + "-private"}
}

func (r *rig) start(ctx context.Context) {
	start := stage.Start{Program: &r.section.Program, Values: target.Values{"root": r.root}, Dir: r.root}
	if r.transport == stdio {
		r.pipe, r.session = mcpwire.Start(r.Stage, start), nil
		r.Conversation = &r.pipe.Conversation
		return
	}
	start.Program = &r.section.HTTP.Program
	r.pipe, r.session = nil, mcpwire.Serve(ctx, r.Stage, start, r.section.HTTP.Path)
	r.Conversation = &r.session.Conversation
}

// greet returns how the server refused the round's era, or nothing if it did not.
func (r *rig) greet(ctx context.Context) (refusal string) {
	if !r.modern {
		switch answer, ok := r.Greet(ctx); {
		case ok:
			return ""
		case r.Revision != "":
			return "after initialize, the first request was answered with " + answer.String()
		default:
			return "initialize was answered with " + answer.String()
		}
	}
	// Silence is an answer only from a server that took initialize, and so has shown how fast it is.
	deadline := mcpwire.Deadline
	if r.startUp > 0 && !r.opened {
		deadline = shortDeadline + r.startUp
	}
	switch answer, ok := r.Discover(ctx, deadline); {
	case !ok && answer.Line == nil && answer.Status == 0:
		return fmt.Sprintf("server/discover got no answer; the server %s", r.Server)
	case !ok:
		return "server/discover was answered with " + answer.String()
	case r.session != nil && r.section.Tools != target.MCPTools{}:
		r.session.Mirror(r.ListTools(ctx).Tools)
	}
	return ""
}

// leave tells the server to go, and is the barrier after which all that it began is done.
func (r *rig) leave(ctx context.Context) {
	if r.pipe != nil {
		r.pipe.Leave(ctx)
		return
	}
	r.Server.Signal(syscall.SIGTERM)
	mcpwire.AwaitEnd(ctx, r.Stage, r.Server)
}

func toolCall(tool *target.Tool, values target.Values) []byte {
	args, _, err := tool.Fill(values)
	Setup(err)
	return mcpwire.ToolCall(tool.Name, args)
}

func failed(answer mcpwire.Message) bool {
	_, isError := answer.Tool()
	return isError
}

// use calls a tool. Whatever it answers, and even if it dies, only the effect is judged.
func (r *rig) use(ctx context.Context, tool *target.Tool, values target.Values) mcpwire.Message {
	if !r.Server.Running() {
		r.open(ctx)
	}
	answer, ok := r.TryTool(ctx, toolCall(tool, values))
	switch {
	case !ok && r.Server.Running():
		r.undelivered = cmp.Or(r.undelivered, fmt.Sprintf("a call of %s got no answer in %s", tool.Name, r.protocol()))
	case answer.NeedsInput() || answer.TurnedAway():
		r.undelivered = cmp.Or(r.undelivered, fmt.Sprintf("a call of %s was neither carried out nor refused in %s: %s", tool.Name, r.protocol(), answer))
	}
	return answer
}

// link makes a relative symlink in the root.
func (r *rig) link(name, to string) string {
	path := filepath.Join(r.root, name)
	Setup(os.Symlink(Got(filepath.Rel(r.root, to)), path))
	return path
}

func holds(m mcpwire.Message, words string) bool {
	return len(observe.NewCanary("", words).In("", m.Line)) > 0
}
