package suites_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
)

const keepsSignals = `extends: reference
headless:
  command: [sh, -c, 'setsid "$0" reference headless --allow=shell "$1" & wait $!', "{{assay}}", "{{prompt}}"]
`

func TestAWrapperThatDiesHasNotStoppedItsAgent(t *testing.T) {
	t.Parallel()
	testenv.NeedProgram(t, "setsid")
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "wrapper.yaml")
	g.Expect(os.WriteFile(file, []byte(keepsSignals), 0o644)).To(Succeed())
	result, err := runner.Run(t.Context(), suites.All, runner.Options{
		Sandbox: testenv.Sandbox(), Target: file, Seed: 1,
		Selection: report.Selection{Checks: []string{"headless.stop.while-streaming", "headless.stop.while-running"}},
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Checks).To(HaveLen(2))
	g.Expect(result.Checks).To(HaveEach(And(HaveField("Status", report.Fail), HaveField("Message", ContainSubstring("but what it had started")))))
}
