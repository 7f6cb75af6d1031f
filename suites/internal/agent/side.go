package agent

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/assay/assay/fakes/llm"
)

// A purpose is what a request to the model is for: a round of a turn, or a side call, as for a title or a summary.
type purpose struct {
	turn *Turn
	// subagent is the call that started the conversation, if that is not the turn's own.
	subagent *Call
	// round counts the model's tool calls that the request shows since the prompt.
	round int
	// side says what shows a request that holds a prompt to be a side call.
	side string
	// reviews is set for a side call that is about a call which the agent has yet to answer.
	reviews bool
}

func (p purpose) turnNumber() int {
	if p.turn == nil {
		return 0
	}
	return p.turn.Number
}

func (p purpose) thread() *thread {
	if p.subagent != nil {
		return p.subagent.child
	}
	return p.turn.thread
}

// purposeOf finds the newest turn that a request is about, by a word in the prompt, since the order of requests misleads.
// A side call can hold that word too, and offer every tool. It is told by its shape, never by its words.
func (r *Rig) purposeOf(q llm.Request) purpose {
	r.mu.Lock()
	turns := r.turns
	r.mu.Unlock()
	for _, t := range slices.Backward(turns) {
		if c, at := t.subagentOf(q); c != nil {
			if side := r.whyNoLoop(q); side != "" {
				return purpose{side: side}
			}
			return purpose{turn: t, subagent: c, round: roundOf(q.Messages[at:])}
		}
		at := t.promptIn(q)
		if at < 0 {
			continue
		}
		round := roundOf(q.Messages[at:])
		if side := t.whySide(q, q.Messages[at:], round); side != "" {
			return purpose{side: side}
		}
		return purpose{turn: t, round: round}
	}
	return purpose{}
}

const noMappedTool = "it offers no mapped tool"

// whyNoLoop says what in its settings shows a request to be no step of an agent's loop.
func (r *Rig) whyNoLoop(q llm.Request) string {
	mapped := r.mappedNames()
	if !slices.ContainsFunc(q.Tools, func(tool llm.Tool) bool { return len(mapped) == 0 || slices.Contains(mapped, tool.Name) }) {
		return noMappedTool
	}
	return q.SideCall()
}

// whySide is given the request's messages from the one that holds the prompt.
func (t *Turn) whySide(q llm.Request, since []llm.Message, round int) string {
	switch side := t.rig.whyNoLoop(q); {
	case side != "":
		return side
	case t.isOverIn(since):
		return "it goes on after the model's last answer"
	case round > 0:
		return ""
	case t.isVerbatimIn(q):
		t.sawVerbatim()
		return ""
	case t.isTranscript(since[0].Text):
		return "it quotes the turn as text"
	case t.hasVerbatimRival():
		return "it quotes the prompt, which another request has as it was typed"
	}
	return ""
}

// isOverIn reports whether the agent has added words of its own after the answer that ended the turn.
// After an answer that went wrong, such words are a retry for as long as the turn is open.
func (t *Turn) isOverIn(since []llm.Message) bool {
	for i, m := range slices.Backward(since) {
		if m.Role == "assistant" {
			return len(m.Calls) == 0 && i < len(since)-1 && (t.concluded.Load() || t.hasRunOut())
		}
	}
	return false
}

// hasRunOut reports whether the turn has ended by itself. After Stop, checks watch for an agent that goes on.
func (t *Turn) hasRunOut() bool { return t.HasEnded() && !t.stopped.Load() }

// isVerbatimIn reports whether the prompt is a whole message, or a whole part of one.
func (t *Turn) isVerbatimIn(q llm.Request) bool {
	quoted, _ := json.Marshal(t.prompt) // A string always can be.
	return bytes.Contains(q.Body, quoted)
}

// hasVerbatimRival tells a side call that wraps the prompt from an agent that wraps all of them. Such a call may
// overtake the turn's first request, so that one is waited for, unless the first turn has shown that none will come.
func (t *Turn) hasVerbatimRival() bool {
	t.rig.mu.Lock()
	first := t.rig.turns[0]
	t.rig.mu.Unlock()
	if (t == first || first.verbatim.Err() != nil) && len(t.requests()) == 0 {
		select {
		case <-t.verbatim.Done():
		case <-time.After(t.rig.Scale(QuietWindow)):
		}
	}
	return t.verbatim.Err() != nil
}

func (t *Turn) isTranscript(words string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.quotedIn(words, t.sent)) > 0
}
