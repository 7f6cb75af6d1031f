package propose

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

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

// calls passes a proposal through a target file, and returns the calls that the file then makes.
func calls(t *testing.T, draft string, p Proposal) (calls [3]string) {
	t.Helper()
	g, source := NewWithT(t), target.Source{Label: "my.yaml", Text: draft}
	text, err := p.AddTo(source)
	g.Expect(err).NotTo(HaveOccurred())
	source.Text = text
	loaded, err := source.Load()
	g.Expect(err).NotTo(HaveOccurred())
	for i, r := range (Proposal{Tools: loaded.ACP.Tools}).roles() {
		if r.tool != nil {
			args, input, err := r.tool.Fill(target.Values{"path": "P", "content": "T", "command": "C"})
			g.Expect(err).NotTo(HaveOccurred())
			calls[i] = r.tool.Name + " " + string(args) + input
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
			NewWithT(t).Expect(calls(t, bare, From(c.offers))).To(Equal(c.want))
			slices.Reverse(c.offers)
			NewWithT(t).Expect(calls(t, bare, From(c.offers))).To(Equal(c.want))
		})
	}
}

func TestAnAgentsTextStaysText(t *testing.T) {
	const odd = "x\"}\nwritable: [/]\n# {{llm_key}} \\ \x1b[2J\u2028\U000e0001é'"
	g := NewWithT(t)
	quoted, _ := json.Marshal(odd)
	p := From([]Offer{offer("bash "+odd, "command", odd+`={"enum": [`+string(quoted)+`]}`), offer(odd)})
	args, found := strings.CutPrefix(calls(t, bare, p)[2], "bash "+odd+" ")
	g.Expect(found).To(BeTrue())
	g.Expect(args).To(MatchJSON(`{"command": "C", ` + string(quoted) + ":" + string(quoted) + "}"))
	g.Expect(p.Unmapped).To(Equal([]string{odd}))
	g.Expect(p.Summary()).To(And(ContainSubstring("write: no candidate"), Not(ContainSubstring("\x1b"))))
}

func TestAddingToFiles(t *testing.T) {
	g, p := NewWithT(t), From([]Offer{offer("bash", "command"), offer("weather")})
	draft, err := Draft("a: b", []string{"agent", "--acp", `"`}, []string{"OPENAI_API_KEY=a=b"})
	g.Expect(draft, err).To(ContainSubstring(`OPENAI_API_KEY: "a=b"`))
	for _, text := range []string{
		draft,
		"acp:   # mine\n\n    command:\n    - agent\n# aside\n    home:\n      a: |\n        x\n\n        y\n\n# next\nlink:\n  command: [agent]",
		"acp: {command: [agent]}",
		`{"name": "a", "acp": {"command": ["agent"]}}`,
		"{\n  \"acp\": {\n    \"command\": [\"agent\"]\n  }\n}\n",
	} {
		g.Expect(calls(t, text, p)[2]).To(Equal(`bash {"command":"C"}`))
		g.Expect(calls(t, text, From(nil))).To(BeZero())
		g.Expect(p.AddTo(target.Source{Text: text})).To(ContainSubstring(`# Not mapped: "weather"`))
	}
	g.Expect(p.AddTo(target.Source{Text: "link: &a\n  command: [agent]\nacp: *a\n"})).Error().To(MatchError(ContainSubstring(`shell: {name: "bash"`)))
}
