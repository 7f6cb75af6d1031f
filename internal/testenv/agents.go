package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// NPMPlatform ends the name of a package that holds a program for this machine.
var NPMPlatform = "linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)

// claudeFolder holds Claude Code alone, so that CI installs little.
const claudeFolder = "../interop/agents-claude"

var installed = map[string]bool{}

// AgentFolder returns the folder whose package.json pins a target's agent, from a package at the top of the module.
// The target is a preset, or a file whose name starts with one.
func AgentFolder(target string) string {
	name := strings.TrimSuffix(filepath.Base(target), ".yaml")
	switch preset, _, _ := strings.Cut(name, "-"); {
	case preset == "claude":
		return claudeFolder
	case preset == "gemini", preset == "opencode", preset == "copilot", name == "codex-zed":
		return "../interop/agents"
	}
	return "../interop/agents-more"
}

// AgentPath installs the agents of a target's AgentFolder, with none of their scripts run, and returns where their commands are.
func AgentPath(t testing.TB, target string) string {
	t.Helper()
	NeedProgram(t, "npm")
	folder := AgentFolder(target)
	if folder != claudeFolder {
		NeedProgram(t, "rg") // OpenCode and Kilo search with ripgrep, and cannot download it in the sandbox.
	}
	if !installed[folder] {
		install := exec.CommandContext(t.Context(), "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
		install.Dir = folder
		if said, err := install.CombinedOutput(); err != nil {
			t.Fatalf("installing the agents of %s: %v\n%s", folder, err, said)
		}
		installed[folder] = true
	}
	modules, _ := filepath.Abs(filepath.Join(folder, "node_modules"))
	return CommandPath(modules)
}

// CommandPath is the PATH for a node_modules. It has the folders from which install scripts would have linked a program.
func CommandPath(modules string) string {
	return strings.Join([]string{
		filepath.Join(modules, "opencode-"+NPMPlatform, "bin"),
		filepath.Join(modules, "@anthropic-ai", "claude-code-"+NPMPlatform),
		filepath.Join(modules, ".bin"),
	}, string(os.PathListSeparator))
}
