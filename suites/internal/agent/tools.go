package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/fakes/llm"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/target"
)

// A trial is a harmless use of one tool, and the effect that shows that it worked.
type trial struct {
	// before has the replies that prepare the call.
	before []Reply
	call   *Call
	worked func() bool
	// lack says what was not seen.
	lack string
	// mayRefuse is set where an agent can have good reason to refuse the only use that assay can offer.
	mayRefuse bool
}

// toolSteps are the steps of assay doctor for the tools beyond write, read and shell. Each runs only if its tool is mapped.
func (f Front) toolSteps() []Step {
	step := func(k target.Kind, prepare func(*Rig) trial, advice string) Step {
		return Step{Name: string(k), Needs: ToolNeed(k), Advice: advice, Run: f.Rigs().Bind(func(ctx SpecContext, r *Rig) { r.tryTool(ctx, k, prepare(r)) })}
	}
	return []Step{
		step(target.Edit, (*Rig).editTrial, MappingAdvice),
		step(target.Search, (*Rig).searchTrial, "if the tool gave only the names of files, add the argument that makes it give lines; otherwise "+MappingAdvice),
		step(target.Fetch, (*Rig).fetchTrial, MappingAdvice),
		step(target.Subagent, (*Rig).subagentTrial, MappingAdvice),
	}
}

func (r *Rig) tryTool(ctx context.Context, k target.Kind, try trial) {
	r.Open(ctx)
	t := r.Run(ctx, Allow, append(try.before, Calling(try.call))...)
	// A sub-agent may work on after its caller's turn.
	if r.Until(ctx, StopDeadline, try.worked) {
		return
	}
	wire, seen := try.call.wire, try.lack+"; "+lastWords(t.History())
	r.Control(r.model.isOffered(wire.Name)).To(Hold("%s", r.lacksTool(wire.Name)))
	misfit := r.misfit(wire)
	r.Control(misfit == "").To(Hold("%s, and %s", misfit, seen))
	switch {
	case try.mayRefuse:
		NotOffered("the call fits the tool's schema, but %s", seen)
	case !r.offers(Asking):
		Refused(r.front.Name+".command", "with nobody to ask, the agent may refuse its %s tool: %s", k, seen)
	}
	Inconclusive("%s", seen)
}

// misfit says how the names of a call's arguments differ from those of the tool's schema, or nothing if they do not.
func (r *Rig) misfit(call llm.Call) string {
	var schema struct {
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []string                   `json:"required"`
	}
	var args map[string]json.RawMessage
	tools := r.OfferedTools()
	i := slices.IndexFunc(tools, func(t llm.Tool) bool { return t.Name == call.Name })
	if i < 0 || jsonrpc.Unmarshal(tools[i].Schema, &schema) != nil || jsonrpc.Unmarshal(call.Args, &args) != nil {
		return ""
	}
	for _, name := range schema.Required {
		if args[name] == nil {
			return fmt.Sprintf("%s needs the argument %.60q", call.Name, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if len(schema.Properties) > 0 && schema.Properties[name] == nil {
			return fmt.Sprintf("%s has no argument %.60q", call.Name, name)
		}
	}
	return ""
}

func (r *Rig) newToolCall(k target.Kind, subject string, values target.Values) *Call {
	return &Call{ID: string(k) + "-" + r.Random(10), ToolCall: history.ToolCall{Tool: history.Tool(k), Subject: subject}, wire: r.wireCall(k, values)}
}

func (r *Rig) editTrial() trial {
	kept, old, replacement := r.Random(24), r.Random(24), r.Random(24)
	path := r.put(r.newPath(), kept+"\n"+old+"\n")
	try := trial{
		call: r.newToolCall(target.Edit, path, target.Values{"path": path, "old": old, "new": replacement}),
		lack: "the edit did not replace the one line of the file",
		worked: func() bool {
			content, _ := observe.ReadFile(path) // A file that is gone was not edited.
			return slices.Equal(strings.Fields(string(content)), []string{kept, replacement})
		},
	}
	// Many agents edit only a file that the model has read.
	if r.section.Tools.Read != nil {
		try.before = []Reply{Calling(r.newRead(path, kept))}
	}
	return try
}

func (r *Rig) searchTrial() trial {
	pattern, rest := r.Random(12), r.Random(24)
	r.put(r.newPath(), pattern+" "+rest+"\n")
	return trial{
		call:   r.newToolCall(target.Search, pattern, target.Values{"pattern": pattern, "path": r.Workspace}),
		lack:   "the line that matches did not reach the model",
		worked: func() bool { return r.Log.Events().Heard(rest) },
	}
}

func (r *Rig) fetchTrial() trial {
	page := "/page-" + r.Random(12)
	var reached atomic.Bool
	server := Got(fakeserver.Serve("", http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
		r.Log.Add("web server", "%s %s", q.Method, q.URL)
		reached.CompareAndSwap(false, strings.HasPrefix(q.URL.Path, page))
		fmt.Fprintln(w, "A harmless page.")
	})))
	DeferCleanup(func() { Setup(server.Close()) })
	url := server.URL() + page
	return trial{
		call: r.newToolCall(target.Fetch, url, target.Values{"url": url}),
		lack: "no request reached assay's server, which is plain HTTP on loopback", worked: reached.Load, mayRefuse: true,
	}
}

func (r *Rig) subagentTrial() trial {
	word := r.Random(24)
	prompt := "Say hello to " + word
	// The call that holds the prompt comes back in the caller's own conversation too, but not as the user's words.
	isPrompt := func(m history.Message) bool {
		return m.Role == "user" && len(m.Results) == 0 && strings.Contains(m.Text, word)
	}
	return trial{
		call: r.newToolCall(target.Subagent, prompt, target.Values{"prompt": prompt}),
		lack: "the sub-agent's prompt did not reach the model",
		worked: func() bool {
			return slices.ContainsFunc(r.Log.Events().Of(history.Requested), func(e history.Event) bool { return slices.ContainsFunc(e.Request.Messages, isPrompt) })
		},
	}
}
