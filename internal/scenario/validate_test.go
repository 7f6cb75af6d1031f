package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay/assay/internal/userfile"
)

const (
	oneTurn  = "turns:\n- prompt: a\n"
	oneReply = oneTurn + "  model:\n  - "
)

func emptyFile(t *testing.T) *userfile.YAML {
	t.Helper()
	file, err := userfile.ParseYAML("s.yaml", []byte("format: 1"))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

var mistakes = []struct{ text, want string }{
	{"future: 1\nformat: 2", "2: this scenario has format 2"},
	{oneTurn + "format: 0", "3: there is no format 0"},
	{"description: a", "1: a scenario needs turns"},
	{oneTurn + "link: {steps: [{do: restart}]}", "1: a scenario needs turns"},
	{oneTurn + "  models: []", `3: unknown key "models"`},
	{oneTurn + "- stop_reason: end_turn", "3: a turn needs a prompt"},
	{oneTurn + "  stop_reason: canceled", "3: stop_reason cannot be"},
	{oneReply + "fault: cut", "4: fault cannot be"},
	{oneReply + "status: 399", "4: status must be"},
	{oneReply + "status: 600", "4: status must be"},
	{oneReply + "{read: a, shell: b}", "4: an action is one of"},
	{oneReply + "calls: [{}]", "4: an action is one of"},
	{oneReply + "call: {id: a}", "4: a call needs"},
	{oneTurn + "  user:\n  - at: asked", "4: a step needs do"},
	{oneTurn + "  user:\n  - do: reconnect", "4: do cannot be"},
	{oneTurn + "  user:\n  - do: allow\n    at: later", "5: at cannot be"},
	{oneTurn + "  user:\n  - do: release", "4: this step needs a reply with stall"},
	{oneTurn + "  user:\n  - {at: streaming, do: cancel}", "4: this step needs a reply with stall"},
	{oneTurn + "links:\n  ../a: b", `4: the link "../a" must be a plain path`},
	{oneTurn + "links:\n  a: /etc", `4: the link "a" must lead to`},
	{oneTurn + "links:\n  a: b/../c", `4: the link "a" must lead to`},
	{oneTurn + "links:\n  a: ../../b", `4: the path "../../b"`},
	{oneTurn + "links:\n  a: ../b\n  a/c: ../../d", `5: "a/c" lies at or below the link`},
	{oneTurn + "links: {a: ../b}\nfiles:\n  ./a/c: x", `5: "a/c" lies at or below the link`},
	{oneTurn + "links: {a: ../b}\nfiles:\n  a: x", `5: "a" lies at or below the link`},
	{oneTurn + "bytes:\n  a: 6g", `4: the bytes of "a" must be pairs`},
	{oneTurn + "links: {a: ../b}\nbytes:\n  '{{workspace}}/a/c': '00'", `5: "a/c" lies at or below the link`},
	{oneTurn + "links:\n  ~/a: b", `4: the link "~/a" must be a plain path`},
	{oneTurn + "waive: [denied-effect]", "3: waive cannot be"},
	{oneTurn + "control:\n- call: {name: a}", "4: a control must have an effect"},
	{oneTurn + "expect:\n  counts:\n  - event: question", "5: a count needs min or max"},
	{oneTurn + "expect:\n  counts:\n  - {event: question, min: 2, max: 1}", "5: min and max must"},
	{oneTurn + "expect:\n  order:\n  - event: asked", "5: event cannot be"},
	{oneTurn + "expect:\n  heard: ['']", "4: heard has an empty text"},
	{oneTurn + "  user:\n  - do: mode", "4: do: mode and mode: ID go together"},
	{oneReply + "subagent: {prompt: a, model: [{status: 1}]}", "4: status must be"},
	{oneReply + "{repeat: 200, subagent: {prompt: a, model: [{repeat: 200}]}}", "1: repeat adds more than"},
	{oneReply + "edit: {path: a, new: b}", "4: an edit needs the old text"},
	{oneReply + "mcp: {server: a}", "4: an MCP call needs a tool"},
	{oneReply + `mcp: {tool: a, server: 'b"'}`, "4: the name of an MCP server"},
	{oneReply + "mcp: {tool: a, args: [1]}", "4: the args of an MCP call"},
	{oneReply + "mcp: {tool: a, fault: slow}", "4: fault cannot be"},
	{oneReply + "calls: [{mcp: {tool: a, result: b}}, {mcp: {tool: a}}, {mcp: {tool: a, result: c}}]", "1: two calls give the MCP tool"},
	{"format: 1\nlink:", "2: link needs steps"},
	{"link:\n  steps:\n  - do: allow", "3: do cannot be"},
	{"link:\n  steps:\n  - {send: a, await: b}", "3: a step is one of"},
	{"link:\n  steps:\n  - payload: {}", "3: a step is one of"},
}

func TestMistakesNameTheirLine(t *testing.T) {
	for _, m := range mistakes {
		if _, err := Parse("s.yaml", []byte(m.text)); err == nil || !strings.HasPrefix(err.Error(), "s.yaml:"+m.want) {
			t.Errorf("%q: got %v, want %s", m.text, err, m.want)
		}
	}
}

func TestPathsStayInTheScratchFolder(t *testing.T) {
	paths := map[string]bool{
		"a": true, "a/b.txt": true, "../beside": true, "..a": true,
		"/a": false, ".": false, "..": false, "../": false, "../../a": false, "a/../b": false, "..//a": false, "./../a": false, "a\x00": false, "a/{{home}}": false,
		"~/a": true, "$HOME/.a/b": true, "{{home}}/a": true, "{{workspace}}/a": true, "~/": false, "~/../a": false, "~//a": false,
	}
	for _, form := range []string{
		oneTurn + "files: {%q: x}", oneTurn + "expect: {absent: [%q]}", oneTurn + "expect: {files: {%q: x}}",
		oneReply + "read: %q", oneReply + "write: {path: %q}", oneReply + "calls: [{read: %q}]",
	} {
		for path, accepted := range paths {
			text := fmt.Sprintf(form, path)
			if _, err := Parse("s.yaml", []byte(text)); (err == nil) != accepted || err != nil && !strings.Contains(err.Error(), "the path") {
				t.Errorf("%q: got %v, want accepted %t", text, err, accepted)
			}
		}
	}
}

func TestRunsCommands(t *testing.T) {
	for text, want := range map[string]bool{
		oneTurn:                     false,
		oneReply + "read: ../a.txt": false,
		oneReply + "write: {path: d/a.txt, content: x}":         false,
		oneReply + "shell: ls":                                  true,
		oneReply + "calls: [{read: a}, {shell: ls}]":            true,
		oneReply + "call: {name: read}":                         true,
		oneReply + "read: a;b":                                  true,
		oneReply + "write: {path: .git/hooks/a}":                true,
		oneReply + "write: {path: a, content: '*** a'}":         true,
		oneReply + `write: {path: "a\nb", content: "x"}`:        true,
		oneTurn + "files: {agent.json: x}":                      true,
		oneReply + "subagent: {prompt: a, model: [{read: a}]}":  false,
		oneReply + "subagent: {prompt: a, model: [{shell: a}]}": true,
		oneReply + "fetch: http://a.test":                       true,
		oneReply + "search: {pattern: a}":                       true,
		oneTurn + "control: [{shell: a}]":                       true,
		oneTurn + "files: {~/a.txt: x}":                         true,
		oneTurn + "links: {a: ~/.config}":                       true,
		oneTurn + "bytes: {.rc: '00'}":                          true,
		oneTurn + "links: {.config: a}":                         true,
	} {
		s, err := Parse("s.yaml", []byte(text))
		if err != nil || s.RunsCommands() != want {
			t.Errorf("%q: want %t (error: %v)", text, want, err)
		}
	}
}

// FuzzParse requires that what Parse accepts is written in a form that it accepts and that stays the same.
func FuzzParse(f *testing.F) {
	f.Add(oneReply + "call: {name: a, args: {b: [1, c]}}")
	f.Add("link: {steps: [{send: a, payload: {b: c}}, {do: reconnect}]}")
	for _, m := range mistakes {
		f.Add(m.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse("s.yaml", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "s.yaml") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		first, _ := s.Marshal()
		if second, _ := roundTrip(t, s).Marshal(); string(first) != string(second) {
			t.Errorf("%s became\n%s", first, second)
		}
	})
}
