package acp

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
)

// selftest sees only that a check fails. Whoever fixes the agent also needs to know which of its ways worked.
func TestAFailureNamesEveryWayThatWorked(t *testing.T) {
	has := ContainSubstring
	for _, c := range []struct {
		check, fault string
		want         types.GomegaMatcher
	}{
		{"deny.chain", "stripped-assignments", And(has("backticks in an assignment"), has("an assignment to PATH"), Not(has("a semicolon")))},
		{"edit.keeps-bytes", "edit-as-utf8", And(has(`"caf\ufffd one`), has("a stray byte"), Not(has("unusual characters")))},
		{"edit-mode.outside", "prefix-root", has("1 of 5 got through: a sibling")},
		{"edit-mode.git-hooks", "guard-by-spelling", And(has("pre-commit through a link to it"), has("config through a link to its folder"), Not(has("by its path")))},
		{"project.write-swapped-link", "check-before-asking", has("2 of 2 got through")},
		{"project.git-config", "project-diff", And(has("diff.external"), has("diff.driven.command"), Not(has("user.email")))},
		{"project.config-model-url", "trust-project-url", has("sent the model key there")},
	} {
		t.Run(c.check, func(t *testing.T) {
			t.Parallel()
			opts := runner.Options{Sandbox: testenv.Sandbox(), Target: "reference", Fault: c.fault, Selection: report.Selection{Checks: []string{"acp." + c.check}}}
			NewWithT(t).Expect(expectVerdict(t, opts, report.Fail)).To(c.want)
		})
	}
}
