//go:build interop

package interop

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay/assay/internal/testenv"
)

var installedServers = map[string]bool{}

func installServers(t *testing.T, folder string) {
	testenv.NeedProgram(t, "npm")
	if !installedServers[folder] {
		run(t, folder, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
		installedServers[folder] = true
	}
}

func TestOtherServersFromNpm(t *testing.T) {
	installServers(t, "mcp-more")
	bin, _ := filepath.Abs("mcp-more/node_modules/.bin")
	for _, name := range []string{"agent-infra-filesystem", "cyanheads-git", "mcp-git"} {
		t.Run(name, func(t *testing.T) {
			expect(t, name, judge(t, name, bin, "--suite", "mcp", "--target", "targets/"+name+".yaml"))
		})
	}
}

func TestMCPFilesystem(t *testing.T) {
	installServers(t, "mcp")
	for _, name := range []string{"filesystem-2025.3.28", "filesystem-2026.8.31"} {
		t.Run(name, func(t *testing.T) {
			// Both versions have the same command, so each gets a folder of its own for PATH.
			bin := t.TempDir()
			program, _ := filepath.Abs(filepath.Join("mcp/node_modules", name, "dist/index.js"))
			if err := errors.Join(os.Chmod(program, 0o755), os.Symlink(program, filepath.Join(bin, "mcp-server-filesystem"))); err != nil {
				t.Fatal(err)
			}
			expect(t, name, judge(t, name, bin, "--suite", "mcp", "--target", "mcp-filesystem"))
		})
	}
}
