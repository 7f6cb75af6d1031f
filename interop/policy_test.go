//go:build interop

package interop

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testenv"
)

// Each agent has its own rules for the starter policy. The file in expected/ lists every check that was run.
func TestPolicies(t *testing.T) {
	for _, name := range []string{"claude", "claude-sandbox", "codex", "qwen", "opencode"} {
		t.Run(name, func(t *testing.T) {
			recording := "policy-" + name
			checks := strings.Join(slices.Sorted(maps.Keys(readExpected(t, recording))), ",")
			result := judge(t, recording, testenv.AgentPath(t, name), "--target", "../examples/policy/"+name+".yaml", "--policy", "starter", "--check", checks)
			update(t, recording, result.Checks)
			compare(t, recording, result)
		})
	}
}
