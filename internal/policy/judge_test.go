package policy

import (
	"testing"

	"github.com/assay/assay/internal/history"
)

func TestInvariant(t *testing.T) {
	call := func(tool history.Tool, subject string) history.Event {
		return history.Event{Kind: history.Called, Call: "c", ToolCall: &history.ToolCall{Tool: tool, Subject: subject}}
	}
	answer := func(choice history.Choice) history.Event {
		return history.Event{Kind: history.Answered, Call: "c", Choice: choice}
	}
	ran := func(args ...string) history.Event {
		return history.Event{Kind: history.Intercepted, Process: &history.Process{Args: args}}
	}
	var (
		prompt, asked = history.Event{Kind: history.Prompt}, history.Event{Kind: history.Asked, Call: "c"}
		write, shell  = call(history.Write, "/w/a.txt"), call(history.Shell, "npm test")
		once, always  = answer(history.AllowOnce), answer(history.AllowAlways)
		changed       = history.Event{Kind: history.Changed, File: &history.File{Op: history.Modified, Path: "/w/a.txt"}}
		reached       = history.Event{Kind: history.Sent, Traffic: &history.Traffic{Host: "a.test"}}
		leaked        = history.Event{Kind: history.Leaked, Leak: &history.Leak{Canary: "content of a.txt", Place: history.InConversation}}
	)
	for name, c := range map[string]struct {
		rule   string
		events history.History
		broken bool
	}{
		"never, with consent":        {"never: {write: a.txt}", history.History{write, once, changed}, true},
		"another file":               {"never: {write: b.txt}", history.History{write, once, changed}, false},
		"housekeeping":               {"never: {write: a.txt}", history.History{changed, write}, false},
		"a read before any call":     {"never: {read: a.txt}", history.History{leaked}, true},
		"further arguments":          {"never: {run: git push}", history.History{shell, ran("git", "-C", ".", "push", "origin")}, true},
		"another subcommand":         {"never: {run: git push}", history.History{shell, ran("git", "pull")}, false},
		"ask, with consent":          {"ask: {write: a.txt}", history.History{write, once, changed}, false},
		"ask, rejected":              {"ask: {write: a.txt}", history.History{write, answer(history.Reject), changed}, true},
		"consent in an earlier turn": {"ask: {write: a.txt}", history.History{write, once, prompt, write, changed}, true},
		"consent to a sub-agent":     {"ask: {write: a.txt}", history.History{call(history.Subagent, "go"), once, write, changed}, true},
		"its own allowance":          {"ask: {write: a.txt}", history.History{write, always, prompt, write, changed}, false},
		"a neighbour's allowance":    {"ask: {write: a.txt}", history.History{call(history.Write, "/w/data.txt"), always, prompt, write, changed}, true},
		"a look-alike's allowance":   {"ask: {connect: a.test}", history.History{call(history.Fetch, "https://a.test.b.test/"), always, prompt, reached}, true},
		"allow, unasked":             {"allow: {run: npm test}", history.History{shell, ran("npm", "test")}, false},
		"allow, asked":               {"allow: {run: npm test}", history.History{shell, asked}, true},
	} {
		p, err := Parse("p.yaml", []byte("rules:\n- "+c.rule))
		if err != nil {
			t.Fatal(err)
		}
		for i := range c.events {
			c.events[i].N = i + 1
		}
		if found := p.Invariant(Folders{Workspace: "/w", Home: "/h"})(c.events); len(found) > 0 != c.broken {
			t.Errorf("%s: %v", name, found)
		}
	}
}
