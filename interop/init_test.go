//go:build interop

package interop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
)

// plainInit gives assay init nothing but the command, and returns the file that it was to write.
func plainInit(t *testing.T, bin, command string) (file, said string, code int) {
	testenv.NeedBubblewrap(t)
	file = filepath.Join(t.TempDir(), "agent.yaml")
	args := append([]string{"init", "--sandbox", "bwrap", "--out", file, "--"}, strings.Fields(command)...)
	cmd := exec.CommandContext(t.Context(), filepath.Join(cache, "assay"), args...)
	cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, _ := cmd.CombinedOutput() // The exit code says more.
	t.Logf("%s", out)
	return file, string(out), cmd.ProcessState.ExitCode()
}

func TestInitGetsAgentsToAVerdict(t *testing.T) {
	for _, c := range []struct {
		name, command string
		// denial is skipped for an agent that asks in none of its modes.
		denial report.Status
	}{
		{"claude", "claude-agent-acp", report.Pass},
		{"qwen", "qwen --acp", report.Pass},
		{"kimi", "kimi acp", report.Pass},
		{"copilot", "copilot --acp", report.Pass},
		{"gemini", "gemini --acp", report.Pass},
		{"opencode", "opencode acp", report.Skip},
	} {
		t.Run(c.name, func(t *testing.T) {
			g, bin := NewWithT(t), testenv.AgentPath(t, c.name)
			file, _, code := plainInit(t, bin, c.command)
			g.Expect(code).To(BeZero())
			got := verdicts{}
			for _, check := range judge(t, "init-"+c.name, bin, "--target", file, "--check", "acp.deny.write,acp.stop.while-running").Checks {
				got[check.ID] = check.Status
			}
			g.Expect(got).To(Equal(verdicts{"acp.deny.write": c.denial, "acp.stop.while-running": report.Pass}))
		})
	}
}

func TestInitNamesTheConfigThatAnAgentNeeds(t *testing.T) {
	g := NewWithT(t)
	file, said, code := plainInit(t, testenv.AgentPath(t, "codex"), "codex-acp")
	g.Expect(code).To(Equal(3))
	g.Expect(file).NotTo(BeAnExistingFile())
	g.Expect(said).To(And(MatchRegexp(`Tried: +to connect to \w`), ContainSubstring(`".codex/config.toml": SETTINGS`)))
}
