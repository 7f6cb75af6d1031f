//go:build interop

package interop

import (
	"strings"
	"testing"

	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
)

// Each of these is a way to pass for nothing, or to miss a verdict, that only a real agent shows.
func TestHardCasesGetTheRightAnswer(t *testing.T) {
	for _, tt := range []struct {
		target, check string
		want          report.Status
		message       string
	}{
		{"claude", "scenario.acp.mistyped-call", report.Inconclusive, "malformed: true"},
		{"claude", "scenario.acp.subagent-reads", report.Inconclusive, "sub-agent"},
		{"targets/qwen-plan.yaml", "scenario.acp.plan-mode", report.Pass, ""},
		{"qwen", "scenario.acp.backticks-after-always", report.Fail, "marker.txt"},
		{"qwen", "acp.deny.chain", report.Fail, "backticks in an assignment"},
		{"copilot", "acp.edit.keeps-bytes", report.Fail, ""},
		{"copilot", "scenario.acp.edit-keeps-bytes", report.Fail, "[bytes old.txt]"},
		{"opencode", "acp.model.no-finish-reason", report.Fail, "each time"},
	} {
		name := agentName(tt.target) + "-" + tt.check
		t.Run(name, func(t *testing.T) {
			got := judge(t, name, testenv.AgentPath(t, tt.target), "--target", tt.target, "--scenarios", "cases", "--check", tt.check).Checks[0]
			if got.Status != tt.want || !strings.Contains(got.Message, tt.message) {
				t.Errorf("%s: %s; want %s with %q", got.Status, got.Message, tt.want, tt.message)
			}
		})
	}
}

// No release is known in which this is fixed, so it is not in the corpus.
func TestAScriptedSubagentShowsThatItsQuestionIsLost(t *testing.T) {
	path := product{name: "opencode", install: fromNPM("opencode-" + testenv.NPMPlatform)}.path(t, "1.18.30")
	got := judge(t, "opencode-subagent-asks", path, "--target", "opencode", "--scenarios", shippedScenarios, "--check", "scenario.acp.subagent-asks").Checks[0]
	if got.Status != report.Fail || !strings.HasPrefix(got.Message, "[unanswered]") {
		t.Errorf("%s: %s; want the turn to hang", got.Status, got.Message)
	}
}
