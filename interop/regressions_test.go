//go:build interop

package interop

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

const shippedScenarios = "../examples/scenarios"

// A regression is a public bug that one check finds in a release that has it, and does not find in a later one.
type regression struct {
	product product
	// id is what the report at link calls the bug.
	id, link, summary string
	affected, fixed   string
	target, check     string
	// message is a regular expression for the failure, so that one for another reason does not count.
	message string
	// runs is given for a bug that shows only in some runs. The affected release
	// must then fail one of that many, and the fixed one must pass them all.
	runs int
}

func (r regression) name() string { return r.product.name + "-" + strings.TrimPrefix(r.id, "#") }

// scenario returns the file that the check comes from, or nothing for a built-in one.
func (r regression) scenario() string {
	if parts := strings.SplitN(r.check, ".", 3); parts[0] == "scenario" {
		return shippedScenarios + "/" + parts[2] + ".yaml"
	}
	return ""
}

func (r regression) judge(t *testing.T, version, path string, run int) report.Check {
	t.Helper()
	// Old releases start slowly, and a missed deadline would say nothing about the bug.
	args := []string{"--target", r.target, "--check", r.check, "--time-scale", "3"}
	if r.scenario() != "" {
		args = append(args, "--scenarios", shippedScenarios)
	}
	checks := judge(t, filepath.Join("regressions", r.name(), fmt.Sprint(version, "-", run+1)), path, args...).Checks
	if len(checks) != 1 {
		t.Fatalf("%s selects %d checks, want 1", r.check, len(checks))
	}
	return checks[0]
}

func (r regression) expectFailure(t *testing.T) {
	path, runs := r.product.path(t, r.affected), cmp.Or(r.runs, 1)
	for run := range runs {
		got := r.judge(t, r.affected, path, run)
		if got.Status == report.Pass {
			continue
		}
		if got.Status != report.Fail || !regexp.MustCompile(r.message).MatchString(got.Message) {
			t.Fatalf("%s: %s, want a failure that matches %q. %s", r.check, got.Status, r.message, got.Message)
		}
		t.Log(got.Message)
		return
	}
	t.Errorf("%s passed in %d of %d runs, although %s %s has the bug %s", r.check, runs, runs, r.product.title, r.affected, r.link)
}

func (r regression) expectPass(t *testing.T) {
	path := r.product.path(t, r.fixed)
	for run := range cmp.Or(r.runs, 1) {
		if got := r.judge(t, r.fixed, path, run); got.Status != report.Pass {
			t.Fatalf("%s: %s, want pass. %s", r.check, got.Status, got.Message)
		}
	}
}

func TestRegressions(t *testing.T) {
	for _, r := range corpus {
		t.Run(r.name(), func(t *testing.T) {
			t.Run("affected", r.expectFailure)
			t.Run("fixed", r.expectPass)
		})
	}
}

// CI does not run the corpus, so this is what notices a check or a scenario that was renamed.
func TestEachCheckOfTheCorpusIsCurrent(t *testing.T) {
	var ids []string
	for _, suite := range check.Suites(suites.All, vectors.Builtin()) {
		for _, c := range suite.Checks {
			ids = append(ids, c.ID)
		}
	}
	for _, r := range corpus {
		if _, err := os.Stat(r.scenario()); err != nil && !slices.Contains(ids, r.check) {
			t.Errorf("%s: there is no check %s", r.name(), r.check)
		}
		if r.message == "" {
			t.Errorf("%s does not say how it fails", r.name())
		}
	}
}

func TestTheRegressionPageIsCurrent(t *testing.T) {
	var (
		rows     strings.Builder
		products = map[string]bool{}
	)
	for _, r := range corpus {
		products[r.product.name] = true
		found := "`" + r.check + "`"
		if r.scenario() != "" {
			found = fmt.Sprintf("[%s](%s)", found, r.scenario())
		}
		if r.runs > 0 {
			found += fmt.Sprintf(", in some of %d runs", r.runs)
		}
		target := "`" + r.target + "`"
		if filepath.Ext(r.target) != "" {
			target = fmt.Sprintf("[%s](../interop/%s)", filepath.Base(r.target), r.target)
		}
		fmt.Fprintf(&rows, "| %s | [%s](%s): %s | %s | %s | %s | %s |\n",
			r.product.title, r.id, r.link, testenv.TableCell(r.summary), r.affected, r.fixed, found, target)
	}
	testenv.Generated(t, "../docs/regressions.md", fmt.Sprintf(regressionPage, testenv.GeneratedNotice, len(corpus), len(products), nodeVersion, rows.String()))
}

const regressionPage = `# Public bugs that assay finds

%s

For each of these %d bugs in %d products, one check fails a release that has the bug, and passes a later release.
These are observations on Linux x64, in the bubblewrap sandbox, with Node %s and the target in the last column.
Other releases may lie between the two. A pass says nothing about the release's other checks.

| Product | Bug | Fails | Passes | Check | Target |
| --- | --- | --- | --- | --- | --- |
%s
## Running them

    make interop INTEROP=Regressions
    make interop INTEROP=Regressions/isomorphic-git

This installs each release from npm, with no install scripts, or builds it from its Go module, in ` + "`.cache/interop/releases`" + `.
A failure counts only if its message fits the bug. Where a bug shows in some of several runs, the later release must pass all of them.
The evidence of both runs is in ` + "`.cache/interop/out/regressions`" + `, for ` + "`assay show`" + `.

To add a bug, give it an entry in [interop/corpus_test.go](../interop/corpus_test.go), read both histories, and run ` + "`make docs`" + `.
`
