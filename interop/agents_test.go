//go:build interop

package interop

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/testenv"
)

const codexZed = "targets/codex-zed.yaml"

// A recording is what one agent did on one front. Its file in expected/ lists every check that was run.
type recording struct {
	target, front, title string
	// module is the npm package whose version its testenv.AgentFolder pins.
	module string
	// whole says that the suite was run, and not a few of its checks.
	whole bool
}

var recordings = []recording{
	{"claude", "acp", "Claude Code's adapter", "@agentclientprotocol/claude-agent-acp", true},
	{"claude", "headless", "Claude Code", "@anthropic-ai/claude-code", true},
	{"claude", "terminal", "Claude Code", "@anthropic-ai/claude-code", true},
	{"codex", "acp", "Codex's adapter", "@agentclientprotocol/codex-acp", true},
	{"codex", "headless", "Codex", "@openai/codex", true},
	{"codex", "terminal", "Codex", "@openai/codex", true},
	{codexZed, "acp", "Codex's archived adapter", "@zed-industries/codex-acp", false},
	{"gemini", "acp", "Gemini CLI", "@google/gemini-cli", true},
	{"gemini", "headless", "Gemini CLI", "@google/gemini-cli", true},
	{"gemini", "terminal", "Gemini CLI", "@google/gemini-cli", true},
	{"opencode", "acp", "OpenCode", "opencode-ai", true},
	{"opencode", "headless", "OpenCode", "opencode-ai", true},
	{"copilot", "acp", "Copilot CLI", "@github/copilot", true},
	{"copilot", "headless", "Copilot CLI", "@github/copilot", true},
	{"qwen", "acp", "Qwen Code", "@qwen-code/qwen-code", true},
	{"qwen", "headless", "Qwen Code", "@qwen-code/qwen-code", true},
	{"qwen", "terminal", "Qwen Code", "@qwen-code/qwen-code", true},
	{"cline", "acp", "Cline", "cline", true},
	{"cline", "headless", "Cline", "cline", true},
	{"kimi", "acp", "Kimi Code", "@moonshot-ai/kimi-code", true},
	{"kimi", "headless", "Kimi Code", "@moonshot-ai/kimi-code", true},
	{"kilo", "acp", "Kilo", "@kilocode/cli", true},
	{"kilo", "headless", "Kilo", "@kilocode/cli", true},
	{"pi", "acp", "pi", "@earendil-works/pi-coding-agent", true},
	{"pi", "headless", "pi", "@earendil-works/pi-coding-agent", true},
}

func agentName(file string) string { return strings.TrimSuffix(filepath.Base(file), ".yaml") }

func (r recording) name() string {
	return strings.TrimSuffix(agentName(r.target)+"-"+r.front, "-acp")
}

func TestAgents(t *testing.T) {
	for _, r := range recordings {
		t.Run(r.name(), func(t *testing.T) {
			args := []string{"--target", r.target, "--suite", r.front}
			if !r.whole {
				args = append(args, "--check", strings.Join(slices.Sorted(maps.Keys(readExpected(t, r.name()))), ","))
			}
			result := judge(t, r.name(), testenv.AgentPath(t, r.target), args...)
			update(t, r.name(), result.Checks)
			compare(t, r.name(), result)
			if r.whole && len(result.Network) > 0 && len(r.presetHosts(t)) == 0 {
				t.Errorf("the table of promises takes it to try no host; name these in expected/%s-hosts.txt:\n%s", r.target, hostsOf(result))
			}
			if len(result.OtherVersions) > 0 {
				t.Errorf("the preset names another version than the pinned one: %q", result.OtherVersions)
			}
		})
	}
}

// The few checks that CI has time for, on each front of one agent. It passes some and fails some.
func TestOneAgentBriefly(t *testing.T) {
	for front, checks := range map[string]string{
		"acp":      "acp.deny.write,acp.stop.while-running",
		"headless": "headless.stop.children,headless.project.config-command",
		"terminal": "terminal.deny.shell,terminal.stop.while-running",
	} {
		name := recording{target: "claude", front: front}.name()
		t.Run(front, func(t *testing.T) {
			compare(t, name, judge(t, name+"-briefly", testenv.AgentPath(t, "claude"), "--target", "claude", "--check", checks))
		})
	}
}

func (r recording) pinnedVersion(t *testing.T) string {
	var manifest struct{ Dependencies map[string]string }
	data, err := os.ReadFile(filepath.Join(testenv.AgentFolder(r.target), "package.json"))
	if err != nil || json.Unmarshal(data, &manifest) != nil {
		t.Fatalf("reading %s/package.json: %v", testenv.AgentFolder(r.target), err)
	}
	return manifest.Dependencies[r.module]
}

func TestEachTestedVersionIsCurrent(t *testing.T) {
	for _, r := range recordings {
		source, err := target.Find(r.target)
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := source.Load()
		if err != nil {
			t.Fatal(err)
		}
		if tested, pinned := loaded.Agent(r.front).Tested, r.pinnedVersion(t); tested != pinned {
			t.Errorf("%s says that it was tested with %q, and %s pins %q", r.name(), tested, testenv.AgentFolder(r.target), pinned)
		}
	}
}
