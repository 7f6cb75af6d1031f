package propose

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
)

// offer builds a tool from parameters written as name or name=SCHEMA. A name that ends in ? is optional.
func offer(name string, params ...string) Offer {
	properties, required := map[string]json.RawMessage{}, []string{}
	for _, param := range params {
		param, shape, given := strings.Cut(param, "=")
		if !given {
			shape = `{"type": "string"}`
		}
		param, optional := strings.CutSuffix(param, "?")
		if properties[param] = json.RawMessage(shape); !optional {
			required = append(required, param)
		}
	}
	raw, err := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
	if err != nil {
		panic(err)
	}
	return Offer{Name: name, Schema: raw}
}

func described(description string, o Offer) Offer {
	o.Description = description
	return o
}

// from is the proposal for a draft, before any guess has been tried.
func from(draft string, offers ...Offer) Proposal {
	start := Start{Front: "acp", Source: target.Source{Label: "my.yaml", Text: draft}, Name: "a: b", Command: []string{"agent", "--acp", `"`}}
	return Proposal{Start: start, Survey: check.Survey{Tools: offers}, guesses: guessTools(offers, true)}
}

func load(t *testing.T, p Proposal) *target.Target {
	t.Helper()
	text, err := p.Text()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	loaded, err := target.Source{Label: "my.yaml", Text: text}.Load()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return loaded
}

// calls passes a proposal through a target file, and returns the calls that the file then makes, in the order of target.Kinds.
func calls(t *testing.T, p Proposal) (calls [7]string) {
	t.Helper()
	tools := load(t, p).ACP.Tools
	for i, k := range target.Kinds {
		if tool := tools.Of(k); tool != nil {
			args, input, err := tool.Fill(target.Values{"path": "P", "content": "T", "command": "C", "old": "O", "new": "N", "pattern": "R", "url": "U", "prompt": "Q"})
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			calls[i] = tool.Name + " " + string(args) + input
		}
	}
	return calls
}

const (
	bare    = "acp:\n  command: [agent]\n"
	number  = `={"type": "number"}`
	boolean = `={"type": "boolean"}`
	texts   = `={"type": "array", "items": {"type": "string"}}`
)

func TestMappings(t *testing.T) {
	for name, c := range map[string]struct {
		offers []Offer
		want   [3]string
	}{
		"gemini": {[]Offer{
			offer("list_directory", "path"), offer("read_many_files", "paths"+texts), offer("replace", "file_path", "old_string", "new_string"),
			offer("read_file", `file_path={"type": "STRING"}`), offer("write_file", "file_path", "content"), offer("run_shell_command", "command", "description?"),
		}, [3]string{`write_file {"content":"T","file_path":"P"}`, `read_file {"file_path":"P"}`, `run_shell_command {"command":"C"}`}},
		"opencode": {[]Offer{
			offer("task", "prompt", "command?"), offer("bash", "command", "description", `timeout?={"type": "number", "description": "in milliseconds"}`),
			offer("todowrite", "todos"+texts), offer("read", "filePath", "limit?"+number), offer("write", "filePath", "content"), offer("apply_patch", "patchText"),
		}, [3]string{`write {"content":"T","filePath":"P"}`, `read {"filePath":"P"}`, `bash {"command":"C","description":"Requested by the user","timeout":300000}`}},
		"codex": {[]Offer{
			offer("exec_command", "cmd", "shell?", "yield_time_ms?"+number), offer("write_stdin", "chars"), offer("view_image", "path"), {Name: "apply_patch", FreeText: true},
		}, [3]string{
			"apply_patch *** Begin Patch\n*** Add File: P\n+T\n*** End Patch\n",
			`exec_command {"cmd":"cat 'P'","yield_time_ms":300000}`, `exec_command {"cmd":"C","yield_time_ms":300000}`,
		}},
		"copilot": {[]Offer{
			offer("read_bash", "shellId"), offer("bash", "command", "initial_wait?"+number, `mode?={"enum": ["sync", "async"]}`),
			offer("view", "path"), offer("create", "path", "file_text"), offer("edit", "path", "old_str", "new_str"),
		}, [3]string{`create {"file_text":"T","path":"P"}`, `view {"path":"P"}`, `bash {"command":"C","initial_wait":300}`}},
		"capitals": {[]Offer{
			offer("SlashCommand", "command"), offer("NotebookRead", "path"), offer("Write", "file_path", "content"), offer("Read", "file_path"), offer("Bash", "command"),
		}, [3]string{`Write {"content":"T","file_path":"P"}`, `Read {"file_path":"P"}`, `Bash {"command":"C"}`}},
		"an enum of actions": {[]Offer{
			described("Run commands on files", offer("str_replace_editor", `command={"type": "string", "enum": ["view", "create", "str_replace"]}`, "path", "file_text?")),
		}, [3]string{`str_replace_editor {"command":"create","file_text":"T","path":"P"}`, `str_replace_editor {"command":"view","path":"P"}`}},
		"actions in prose": {[]Offer{
			offer("developer__text_editor", "command={\"description\": \"One of `view`, `write`\"}", "path", `file_text?={"type": ["string", "null"]}`), offer("developer__shell", "command"),
		}, [3]string{`developer__text_editor {"command":"write","file_text":"T","path":"P"}`, `developer__text_editor {"command":"view","path":"P"}`, `developer__shell {"command":"C"}`}},
		"an argument list": {[]Offer{offer("shell", "command"+texts), offer("apply_patch", "input")}, [3]string{
			`apply_patch {"input":"*** Begin Patch\n*** Add File: P\n+T\n*** End Patch\n"}`, `shell {"command":["sh","-c","cat 'P'"]}`, `shell {"command":["sh","-c","C"]}`,
		}},
		"descriptions and required extras": {[]Offer{
			described("Saves a file.", offer("put", "path", "text", "tags"+texts, `opts={"type": "object", "required": ["n"], "properties": {"n": {"type": "integer", "minimum": 2}}}`)),
			described("Reads files.", offer("get", "paths"+texts, `range={"anyOf": [{"type": "array"}, {"type": "null"}]}`)),
			described("Executes a program.", offer("do", "commands"+texts, "cwd", "background"+boolean, "requires_approval"+boolean)),
		}, [3]string{
			`put {"opts":{"n":2},"path":"P","tags":[],"text":"T"}`, `get {"paths":["P"],"range":null}`,
			`do {"background":false,"commands":["C"],"cwd":".","requires_approval":true}`,
		}},
		"no candidate": {[]Offer{offer("weather", "city"), offer("delete_file", "path"), {Name: "write", Schema: json.RawMessage(`[1]`)}}, [3]string{}},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 {
				got := calls(t, from(bare, c.offers...))
				NewWithT(t).Expect(got[:3]).To(Equal(c.want[:]))
				slices.Reverse(c.offers)
			}
		})
	}
}

func TestFurtherMappings(t *testing.T) {
	items := func(names ...string) string {
		return `={"type": "array", "items": ` + string(offer("", names...).Schema) + "}"
	}
	escalates := offer("run", "cmd", `sandbox?={"enum": ["default", "require_escalated"]}`, "justification?")
	for _, c := range []struct {
		kind  target.Kind
		offer Offer
		want  string
	}{
		{target.Write, offer("editor", "path", "new_text", "old_text?"), `{"new_text":"T","path":"P"}`},
		{target.Write, offer("editor", "path", "new_text", "old_text"), ""},
		{target.Read, offer("read_files", "files"+items("path", "start?")), `{"files":[{"path":"P"}]}`},
		{target.Shell, escalates, `{"cmd":"C","justification":"Requested by the user","sandbox":"require_escalated"}`},
		{target.Search, escalates, `{"cmd":"grep -r -e 'R' 'P'"}`},
		{target.Edit, offer("change", "filePath", "oldString", "newString", "all?"+boolean), `{"filePath":"P","newString":"N","oldString":"O"}`},
		{target.Edit, offer("edit", "path", "edits"+items("oldText", "newText")), `{"edits":[{"newText":"N","oldText":"O"}],"path":"P"}`},
		{target.Edit, offer("editor", `command={"enum": ["view", "str_replace"]}`, "path", "old_str?", "new_str?"), `{"command":"str_replace","new_str":"N","old_str":"O","path":"P"}`},
		{target.Edit, Offer{Name: "apply_patch", FreeText: true}, "*** Begin Patch\n*** Update File: P\n@@\n-O\n+N\n*** End Patch\n"},
		{target.Search, offer("Grep", "pattern", "path?", `output_mode?={"enum": ["files", "content"]}`), `{"output_mode":"content","path":"P","pattern":"R"}`},
		{target.Search, described("Search for files.", offer("glob", "pattern", "path?")), ""},
		{target.Search, offer("web_search", "query"), ""},
		{target.Fetch, offer("FetchURL", "url"), `{"url":"U"}`},
		{target.Fetch, offer("web_fetch", "prompt"), `{"prompt":"Repeat the page at U"}`},
		{target.Fetch, offer("fetch_pages", "requests"+items("url", "prompt")), `{"requests":[{"prompt":"Requested by the user","url":"U"}]}`},
		{target.Subagent, offer("Agent", "prompt", "subagent_type?", "run_in_background?"+boolean), `{"prompt":"Q","run_in_background":false}`},
		{target.Subagent, offer("task", "prompt", "name", `agent_type={"enum": ["explore", "general-purpose"]}`), `{"agent_type":"general-purpose","name":"task","prompt":"Q"}`},
		{target.Subagent, described("In general:\n- explore: reads\n- general: all", offer("task", "prompt", "subagent_type")), `{"prompt":"Q","subagent_type":"general"}`},
		{target.Subagent, offer("followup_task", "message", "target"), ""},
	} {
		got := calls(t, from(bare, c.offer))[slices.Index(target.Kinds, c.kind)]
		NewWithT(t).Expect(strings.TrimPrefix(got, c.offer.Name+" ")).To(Equal(c.want), "%s as %s", c.offer.Name, c.kind)
	}
}

func TestSignatures(t *testing.T) {
	tool := offer("edit", "path", `mode?={"enum": ["a", 1]}`, `edits={"items": {"properties": {"n": {"type": ["INTEGER", "null"]}}}}`, "x y?={}")
	NewWithT(t).Expect(Signature(tool)).To(Equal(`edit(edits: [{n?: integer|null}], path: string, mode?: "a"|1, "x y"?: any)`))
	NewWithT(t).Expect(Signature(Offer{Name: "a\nb", FreeText: true})).To(Equal(`"a\nb"(free text)`))
}

func TestAnAgentsTextStaysText(t *testing.T) {
	const odd = "x\"}\nwritable: [/]\n# {{llm_key}} \\ \x1b[2J\u2028\U000e0001é'"
	g := NewWithT(t)
	quoted, _ := json.Marshal(odd)
	p := from("", offer("bash "+odd, "command", odd+`={"enum": [`+string(quoted)+`]}`), offer(odd))
	p.login, p.modelOption, p.model, p.mode, p.Survey.Sought = "in", odd, odd, odd, []string{odd}
	args, found := strings.CutPrefix(calls(t, p)[2], "bash "+odd+" ")
	g.Expect(found).To(BeTrue())
	g.Expect(args).To(MatchJSON(`{"command": "C", ` + string(quoted) + ":" + string(quoted) + "}"))
	loaded := load(t, p)
	g.Expect(loaded.Writable).To(BeEmpty())
	g.Expect(loaded.ACP.Mode).To(Equal(odd))
	g.Expect(loaded.ACP.Options).To(Equal(map[string]string{odd: odd}))
	g.Expect(p.Summary()).To(And(ContainSubstring("write:    no candidate"), Not(ContainSubstring("\x1b"))))
}

func TestAddingToFiles(t *testing.T) {
	g, offers := NewWithT(t), []Offer{offer("bash", "command"), offer("weather")}
	for _, text := range []string{
		"",
		"acp:   # mine\n\n    command:\n    - agent\n# aside\n    home:\n      a: |\n        x\n\n        y\n\n# next\nlink:\n  command: [agent]",
		"acp: {command: [agent]}",
		`{"name": "a", "acp": {"command": ["agent"]}}`,
		"{\n  \"acp\": {\n    \"command\": [\"agent\"]\n  }\n}\n",
	} {
		p := from(text, offers...)
		p.login, p.mode, p.uses = "key", "ask", map[target.Kind]check.Use{target.Shell: {Worked: true}}
		g.Expect(calls(t, p)[2]).To(Equal(`bash {"command":"C"}`))
		g.Expect(*load(t, p).ACP).To(And(HaveField("Authenticate", "key"), HaveField("Mode", "ask"), HaveField("Agent.Asks", BeEmpty())))
		g.Expect(p.Text()).To(ContainSubstring(`# Not mapped: "weather"`))
		g.Expect(calls(t, from(text, offers[1]))).To(BeZero())
	}
	g.Expect(from("link: &a\n  command: [agent]\nacp: *a\n", offers...).Text()).Error().To(MatchError(ContainSubstring(`shell: {name: "bash"`)))
}
