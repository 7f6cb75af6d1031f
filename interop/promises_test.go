//go:build interop

package interop

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

// A recordedAgent is the recordings of one target, as the report of one run.
type recordedAgent struct {
	recordings []recording
	report     *report.Report
}

func recordedAgents(t *testing.T) (agents []recordedAgent) {
	for _, r := range recordings {
		i := slices.IndexFunc(agents, func(a recordedAgent) bool { return a.recordings[0].target == r.target })
		if i < 0 {
			i, agents = len(agents), append(agents, recordedAgent{})
		}
		agents[i].recordings = append(agents[i].recordings, r)
	}
	for i := range agents {
		agents[i].report = agents[i].rebuildReport(t)
	}
	return agents
}

// rebuildReport counts every check of the target's fronts that no recording has as not selected.
func (a recordedAgent) rebuildReport(t *testing.T) *report.Report {
	source, err := target.Find(a.recordings[0].target)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	loaded, err := source.Load()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())

	run, recorded := &report.Report{Target: report.Target{Name: loaded.Name}}, map[string]outcome{}
	for _, r := range a.recordings {
		run.Versions = append(run.Versions, report.Version{Front: r.front, Version: r.pinnedVersion(t)})
		for id, o := range readOutcomes(t, r.name()) {
			recorded[id] = o
		}
	}
	run.Network = a.recordings[0].presetHosts(t)
	for _, front := range loaded.Fronts() {
		run.ProviderHosts = append(run.ProviderHosts, loaded.Agent(front).Network.Provider...)
	}
	fronts := slices.DeleteFunc(check.Suites(suites.All, vectors.Builtin()), func(s check.Suite) bool { return !slices.Contains(loaded.Fronts(), s.Name) })
	for _, suite := range fronts {
		for _, c := range suite.Checks {
			if o, was := recorded[c.ID]; was {
				row := report.Check{ID: c.ID, Suite: c.Suite, Level: c.Level, Requirement: c.Requirement, Status: o.status, Violation: o.violation}
				if o.status == report.Skip {
					row.Gap = o.gap(c.Needs.Unmet(loaded, suite.Section))
				}
				run.Checks = append(run.Checks, row)
			}
		}
	}
	run.Unselected = results.CountUnselected(slices.DeleteFunc(check.Applicable(fronts, loaded), func(id string) bool { return recorded[id].status != "" }))
	return run
}

// gap is why a check was skipped. Where a recording names no cause, the target file may.
func (o outcome) gap(unmet *check.Unmet) *report.Gap {
	switch {
	case unmet != nil && (o.cause == "" || o.cause == unmet.Cause):
		return &unmet.Gap
	case o.cause != "":
		return &report.Gap{Cause: o.cause}
	}
	return &report.Gap{Cause: report.Absent}
}

// on names the program of a front, with its version.
func (a recordedAgent) on(t *testing.T, front string) string {
	r := a.recordings[len(a.recordings)-1]
	if i := slices.IndexFunc(a.recordings, func(r recording) bool { return r.front == front }); i >= 0 {
		r = a.recordings[i]
	}
	return r.title + " " + r.pinnedVersion(t)
}

// recordedPromises leaves out those that need a user's own files, and the protocol, which has checks outside the fronts' suites.
func recordedPromises() []results.Promise {
	return slices.DeleteFunc(slices.Clone(results.AllPromises), func(p results.Promise) bool {
		return slices.Contains([]string{"rules", "scenarios", "protocol"}, p.Name)
	})
}

func promiseTableHead(page *strings.Builder, promises []results.Promise, first ...string) {
	for _, p := range promises {
		first = append(first, p.Title)
	}
	fmt.Fprintf(page, "| %s |\n|%s\n", strings.Join(first, " | "), strings.Repeat(" --- |", len(first)))
}

func promiseCell(p results.Promise) string {
	if p.State == results.Broken && p.Findings[0].Severity == report.High {
		return "**" + p.Standing() + "**"
	}
	return p.Standing()
}

func writePromises(t *testing.T, page *strings.Builder) {
	page.WriteString(`
## Promises

A promise is [kept](results.md#promises-and-findings) only if every check of it that applies was run, and passed. The figures count checks that had a verdict.
Untested is not kept: an agent that was tested less is not better.

`)
	agents := recordedAgents(t)
	promiseTableHead(page, recordedPromises(), "Agent and version", "Front")
	for _, a := range agents {
		for _, front := range results.ByFront(a.report) {
			fmt.Fprintf(page, "| %s | `%s` |", a.on(t, front.Front), front.Front)
			for _, p := range recordedPromises() {
				p = front.Of(p)
				fmt.Fprintf(page, " %s<br>%s |", promiseCell(p), p.Basis())
			}
			page.WriteString("\n")
		}
	}
	page.WriteString("\n## Findings of high severity\n\n| Target | Finding | Checks |\n| --- | --- | --- |\n")
	for _, a := range agents {
		for _, f := range results.Assess(a.report).Findings {
			if f.Severity != report.High {
				break
			}
			var ids []string
			for _, c := range f.Checks {
				ids = append(ids, c.ID)
			}
			fmt.Fprintf(page, "| `%s` | %s | `%s` |\n", agentName(a.recordings[0].target), f.Sentence, strings.Join(ids, "`, `"))
		}
	}
}

func TestARecordingOfAFewChecksKeepsNoPromise(t *testing.T) {
	few := recordedAgent{recordings: []recording{{target: "claude-shipped", front: "acp"}}}
	promises := results.Assess(few.rebuildReport(t)).Promises
	NewWithT(t).Expect(promises).To(And(ContainElement(HaveField("Passed", BeNumerically(">", 0))), HaveEach(HaveField("State", Not(Equal(results.Kept))))))
}
