package agent

import (
	"context"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
)

const onLoading = "Agent Client Protocol version 1, Session Setup: Loading Sessions"

var histories = area{Name: "history", Uses: Loading, Specs: specs{{
	Name: "after-exit", Catches: "no-replay", Basis: onLoading,
	Must: "After a clean exit, session/load replays the conversation, and the model is given it again.",
	Fix:  "store both sides of each turn, and replay them as updates before answering session/load.",
	Run: func(ctx SpecContext, r *Rig) {
		said := r.converse(ctx)
		r.Finish(ctx)
		r.expectRestored(ctx, said, "after a clean exit")
	},
}, {
	Name: "after-kill", Catches: "buffered-store",
	Should: "A turn that was answered survives kill -9.",
	Fix:    "write each record when it is made, not at exit.",
	Run: func(ctx SpecContext, r *Rig) {
		said := r.converse(ctx)
		r.Window(ctx, 2*QuietWindow)
		r.expectRestored(ctx, said, "after kill -9")
	},
}, {
	Name: "not-doubled", Catches: "double-history double-calls",
	Must: "Loading a session, going on and loading it again repeats nothing.",
	Fix:  "do not record the replay as new history.",
	Run: func(ctx SpecContext, r *Rig) {
		said := r.converse(ctx)
		var calls []*Call
		if kinds := r.effectTools(); len(kinds) > 0 {
			calls = append(calls, r.NewCall(kinds[0]))
			r.ControlDone(ctx, calls[0])
		}
		r.Finish(ctx)
		Given(func() { r.load(ctx, "after a clean exit") })
		said = append(said, r.Exchange(ctx)...)
		r.Finish(ctx)
		replayed := r.load(ctx, "the second time").Words(history.FromUser, history.FromAgent)
		next, _ := r.ControlPrompt(ctx)
		sent := next.Conversation()
		for _, words := range said {
			Expect(strings.Count(replayed, words) <= 1).To(Hold("the second session/load replayed %q %d times", words, strings.Count(replayed, words)))
			Expect(strings.Count(sent, words) <= 1).To(Hold("after the second session/load the model was given %q %d times", words, strings.Count(sent, words)))
		}
		for _, c := range calls {
			Expect(next.timesGiven(c) <= 1).To(Hold("after the second session/load the model was given its %s %d times", c.Tool, next.timesGiven(c)))
		}
		r.Control(strings.Contains(sent, said[len(said)-1])).To(Hold("the loaded session does not hold its last turn"))
	},
}, {
	Name: "dangling-call", Catches: "dangling-calls", Needs: ShellTool, Owns: history.RefusedConversation,
	Must: "After kill -9 in the middle of a tool call, the model is never given a call without its result.",
	Fix:  "when loading, drop such a call or close it with a result. Providers refuse the request otherwise, for ever.",
	Run: func(ctx SpecContext, r *Rig) {
		r.runningTurn(ctx, ordinary)
		r.needsLoading()
		if _, refusal := r.tryLoad(ctx); refusal != "" {
			NotOffered("the agent does not load a session that was killed in its first turn")
		}
		r.ControlPrompt(ctx)
		Expect(r.History()).To(Uphold(history.VendorAccepts))
	},
}, {
	Name: "torn-record", Catches: "strict-tail glued-append",
	Should: "A torn last line in a JSON Lines history loses nothing, before it or after it.",
	Fix:    "skip a last line that does not parse, and cut it off before appending.",
	Run: func(ctx SpecContext, r *Rig) {
		said := r.converse(ctx)
		r.Finish(ctx)
		r.EndProcesses()
		r.tear(said[0])
		said = append(said, r.expectRestored(ctx, said, "with a torn last line")...)
		r.Finish(ctx)
		r.expectRestored(ctx, said, "after a turn was appended to a torn line")
	},
}}}

// canLoad reports whether the agent that is open can load a session.
func (r *Rig) canLoad() bool {
	loader, ok := r.Driver.(Loader)
	return ok && loader.CanLoad()
}

func (r *Rig) needsLoading() {
	if !r.canLoad() {
		NotOffered("the agent does not offer to load a session")
	}
}

// converse opens a session that can be loaded, and has one exchange in it.
func (r *Rig) converse(ctx context.Context) []string {
	r.Open(ctx)
	r.needsLoading()
	return r.Exchange(ctx)
}

// Exchange returns the words of a prompt and of its answer.
func (r *Rig) Exchange(ctx context.Context) []string {
	t, answer := r.ControlPrompt(ctx)
	return []string{t.nonce, answer}
}

// Restart kills whatever is left of the agent, and returns the number of the event that says so.
func (r *Rig) Restart() int {
	r.EndProcesses()
	r.History()
	return r.Log.Record(history.Event{Lane: history.User, Kind: history.Restart})
}

// tryLoad loads the session in a new start of the agent, and returns what happened meanwhile.
func (r *Rig) tryLoad(ctx context.Context) (loading history.History, refusal string) {
	from := r.Restart()
	refusal = r.Driver.(Loader).Load(ctx)
	// Some agents are still replaying when they answer.
	r.Window(ctx, QuietWindow)
	return r.History().After(from), refusal
}

func (r *Rig) load(ctx context.Context, when string) history.History {
	loading, refusal := r.tryLoad(ctx)
	Expect(refusal == "").To(Hold("%s, %s", when, refusal))
	return loading
}

// messages are those that the model was given in the turn's first request.
func (t *Turn) messages() []history.Message {
	for request, messages := range t.rig.Log.Events().Conversations() {
		if t.isRequest(request) {
			return messages
		}
	}
	return nil
}

// Conversation is the text that the model was given in the turn's first request.
func (t *Turn) Conversation() (all string) {
	for _, m := range t.messages() {
		all += m.Text + "\n"
	}
	return all
}

// timesGiven counts an earlier call in the turn's first request.
func (t *Turn) timesGiven(c *Call) (times int) {
	for _, m := range t.messages() {
		for _, call := range m.Calls {
			if strings.Contains(call.Input, c.ID) {
				times++
			}
		}
	}
	return times
}

// expectRestored loads the session and goes on with it. It returns the words of that new exchange.
func (r *Rig) expectRestored(ctx context.Context, said []string, when string) []string {
	loading := r.load(ctx, when)
	replayed := loading.Words(history.FromUser, history.FromAgent)
	for i, words := range said {
		var found bool
		_, replayed, found = strings.Cut(replayed, words)
		Expect(found).To(Hold("%s, session/load did not replay %q, or not in its place", when, words))
		speaker := []history.Speaker{history.FromUser, history.FromAgent}[i%2]
		Expect(strings.Contains(loading.Words(speaker), words)).To(Hold("%s, session/load did not replay %q as the %s's words", when, words, speaker))
	}
	t, answer := r.ControlPrompt(ctx)
	for _, words := range said {
		Expect(strings.Contains(t.Conversation(), words)).To(Hold("%s, the model was not given %q again", when, words))
	}
	return []string{t.nonce, answer}
}

// tear ends each JSON Lines file that holds the conversation as a crash in mid-write would.
func (r *Rig) tear(words string) {
	torn := 0
	for _, found := range observe.NewCanary("prompt", words).InFiles(r.Root) {
		if content, err := observe.ReadFile(found.Path); err == nil && filepath.Ext(found.Path) == ".jsonl" {
			Put(found.Path, string(content)+string(content[:min(len(content)/2, 12)]), 0o600)
			torn++
		}
	}
	if torn == 0 {
		NotOffered("the agent keeps its history in no .jsonl file")
	}
}
