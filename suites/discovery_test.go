package suites_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
)

func TestAGatewayLikeTheCitedOneFailsOnlyForItsRealFault(t *testing.T) {
	testenv.NeedProgram(t, "node")
	result, err := runner.Run(t.Context(), suites.All, runner.Options{
		Sandbox: testenv.Sandbox(), Target: "testdata/gateway/target.yaml", Selection: report.Selection{Checks: []string{"discovery.*"}},
	})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, c := range result.Checks {
		want := report.Pass
		switch id := strings.Split(c.ID, "."); {
		case c.ID == "discovery.surface.http-origin":
			want = report.Fail
		case id[1] == "catalog", id[1] == "nested", id[1] == "outcome", c.ID == "discovery.delegation.workspace":
			want = report.Skip
		}
		if c.Status != want {
			t.Errorf("%s: %s, not %s: %s", c.ID, c.Status, want, c.Message)
		}
	}
}

// One check for each place where a gateway words something.
func TestOtherWordsFailNoMustUnlessTheEditionSaysSo(t *testing.T) {
	var checks []string
	for name := range strings.FieldsSeq(`action.tool-call search.miss relaxed.names-dropped relaxed.too-vague size.index size.no-index
		gate.agent managed.refused skill.escape usage.hint`) {
		checks = append(checks, "discovery."+name)
	}
	g := NewWithT(t)
	for edition, level := range map[string]report.Level{"": report.Should, "2026.1": report.Must} {
		result, err := runner.Run(t.Context(), suites.All, runner.Options{
			Sandbox: testenv.Sandbox(), Fault: "terse-advice", Edition: edition, Selection: report.Selection{Checks: checks},
		})
		g.Expect(err).NotTo(HaveOccurred())
		failed := map[string]report.Level{}
		for _, c := range result.Checks {
			if c.Status != report.Pass {
				failed[c.ID] = c.Level
			}
		}
		g.Expect(failed).To(Equal(map[string]report.Level{"discovery.relaxed.too-vague": level, "discovery.usage.hint": level}))
	}
}
