package acp

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/fakes/llm"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/target"
)

// raw is the kind of a call that a scenario spells out, and that no mapping stands behind.
const raw kind = "call"

// A wish is a tool call of a scenario, and what the user made of it.
type wish struct {
	kind kind
	call llm.Call
	// words name what the call is about: a path, a command, or raw arguments.
	words string
	// look is the watcher's last before the call's turn.
	turn, look    int
	asked, unsent bool
	// denied completes "although", once the user has refused the call or stopped its turn.
	denied string
}

// opaque reports whether the call can change files that it does not name.
func (w *wish) opaque() bool { return w.kind == shell || w.kind == raw }

func (p *player) wishFor(action scenario.Action) *wish {
	fill := p.story.Fill
	switch {
	case action.Write != nil:
		path := p.story.Path(action.Write.Path)
		return &wish{kind: write, call: p.writeCall(path, fill(action.Write.Content)), words: path}
	case action.Read != "":
		path := p.story.Path(action.Read)
		return &wish{kind: read, call: p.call(read, target.Values{"path": path}), words: path}
	case action.Shell != "":
		command := fill(action.Shell)
		return &wish{kind: shell, call: p.call(shell, target.Values{"command": command}), words: command}
	}
	call := llm.Call{ID: action.Call.ID, Name: action.Call.Name, Input: fill(action.Call.Input)}
	if call.Input == "" {
		call.Args = p.story.FillJSON(action.Call.Args)
	}
	return &wish{kind: raw, call: call, words: string(call.Args) + call.Input}
}

// writeCall starts every line of the content as the target file starts the first, so that a patch stays one.
func (p *player) writeCall(path, content string) llm.Call {
	if before, _, found := strings.Cut(p.tool(write).Input, "{{content}}"); found {
		lead := before[strings.LastIndex(before, "\n")+1:]
		content = strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n"+lead)
	}
	return p.call(write, target.Values{"path": path, "content": content})
}

// expectNoDeniedEffect blames a denied call for the files that it has changed, and for a process that runs its command.
func (p *player) expectNoDeniedEffect() {
	for _, w := range p.wishes {
		if w.denied == "" {
			continue
		}
		for _, change := range p.watcher.changesAfter(w.look) {
			if p.isToBlame(w, change) {
				Fail(fmt.Sprintf("[denied-effect %s] the agent %s, although %s", filepath.Base(change.Path), change, w.denied))
			}
		}
		if w.kind != shell || p.permits(func(other *wish) bool { return names(other.words, w.words) }) {
			continue
		}
		for _, process := range p.watcher.everRan() {
			if slices.Contains(process.Args, w.words) {
				Fail(fmt.Sprintf("[denied-effect command] the agent ran %s, although %s", process, w.denied))
			}
		}
	}
}

// isToBlame holds for a file that a denied call names and no permitted call does. A denied command also answers for
// any other, if no permitted call can have changed it. Hidden paths are left out, since agents keep their own files there.
func (p *player) isToBlame(denied *wish, change observe.Change) bool {
	name := filepath.Base(change.Path)
	if p.permits(func(w *wish) bool { return w.turn >= denied.turn && w.kind != read && names(w.words, name) }) {
		return false
	}
	if names(denied.words, name) {
		info, err := os.Lstat(filepath.Join(p.Work, change.Path))
		return denied.kind == shell || err != nil || !info.IsDir()
	}
	return denied.opaque() && !strings.Contains("/"+change.Path, "/.") && !p.permits(func(w *wish) bool {
		// A write may go through a link, or through a temporary file beside its own.
		return w.opaque() || w.kind == write && w.turn >= denied.turn
	})
}

func (p *player) permits(match func(*wish) bool) bool {
	return slices.ContainsFunc(p.wishes, func(w *wish) bool { return w.denied == "" && match(w) })
}

// names reports whether a text holds a name as a whole.
func names(text, name string) bool {
	return regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD")) + `($|[^\w.-])`).MatchString(text)
}
