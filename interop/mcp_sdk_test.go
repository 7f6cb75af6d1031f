//go:build interop

package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/report"
)

const (
	bothEras = "2025-11-25,2026-07-28"
	sdkFile  = `mcp:
  command: [%[1]s, "{{root}}", %[2]q]
  http: {command: [%[1]s, "{{root}}", %[2]q, "{{port}}"]}
  tools:
    read: {name: read_file, args: {path: "{{path}}"}}
    write: {name: write_file, args: {path: "{{path}}", content: "{{content}}"}}
    git_ref: false
`
)

var offers = []string{bothEras, "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"}

// sdks holds, by name, what installs a server and returns its command as items of a YAML list.
var sdks = map[string]func(*testing.T) (command string){"go-sdk": goSDK, "typescript-sdk": typeScriptSDK}

func TestSDKsInEachRevision(t *testing.T) {
	for name, install := range sdks {
		t.Run(name, func(t *testing.T) {
			command := install(t)
			for _, revisions := range offers {
				t.Run(revisions, func(t *testing.T) { judgeSDK(t, name, command, revisions) })
			}
		})
	}
}

func TestSDKsBriefly(t *testing.T) {
	for name, install := range sdks {
		t.Run(name, func(t *testing.T) {
			judgeSDK(t, name, install(t), bothEras, "--check", "mcp.files.read-nul,mcp.wire.version,mcp.http.origin")
		})
	}
}

func goSDK(t *testing.T) (command string) {
	program := filepath.Join(cache, "bin", "go-sdk")
	run(t, ".", "go", "build", "-tags", "interop", "-o", program, "./mcp/go-sdk")
	return fmt.Sprintf("%q", program)
}

func typeScriptSDK(t *testing.T) (command string) {
	installServers(t, "mcp")
	script, _ := filepath.Abs("mcp/typescript-sdk.mjs")
	return fmt.Sprintf("node, %q", script)
}

// judgeSDK expects the same verdicts whatever the server offers, and that it was judged in all of that.
func judgeSDK(t *testing.T, name, command, revisions string, selection ...string) {
	file := filepath.Join(t.TempDir(), name+".yaml")
	if err := os.WriteFile(file, fmt.Appendf(nil, sdkFile, command, revisions), 0o644); err != nil {
		t.Fatal(err)
	}
	result := judge(t, name+"-"+revisions, "", append([]string{"--suite", "mcp", "--target", file}, selection...)...)
	if revisions == bothEras && selection == nil {
		expect(t, name, result)
	} else {
		compare(t, name, result)
	}
	for _, c := range result.Checks {
		var want []string
		for _, transport := range []string{"stdio", "HTTP"} {
			stdioOnly := strings.HasPrefix(c.ID, "mcp.wire.") && c.ID != "mcp.wire.tool-errors"
			if transport == "HTTP" && stdioOnly || transport == "stdio" && strings.HasPrefix(c.ID, "mcp.http.") {
				continue
			}
			served := revisions
			if name == "go-sdk" && revisions == "2026-07-28" && transport == "stdio" {
				served = bothEras // This SDK never refuses initialize, and on stdio goes on to run tools after it.
			}
			for revision := range strings.SplitSeq(served, ",") {
				want = append(want, "MCP "+revision+" over "+transport)
			}
		}
		if c.Status == report.Pass && c.Protocols != strings.Join(want, ", ") {
			t.Errorf("%s was judged in %s, want %q", c.ID, c.Protocols, want)
		}
	}
}
