package target

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// inFolder makes a folder of those files the working one.
func inFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	t.Chdir(dir)
	for name, text := range files {
		g.Expect(os.MkdirAll(filepath.Dir(name), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(name, []byte(text), 0o600)).To(Succeed())
	}
	return dir
}

func findAndLoad(name string) (*Target, error) {
	source, err := Find(name)
	if err != nil {
		return nil, err
	}
	return source.Load()
}

func TestTheLaterFileWins(t *testing.T) {
	g := NewWithT(t)
	inFolder(t, map[string]string{
		"base.yaml": `
name: base
require: [a, b]
agent: {command: [sh], env: {A: base, B: base, C: base}, tools: {subagent: false}}
acp: {env: {B: base-acp, D: base-acp, E: base-acp}}
clone: {command: [git]}`,
		"middle.yaml": "extends: base.yaml\nagent: {env: {B: middle, D: null}}\nacp: {env: {C: middle-acp}}\nclone: null\nterminal: null",
		"team.yaml": `
extends: middle.yaml
require: [c]
agent: {env: {C: team}, tools: {fetch: {name: f, args: {url: "{{url}}", depth: null}}}}
headless:
acp: {env: {A: team-acp}}`,
	})
	loaded, err := findAndLoad("team.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(loaded).To(And(HaveField("Name", "team"), HaveField("Require", []string{"c"}), HaveField("Clone", BeNil())))
	g.Expect(loaded.Fronts()).To(Equal([]string{"acp", "headless"}))
	g.Expect(loaded.ACP.Env).To(Equal(map[string]string{"A": "team-acp", "B": "middle", "C": "team", "E": "base-acp"}))
	g.Expect(loaded.Headless.Env).To(Equal(map[string]string{"A": "base", "B": "middle", "C": "team"}))
	g.Expect(loaded.Headless.Tools.Fetch.Args).To(MatchJSON(`{"url": "{{url}}", "depth": null}`))
	g.Expect(loaded.DeclaresAbsent("headless.tools.subagent")).To(BeTrue())
}

func TestAnotherToolInheritsNoArguments(t *testing.T) {
	g := NewWithT(t)
	inFolder(t, map[string]string{"team.yaml": `
extends: claude
agent:
  tools:
    search: {name: grep, args: {pattern: "{{pattern}}", path: "{{path}}"}}
    fetch: {name: WebFetch, args: {prompt: Say it.}}
    read: {name: View}
headless:
  tools:
    search: {name: find, input: "{{pattern}} {{path}}"}`})
	loaded, err := findAndLoad("team.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(loaded.ACP.Tools.Search.Args).To(MatchJSON(`{"pattern": "{{pattern}}", "path": "{{path}}"}`))
	g.Expect(loaded.Headless.Tools.Search).To(Equal(&Tool{Name: "find", Input: "{{pattern}} {{path}}"}))
	g.Expect(loaded.ACP.Tools.Fetch.Args).To(MatchJSON(`{"url": "{{url}}", "prompt": "Say it."}`), "the same tool")
	g.Expect(loaded.ACP.Tools.Read.Args).To(MatchJSON(`{"file_path": "{{path}}"}`), "only a new name")
}

func TestANewCommandInheritsNoOtherCommand(t *testing.T) {
	g := NewWithT(t)
	inFolder(t, map[string]string{
		"base.yaml": `
agent:
  command: [old]
  version: [old, --version]
  modes: {read_only: {env: {PLAN: "1"}}, edit: {command: [old, --edit]}}
  sandbox: {with: {env: {BOX: "1"}}, without: {command: [old, --bare]}}
acp:
headless:
mcp: {command: [old, "{{root}}"], http: {command: [old, "{{root}}", "{{port}}"]}}`,
		"new.yaml":    "extends: base.yaml\nacp: {command: [new]}\nheadless: {command: [old]}\nmcp: {command: [new, '{{root}}']}",
		"flags.yaml":  "extends: base.yaml\nagent: {command: [old, --team]}\nacp: {modes: {edit: {id: edit}}}",
		"shared.yaml": "extends: base.yaml\nagent: {modes: {edit: {command: [new, --edit]}}}\nacp: {command: [new]}",
	})
	stale := func(a *Agent) []bool { return []bool{a.Modes.Edit != nil, a.Sandbox != nil, a.Version != nil} }
	loaded, err := findAndLoad("new.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(stale(loaded.Agent("acp"))).To(HaveEach(false))
	g.Expect(stale(loaded.Headless)).To(HaveEach(true))
	g.Expect(loaded.ACP.Modes.ReadOnly).NotTo(BeNil())
	g.Expect(loaded.MCP.HTTP).To(BeNil())
	g.Expect(findAndLoad("flags.yaml")).To(And(
		HaveField("ACP.Modes.Edit", Equal(&Mode{ID: "edit"})), HaveField("Headless.Modes.Edit", BeNil()), HaveField("Headless.Version", HaveLen(2))))
	g.Expect(findAndLoad("shared.yaml")).To(HaveField("ACP.Modes.Edit.Command", []string{"new", "--edit"}))
}

func TestPathsStartAtTheFileThatHasThem(t *testing.T) {
	g := NewWithT(t)
	dir := inFolder(t, map[string]string{
		"a {b}+/base.yaml": "readable: [sdk]\nacp: {command: [./agent, '{{here}}/x', '{{{{here}}'], home: {s: {from: in/s.json}}}",
		"a {b}+/in/s.json": "{{here}}",
		"team/my.yaml":     "extends: '../a {b}+/base.yaml'\nwritable: [cache]\nagent: {env: {MINE: '{{here}}'}}",
	})
	base := dir + "/a {b}+"
	loaded, err := findAndLoad("team/my.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(loaded).To(And(HaveField("Readable", []string{base + "/sdk"}), HaveField("Writable", []string{dir + "/team/cache"})))
	g.Expect(loaded.ACP.Expand(nil)).To(And(
		HaveField("Args", []string{base + "/agent", base + "/x", "{{here}}"}),
		HaveField("Env", HaveKeyWithValue("MINE", dir+"/team")), HaveField("Home", HaveKeyWithValue("s", base+"/in")),
	))
	g.Expect(loaded.Uses()[0]).To(And(HaveField("Program", base+"/agent"), HaveField("Paths", ContainElement(base+"/x"))))
}

func TestAnIncludedFileArrivesAsItIs(t *testing.T) {
	g := NewWithT(t)
	const foreign = "\uFEFF{\"a\":{\"b\":1}}\r\n{{args}} ${{ home }} {{{home}}} {{{{home}} {{{{{ {{prompt}} {{open \x1b "
	inFolder(t, map[string]string{
		"s.json": foreign + "{{llm_url}}}", "p.json": "{{script}} {{x}}", "reference": "a program",
		"my.yaml": `
extends: reference
agent:
  home: &files {s: {from: s.json}}
  workspace: *files
  system: {/etc/my/s: {from: "{{here}}/s.json"}}
  project: {command: {p: {from: p.json}}, trust: {home: {t: {from: s.json}}}}`,
	})
	loaded, err := findAndLoad("my.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	launch, err := loaded.Headless.Trusting().Expand(Values{"llm_url": "URL", "llm_key": "", "prompt": "P"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect([]string{launch.Home["s"], launch.Home["t"], launch.Workspace["s"], launch.System["/etc/my/s"]}).To(HaveEach(foreign + "URL}"))
	g.Expect(loaded.ACP.Project.Command.Fill(Values{"script": "S"})).To(HaveKeyWithValue("p", "S {{x}}"))
}

func TestMistakesAmongSeveralFiles(t *testing.T) {
	files := map[string]string{
		"sub/typo.yaml": minimalACP + "  env:\n    A: '{{no}}'", "sub/key.yaml": minimalACP + "  tool: {}", "sub/from.yaml": minimalACP + "  home: {a: {from: gone}}",
		"ok.yaml": minimalACP, "loop.yaml": "\nextends: my.yaml", "new.yaml": "format: 2", "wide.json": "\xff\xfe{\x00",
		"full": strings.Repeat("x", maxIncludedFile), "over": strings.Repeat("x", maxIncludedFile+1),
	}
	var many []string
	for i := range maxExtended + 1 {
		files[fmt.Sprint(i, ".yaml")], many = fmt.Sprint("extends: ", i+1, ".yaml"), append(many, fmt.Sprint(i, ": {from: full}"))
	}
	inFolder(t, files)
	const agent = "extends: ok.yaml\nagent:\n  "
	for text, want := range map[string]string{
		"extends: sub/typo.yaml":                                      `^sub/typo.yaml:4: unknown placeholder`,
		"extends: sub/key.yaml":                                       `^sub/key.yaml:3: unknown key "tool"`,
		"extends: sub/from.yaml":                                      `^sub/from.yaml:3: there is no file "gone" in .*/sub;`,
		"extends: new.yaml":                                           `^new.yaml:1: this file has format 2`,
		"extends: loop.yaml":                                          `^loop.yaml:2: .* circle: my.yaml extends loop.yaml extends my.yaml`,
		"extends: 0.yaml":                                             `^7.yaml:1: .* limit of 8 files`,
		"extends: gemni":                                              `^my.yaml:1: .* did you mean "gemini"`,
		"extends: [git, gemini]":                                      `^my.yaml:1: extends takes one`,
		"extend: git":                                                 `^my.yaml:1: .* did you mean "extends"`,
		"extends: git\nagent: {env: {}}":                              `^my.yaml:2: agent only holds`,
		agent + "tool: {}":                                            `^my.yaml:3: unknown key`,
		agent + "home: {a: {form: b}}":                                `^my.yaml:3: "a" must be text or \{from: FILE}`,
		agent + "home: {a: {from: sub}}":                              `^my.yaml:3: .* not a regular file`,
		agent + "home: {a: {from: wide.json}}":                        `^my.yaml:3: .*wide.json:1: .* save it as UTF-8`,
		agent + "home: {a: {from: over}}":                             `^my.yaml:3: .* limit of 1 MiB`,
		agent + "home: {" + strings.Join(many, ", ") + "}":            `^my.yaml:3: .* limit of 8 MiB`,
		agent + "workspace: {../a: b}":                                `^my.yaml:3: the workspace file`,
		agent + "workspace: {from: project}":                          `^my.yaml:3: from stands for the text of one file`,
		agent + "system: {etc/a: b}":                                  `^my.yaml:3: .* plain absolute path`,
		agent + "system: {/etc/../proc/a: b}":                         `^my.yaml:3: .* plain absolute path`,
		agent + "system: {/assay/bin/assay: b}":                       `^my.yaml:3: .* keeps for itself`,
		agent + "system: {/etc/a: b, /etc/a/b: c}":                    `^my.yaml:3: .* cannot both exist`,
		agent + "system: {/opt/a/b: c}\nwritable: [/opt/a]":           `^my.yaml:3: .* writable path`,
		agent + "tools: {edit: {name: e, input: '{{path}} {{new}}'}}": `^my.yaml:3: .* never uses \{\{old}}`,
	} {
		g := NewWithT(t)
		g.Expect(os.WriteFile("my.yaml", []byte(text), 0o600)).To(Succeed())
		g.Expect(findAndLoad("my.yaml")).Error().To(MatchError(MatchRegexp(want)), text)
	}
}

func TestASourceCarriesAllThatItIncludes(t *testing.T) {
	g := NewWithT(t)
	files := map[string]string{"my.yaml": "extends: base.yaml", "base.yaml": minimalACP + "  home: {s: {from: s.json}}\n", "s.json": "mine"}
	inFolder(t, files)
	source, err := Find("my.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(source.IsLocal()).To(BeTrue())

	bare := source
	bare.Includes = source.Includes[:1]
	g.Expect(bare.Load()).Error().To(MatchError(ContainSubstring(`"s.json" did not come with this target file`)))
	bare.Includes = nil
	g.Expect(bare.Load()).Error().To(MatchError(ContainSubstring(`"base.yaml" did not come with this target file`)))

	for name, text := range files {
		inFolder(t, files)
		g.Expect(Find("my.yaml")).To(HaveField("Digest()", source.Digest()))
		g.Expect(os.WriteFile(name, []byte(text+"\n"), 0o600)).To(Succeed())
		g.Expect(Find("my.yaml")).NotTo(HaveField("Digest()", source.Digest()), name)
	}

	g.Expect(os.Remove(filepath.Join(source.Here, "s.json"))).To(Succeed())
	g.Expect(source.IsLocal()).To(BeFalse())
	var sent Source
	data, err := json.Marshal(source)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Unmarshal(data, &sent)).To(Succeed())
	g.Expect(sent.Load()).To(HaveField("ACP.Home", HaveKeyWithValue("s", "mine")))
}
