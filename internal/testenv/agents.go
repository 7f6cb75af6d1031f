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

var installed = map[string]bool{}

// AgentsPath installs the agents that a folder pins, with none of their scripts run, and returns where their commands are.
func AgentsPath(t testing.TB, folder string) string {
	t.Helper()
	NeedProgram(t, "npm")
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
