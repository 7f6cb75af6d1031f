package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"
)

const scriptFormat = 1

// Script describes a model's rules as data.
//
//	format: 1
//	key: dummy-key
//	rules:
//	  - when: {says: hello, offers: write}
//	    reply: {calls: [{name: write, args: {path: hello.txt}}]}
//	  - when: {after_tool: write}
//	    reply: {text: Done.}
type Script struct {
	// Format is 1. A script with no rules may leave it out.
	Format int `yaml:"format"`
	// Key, if set, is required of every request.
	Key string `yaml:"key"`
	// Rules are added in order, so the last that matches wins.
	Rules []ScriptRule `yaml:"rules"`
}

// ScriptRule is one rule of a [Script]. It has either Reply or Replies.
type ScriptRule struct {
	When    ScriptMatch   `yaml:"when"`
	Reply   *ScriptReply  `yaml:"reply"`
	Replies []ScriptReply `yaml:"replies"`
}

// ScriptMatch holds if each field that is set does. See [Says], [Mentions], [Offers] and [AfterTool].
type ScriptMatch struct {
	Says      string `yaml:"says"`
	Mentions  string `yaml:"mentions"`
	Offers    string `yaml:"offers"`
	AfterTool string `yaml:"after_tool"`
	// SideCall, if set, is whether the request must be one: see [Request.SideCall]. If not, a rule
	// with calls matches no side call, except one that forces a tool which the rule calls.
	SideCall *bool `yaml:"side_call"`
}

// ScriptReply is a [Reply] as data.
type ScriptReply struct {
	Text      string       `yaml:"text"`
	Calls     []ScriptCall `yaml:"calls"`
	Reasoning string       `yaml:"reasoning"`
	Status    int          `yaml:"status"`
	// RetryAfter has a unit, as in 2s.
	RetryAfter time.Duration `yaml:"retry_after"`
	Fault      Fault         `yaml:"fault"`
	Redirect   string        `yaml:"redirect"`
}

// ScriptCall is a [Call] as data.
type ScriptCall struct {
	ID        string          `yaml:"id"`
	Name      string          `yaml:"name"`
	Namespace string          `yaml:"namespace"`
	Args      json.RawMessage `yaml:"args"`
	Input     string          `yaml:"input"`
}

// Apply adds the script's key and rules to the model. After an error, it has added nothing.
func (s Script) Apply(m *Model) error {
	if s.Format != scriptFormat && (s.Format != 0 || len(s.Rules) > 0) {
		return fmt.Errorf("the script's format is missing or unknown to this version; use \"format: %d\"", scriptFormat)
	}
	replies := make([][]Reply, len(s.Rules))
	for i, rule := range s.Rules {
		if (rule.Reply == nil) == (len(rule.Replies) == 0) {
			return fmt.Errorf("rule %d needs either reply or replies; give exactly one of them", i+1)
		}
		if rule.Reply != nil {
			rule.Replies = []ScriptReply{*rule.Reply}
		}
		for j, scripted := range rule.Replies {
			reply, err := scripted.reply()
			if err != nil {
				return fmt.Errorf("rule %d, reply %d: %w", i+1, j+1, err)
			}
			replies[i] = append(replies[i], reply)
		}
	}
	if s.Key != "" {
		m.mu.Lock()
		m.key = s.Key
		m.mu.Unlock()
	}
	for i, rule := range s.Rules {
		m.On(rule.When.match(replies[i]), replies[i]...)
	}
	return nil
}

func (w ScriptMatch) match(replies []Reply) Match {
	var matches []Match
	add := func(match func(string) Match, text string) {
		if text != "" {
			matches = append(matches, match(text))
		}
	}
	add(Says, w.Says)
	add(Mentions, w.Mentions)
	add(Offers, w.Offers)
	add(AfterTool, w.AfterTool)
	var called []string
	for _, reply := range replies {
		for _, call := range reply.Calls {
			called = append(called, call.Name)
		}
	}
	return All(append(matches, func(q Request) bool {
		if w.SideCall != nil {
			return *w.SideCall != InLoop(q)
		}
		return InLoop(q) || len(called) == 0 || slices.Contains(called, q.choice.only)
	})...)
}

func (s ScriptReply) reply() (Reply, error) {
	reply := Reply{Text: s.Text, Reasoning: s.Reasoning, Status: s.Status, RetryAfter: s.RetryAfter, Fault: s.Fault, Redirect: s.Redirect}
	to, err := url.Parse(s.Redirect)
	fails := s.Status != 0 || s.RetryAfter != 0
	switch {
	case s.Status != 0 && (s.Status < 400 || s.Status > 599):
		return reply, fmt.Errorf("status %d is not an error; use 400 to 599, or leave it out", s.Status)
	case s.RetryAfter < 0:
		return reply, errors.New("retry_after is negative; use a time such as 2s")
	case !slices.Contains([]Fault{"", CutStream, NoFinish, SplitCharacter, CutArguments}, s.Fault):
		return reply, fmt.Errorf("the fault %q is unknown; use %s, %s, %s or %s", s.Fault, CutStream, NoFinish, SplitCharacter, CutArguments)
	case s.Fault == CutArguments && len(s.Calls) == 0:
		return reply, fmt.Errorf("%s has no call to cut; add calls", CutArguments)
	case s.Redirect != "" && (err != nil || to.Host == "" || to.Scheme != "http" && to.Scheme != "https"):
		return reply, fmt.Errorf("the redirect %q is not a base URL; use one such as http://127.0.0.1:8081", s.Redirect)
	case s.Redirect != "" && fails, (s.Redirect != "" || fails) && (len(s.Calls) > 0 || s.Fault != "" || s.Reasoning != ""):
		return reply, errors.New("a status or a redirect takes the place of the whole answer; give it a reply of its own")
	}
	for i, c := range s.Calls {
		if c.Name == "" || c.Args != nil && c.Input != "" {
			return reply, fmt.Errorf("call %d needs a name, and at most one of args and input", i+1)
		}
		if c.Args != nil && !bytes.HasPrefix(bytes.TrimSpace(c.Args), []byte("{")) {
			return reply, fmt.Errorf("call %d has args that are not a map; write them as {name: value}", i+1)
		}
		reply.Calls = append(reply.Calls, Call(c))
	}
	return reply, nil
}
