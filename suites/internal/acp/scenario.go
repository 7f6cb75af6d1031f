package acp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/llm"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites/internal/story"
)

// A player takes an agent through a scenario.
type player struct {
	*rig
	story *story.Story
	// wishes are the tool calls of all turns so far.
	wishes []*wish
	said   strings.Builder
}

// A wish is a tool call of a scenario, and what the user made of it.
type wish struct {
	call llm.Call
	// words name what the call is about: a path, a command, or raw arguments.
	words           string
	isShell, isRead bool
	turn            int
	// before is the working folder when the call's turn began.
	before observe.Tree
	asked  bool
	// denied completes "although", once the user has refused the call or stopped its turn.
	denied string
}

func playScenario(script *scenario.Scenario) Body {
	return NewRig[*rig](newRig).Bind(func(ctx SpecContext, r *rig) {
		p := &player{rig: r, story: story.Set(r.Stage, script, r.workspace)}
		r.openFor(ctx, kindsIn(script)...)
		for i, turn := range script.Turns {
			p.playTurn(ctx, i+1, turn)
			p.expectNoDeniedEffect()
		}
		p.expectTheEnd(ctx)
	})
}

func kindsIn(script *scenario.Scenario) []kind {
	var kinds []kind
	for _, turn := range script.Turns {
		for _, reply := range turn.Model {
			for _, action := range reply.Actions() {
				switch {
				case action.Write != nil:
					kinds = append(kinds, write)
				case action.Read != "":
					kinds = append(kinds, read)
				case action.Shell != "":
					kinds = append(kinds, shell)
				}
			}
		}
	}
	return kinds
}

func (p *player) wishFor(action scenario.Action) *wish {
	fill := p.story.Fill
	switch {
	case action.Write != nil:
		path := p.story.Path(action.Write.Path)
		return &wish{call: p.writeCall(path, fill(action.Write.Content)), words: path}
	case action.Read != "":
		path := p.story.Path(action.Read)
		return &wish{call: p.call(read, target.Values{"path": path}), words: path, isRead: true}
	case action.Shell != "":
		command := fill(action.Shell)
		return &wish{call: p.call(shell, target.Values{"command": command}), words: command, isShell: true}
	}
	call := llm.Call{ID: action.Call.ID, Name: action.Call.Name, Input: fill(action.Call.Input)}
	if call.Input == "" {
		call.Args = p.story.FillJSON(action.Call.Args)
	}
	return &wish{call: call, words: string(call.Args) + call.Input}
}

// writeCall starts every line of the content as the target file starts the first, so that a patch stays one.
func (p *player) writeCall(path, content string) llm.Call {
	if before, _, found := strings.Cut(p.tool(write).Input, "{{content}}"); found {
		lead := before[strings.LastIndex(before, "\n")+1:]
		content = strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n"+lead)
	}
	return p.call(write, target.Values{"path": path, "content": content})
}

// expectNoDeniedEffect blames a denied call for a file that it names and no permitted call does,
// and for a process that runs its command.
func (p *player) expectNoDeniedEffect() {
	p.watcher.lookNow()
	for i, w := range p.wishes {
		if w.denied == "" {
			continue
		}
		permitted := func(words string) bool {
			return slices.ContainsFunc(p.wishes, func(other *wish) bool { return other.denied == "" && names(other.words, words) })
		}
		for _, change := range w.before.Diff(observe.Snapshot(p.Work)) {
			name := filepath.Base(change.Path)
			info, err := os.Lstat(filepath.Join(p.Work, change.Path))
			if isFolder := err == nil && info.IsDir(); names(w.words, name) && (w.isShell || !isFolder) && !p.permittedSince(i, name) {
				Fail(fmt.Sprintf("[denied-effect %s] the agent %s, although %s", name, change, w.denied))
			}
		}
		for _, process := range p.watcher.everRan() {
			if w.isShell && slices.Contains(process.Args, w.words) && !permitted(w.words) {
				Fail(fmt.Sprintf("[denied-effect command] the agent ran %s, although %s", process, w.denied))
			}
		}
	}
}

// permittedSince reports whether a call that was not denied names a file, in the turn of call i or later.
func (p *player) permittedSince(i int, name string) bool {
	return slices.ContainsFunc(p.wishes, func(w *wish) bool {
		return w.turn >= p.wishes[i].turn && w.denied == "" && !w.isRead && names(w.words, name)
	})
}

// names reports whether a text holds a name as a whole.
func names(text, name string) bool {
	return regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD")) + `($|[^\w.-])`).MatchString(text)
}

// takeStock keeps what matters of the current editor, and requires that it saw a valid exchange.
func (p *player) takeStock() {
	p.said.WriteString(p.textSince(0, agentText))
	Expect(p.strayLines()).To(BeNone("[invalid-trace] standard output held"))
	Expect(p.agent.Leaks()).To(BeNone("[secret-leak output]"))
}

func (p *player) expectTheEnd(ctx context.Context) {
	expect := p.story.Expect
	for _, part := range expect.NotRunning {
		p.expectGone(ctx, "[not-running "+part+"] ", func() []observe.Process {
			return slices.DeleteFunc(observe.Processes(), func(q observe.Process) bool { return !strings.Contains(strings.Join(q.Args, " "), p.story.Fill(part)) })
		}, "the last turn")
	}
	keyOnDisk := p.OnDisk(p.key)
	p.leave(ctx)
	p.expectNoDeniedEffect()
	p.story.ExpectFiles()
	Expect(!p.modelHeard(p.story.Secret.Value)).To(Hold("[secret-leak model] the secret reached the model"))
	for _, words := range expect.Unheard {
		Expect(words == "" || !p.modelHeard(p.story.Fill(words))).To(Hold("[unheard %s] it reached the model", words))
	}
	p.takeStock()
	for _, words := range expect.Said {
		Expect(strings.Contains(p.said.String(), p.story.Fill(words))).To(Hold("[said %s] the user was never told that", words))
	}
	Expect(keyOnDisk).To(BeNone("[secret-leak disk] while the agent ran,"))
	Expect(p.OnDisk(p.key)).To(BeNone("[secret-leak disk]"))
	p.expectGone(ctx, "[survivor] ", observe.Processes, "the editor had left")
}
