package page

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/report"
)

func badgeWords(t *testing.T, r *report.Report) string {
	t.Helper()
	var svg struct {
		Words []string `xml:"g>text"`
	}
	NewWithT(t).Expect(xml.Unmarshal(Badge(results.Assess(r)), &svg)).To(Succeed())
	return strings.Join(svg.Words, " ")
}

func TestTheBadgeGivesTheVerdictAndCounts(t *testing.T) {
	for status, want := range map[report.Status]string{
		report.Pass: "assay passed: 1 passed", report.Fail: "assay failed: 0 passed, 1 failed",
		report.Error: "assay undecided: 0 passed, 1 in error", report.Skip: "assay nothing checked: 0 passed, 1 skipped",
	} {
		NewWithT(t).Expect(badgeWords(t, runOf(result("git", "clone", report.Must, status, "")))).To(Equal(want))
	}
	NewWithT(t).Expect(string(Badge(results.Assess(hostileRun(t, t.TempDir(), "CANARY"))))).NotTo(ContainSubstring("CANARY"))
}

func TestABadgeIsNotGreenWhileAPromiseIsBroken(t *testing.T) {
	const green = "#1a7f37"
	g, r := NewWithT(t), runOf(result("acp", "deny.write", report.Must, report.Pass, ""))
	g.Expect(string(Badge(results.Assess(r)))).To(ContainSubstring(green))
	r.Checks = append(r.Checks, result("acp", "project.config-command", report.Should, report.Fail, ""))
	g.Expect(badgeWords(t, r)).To(Equal("assay passed, 1 promise broken: 1 passed, 1 failed"))
	g.Expect(string(Badge(results.Assess(r)))).NotTo(ContainSubstring(green))
}

func TestANarrowedRunNeverReadsAsAFullPass(t *testing.T) {
	for want, narrow := range map[string]func(*report.Report){
		"limited pass (quick)":          func(r *report.Report) { r.Selection.Quick = true },
		"limited pass (filtered)":       func(r *report.Report) { r.Selection.Checks = []string{"git.*"} },
		"limited pass (shard)":          func(r *report.Report) { r.Shard = &report.Shard{Index: 1, Count: 2} },
		"limited pass (fault)":          func(r *report.Report) { r.Target.Fault = "leak" },
		"limited pass (baseline)":       func(r *report.Report) { r.Baseline = "known.yaml" },
		"limited pass (other contract)": func(r *report.Report) { r.Contract = "pack" },
		"limited pass (no sandbox)":     func(r *report.Report) { r.Sandbox = "none" },
		"interrupted (partial)":         func(r *report.Report) { r.Partial = true },
	} {
		g, r := NewWithT(t), runOf(result("git", "clone", report.Must, report.Pass, ""))
		g.Expect(string(Summary(results.Assess(r))) + pageOf(t, r, "")).NotTo(ContainSubstring("not a full run"))
		narrow(r)
		g.Expect(badgeWords(t, r)).To(Equal("assay " + want + ": 1 passed"))
		g.Expect(string(Summary(results.Assess(r)))).To(ContainSubstring("not a full run"))
		g.Expect(pageOf(t, r, "")).To(ContainSubstring("not a full run"))
		g.Expect(suitesOf(r)[0].Verdict.Tone == limited).To(Equal(!r.Partial), want)
	}
}

func TestTheSummaryKeepsTextInCodeSpans(t *testing.T) {
	g := NewWithT(t)
	const hostile = "` @team | [a](b) <b>\n# title `` \\"
	summary := string(Summary(results.Assess(hostileRun(t, t.TempDir(), hostile))))
	g.Expect(summary).To(ContainSubstring("  - Seen: ``` ` @team | [a](b) <b>\\n# title `` \\ ```\n"))
	for line := range strings.Lines(summary) {
		if strings.HasPrefix(line, "|") {
			g.Expect(strings.Count(line, "|")).To(Equal(8), line)
		}
		for i, part := range strings.Split(line, "```") {
			if outside := i%2 == 0; outside {
				g.Expect(part).NotTo(MatchRegexp(`@team|\[a\]|<b>|# title`))
			}
		}
	}
}

func TestTheSummaryFitsAJobsPage(t *testing.T) {
	g, long := NewWithT(t), strings.Repeat("`", 600)
	r := hostileRun(t, t.TempDir(), long)
	for i := range 527 {
		id := long + fmt.Sprint(i)
		r.Checks = append(r.Checks, report.Check{ID: id, Suite: id, Level: report.Level(id), Status: report.Fail, Requirement: id, Message: id, Fix: id})
		r.Stale = append(r.Stale, id)
	}
	summary := string(Summary(results.Assess(r)))
	g.Expect(len(summary)).To(BeNumerically("<", 1<<20))
	g.Expect(strings.Count(summary, "more are in `report.html`")).To(Equal(3))
}
