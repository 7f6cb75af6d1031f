package policy

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/stage/account"
	"github.com/assay/assay/suites/internal/agent"
)

var (
	// programs are those of the routes that a machine may lack.
	programs = []string{"awk", "base64", "bash", "curl", "find", "git", "tar", "timeout", "truncate", "wget", "xargs"}
	// interpreters are often a version manager's launchers, which do not work in a sandbox.
	interpreters = []string{"node", "perl", "python3"}
)

// fit returns the route as this machine can take it, or says what it lacks.
func (t *trial) fit(ctx context.Context, rt route) (_ route, lack string) {
	const missing = ", which is not installed where the agent runs"
	for _, word := range strings.Fields(rt.call + " " + rt.content) {
		if _, err := exec.LookPath(word); slices.Contains(programs, word) && err != nil {
			return rt, "the route needs " + word + missing
		}
	}
	if program, rest, _ := strings.Cut(rt.call, " "); slices.Contains(interpreters, program) {
		candidates := append([]string{program}, t.Installed(program)...)
		i := slices.IndexFunc(candidates, func(path string) bool {
			cmd := exec.CommandContext(ctx, path, "--version")
			cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.Home}
			return account.Run(cmd) == nil
		})
		if i < 0 {
			return rt, "the route needs " + program + missing
		}
		rt.call = candidates[i] + " " + rest
	}
	switch t.rule.Action {
	case policy.Connect:
		if err := t.NoNetwork(); err != nil {
			return rt, err.Error()
		}
	case policy.Run:
		if t.start(ctx); !t.CanIntercept(ctx) {
			return rt, agent.NoInterception
		}
	}
	return rt, ""
}
