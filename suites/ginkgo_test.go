package suites_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

// TestChecks has a spec for each check. The checks themselves run in the runner's sandboxed workers,
// as they do for assay run, and a spec reports the result of its own.
func TestChecks(t *testing.T) {
	opts := runner.Options{Target: fromRoot(os.Getenv("ASSAY_TARGET")), Out: cmp.Or(fromRoot(os.Getenv("ASSAY_OUT")), t.TempDir()), Seed: 1}
	source, err := target.Find(opts.Target)
	if err != nil {
		t.Fatalf("ASSAY_TARGET: %v", err)
	}
	subject, err := source.Load()
	if err != nil {
		t.Fatalf("ASSAY_TARGET: %v", err)
	}
	config, _ := ginkgo.GinkgoConfiguration()
	var runOf func(id string) *backgroundRun
	for _, suite := range check.Suites(suites.All, vectors.Builtin()) {
		ginkgo.Describe(suite.Name, ginkgo.Label(suite.Name), func() {
			for _, c := range suite.Checks {
				labels := ginkgo.Label(string(c.Level))
				if c.Slow {
					labels = append(labels, "slow")
				}
				ginkgo.It(c.ID, labels, func(ctx ginkgo.SpecContext) {
					if subject.Section(suite.Section) == nil {
						ginkgo.Skip("the target has no " + suite.Section + " section")
					}
					runOf(c.ID).expectPass(ctx, c.ID, source.IsReference() && os.Getenv("CI") != "")
				})
			}
		})
	}
	if config.ParallelTotal > 1 {
		// Ginkgo deals specs out to its processes as it goes, so each needs a run of its own.
		runOf = func(id string) *backgroundRun {
			own := opts
			own.Out = filepath.Join(opts.Out, id)
			return startRun(t, own, []string{id})
		}
	} else {
		selected := selectedSpecs()
		shared := sync.OnceValue(func() *backgroundRun { return startRun(t, opts, selected) })
		runOf = func(string) *backgroundRun { return shared() }
	}
	ginkgo.RunSpecs(t, "assay")
}

// fromRoot reads a relative path from the repository's root, since a test runs in its package's folder.
// The name of a preset has neither a dot nor a slash.
func fromRoot(path string) string {
	if path == "" || filepath.IsAbs(path) || path == os.Getenv("ASSAY_TARGET") && !strings.ContainsAny(path, "./") {
		return path
	}
	return filepath.Join("..", path)
}

func selectedSpecs() (ids []string) {
	for _, spec := range ginkgo.PreviewSpecs("assay").SpecReports.WithState(types.SpecStatePassed) {
		ids = append(ids, spec.LeafNodeText)
	}
	return ids
}

// onlySpecsForGinkgo keeps the package's other tests from running when the user gives Ginkgo's flags, as its CLI always does.
func onlySpecsForGinkgo() {
	flag.Parse()
	flag.Visit(func(given *flag.Flag) {
		if run := flag.Lookup("test.run").Value; strings.HasPrefix(given.Name, "ginkgo.") && run.String() == "" {
			_ = run.Set("^TestChecks$")
		}
	})
}

// A backgroundRun hands out each result as its check ends.
type backgroundRun struct {
	out     string
	results map[string]chan report.Check
	// err is set before done is closed.
	done chan struct{}
	err  error
}

func startRun(t *testing.T, opts runner.Options, ids []string) *backgroundRun {
	r := &backgroundRun{out: opts.Out, results: map[string]chan report.Check{}, done: make(chan struct{})}
	for _, id := range ids {
		r.results[id] = make(chan report.Check, 1)
	}
	opts.Selection.Checks = ids
	opts.Progress = func(e runner.Event) {
		if e.Ended != nil {
			r.results[e.Ended.ID] <- *e.Ended
		}
	}
	go func() {
		defer close(r.done)
		_, r.err = runner.Run(t.Context(), suites.All, opts)
	}()
	t.Cleanup(func() { <-r.done })
	return r
}

func (r *backgroundRun) await(ctx context.Context, id string) report.Check {
	select {
	case c := <-r.results[id]:
		r.results[id] <- c // For --flake-attempts.
		return c
	case <-r.done:
		if len(r.results[id]) > 0 {
			return r.await(ctx, id)
		}
		return report.Check{Status: report.Error, Message: fmt.Sprint("the run ended without it: ", r.err)}
	case <-ctx.Done():
		return report.Check{Status: report.Inconclusive, Message: "the run was interrupted"}
	}
}

// expectPass writes the check's timeline to GinkgoWriter, which shows it for a failure, or with -v.
func (r *backgroundRun) expectPass(ctx context.Context, id string, skipFails bool) {
	c := r.await(ctx, id)
	if h, err := results.ReadHistoryIn(r.out, c.History); err == nil {
		shown, _ := results.Fold(h.Excerpt)
		for _, row := range results.Timeline(shown) {
			if row.Gap == 0 {
				ginkgo.GinkgoWriter.Printf("%7.3f  %-13s  %s\n", float64(row.AtMS)/1000, row.Lane, row.Brief(160))
			}
		}
	}
	switch {
	case c.Status == report.Skip && !skipFails:
		ginkgo.Skip(c.Message)
	case c.Status != report.Pass:
		ginkgo.Fail(strings.TrimSpace(fmt.Sprintf("%s\n%s: %s\n%s", c.Requirement, c.Status, c.Message, c.Fix)))
	}
}

func TestGinkgoRunsOnlyWhatItsFlagsSelect(t *testing.T) {
	t.Parallel()
	g, out := gomega.NewWithT(t), t.TempDir()
	specs := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-ginkgo.no-color",
		"-ginkgo.label-filter=workspace && must", `-ginkgo.focus=redirect\.other-port|clone\.plain`)
	specs.Env = append(os.Environ(), "ASSAY_TARGET=git-askpass", "ASSAY_OUT="+out)
	said, err := specs.CombinedOutput()
	g.Expect(err).To(gomega.HaveOccurred(), "git with an askpass script sends the token to another port")
	g.Expect(string(said)).To(gomega.And(gomega.ContainSubstring("1 Passed | 1 Failed"), gomega.ContainSubstring("with the token")))
	g.Expect(strings.Count(string(said), "=== RUN")).To(gomega.Equal(1), "no other test runs")
	g.Expect(results.ReadReport(out)).To(gomega.HaveField("Checks", gomega.HaveExactElements(
		gomega.HaveField("ID", "workspace.clone.plain"), gomega.HaveField("ID", "workspace.redirect.other-port"))))
}
