package suites_test

import (
	"testing"

	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
)

func TestTheExampleWorktreeAdapterPassesEveryMust(t *testing.T) {
	t.Parallel()
	testenv.NeedProgram(t, "node")
	result, err := runner.Run(t.Context(), suites.All, runner.Options{Sandbox: testenv.Sandbox(), Target: "../examples/worktree/target.yaml", Seed: 1})
	if err != nil || result.Count(report.Pass) == 0 {
		t.Fatalf("no check passed: %v", err)
	}
	for _, c := range result.Checks {
		if c.Suite == "worktree" && c.Level == report.Must && c.Status != report.Pass {
			t.Errorf("%s: %s: %s", c.ID, c.Status, c.Message)
		}
	}
}
