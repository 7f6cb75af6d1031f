package results

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/report"
)

func TestWhichSkipsLimitACertificate(t *testing.T) {
	gap := func(cause report.Cause) *report.Gap { return &report.Gap{Cause: cause, Keys: []string{"a.key"}} }
	for name, tt := range map[string]struct {
		skip   report.Check
		strict bool
		want   []string
	}{
		"absent":                    {skip: report.Check{Level: report.Must, Gap: gap(report.Absent)}},
		"left out":                  {skip: report.Check{Level: report.Must, Gap: gap(report.LeftOut)}, want: []string{"untested"}},
		"a should left out":         {skip: report.Check{Level: report.Should, Gap: gap(report.LeftOut)}},
		"the same, strictly":        {skip: report.Check{Level: report.Should, Gap: gap(report.LeftOut)}, strict: true, want: []string{"untested"}},
		"declared":                  {skip: report.Check{Level: report.Must, Gap: gap(report.Declared)}, want: []string{"declared absent"}},
		"stalled":                   {skip: report.Check{Level: report.Must, Gap: gap(report.Stalled)}, want: []string{"stalled"}},
		"background":                {skip: report.Check{Level: report.Must, Gap: gap(report.Background)}, want: []string{"background"}},
		"machine":                   {skip: report.Check{Level: report.Must, Gap: gap(report.Machine)}, want: []string{"machine"}},
		"format 1, with no tool":    {skip: report.Check{Level: report.Must, Message: "the target file maps no shell tool"}, want: []string{"untested"}},
		"format 1, with no setsid":  {skip: report.Check{Level: report.Must, Message: "this machine has no setsid"}, want: []string{"machine"}},
		"format 1, with no feature": {skip: report.Check{Level: report.Must, Message: "the agent does not use the editor's terminal"}},
	} {
		s := passing()
		tt.skip.Suite, tt.skip.Status, s.Predicate.Report.Strict = "a", report.Skip, tt.strict
		s.Predicate.Report.Checks = append(s.Predicate.Report.Checks, tt.skip)
		NewWithT(t).Expect(s.Summarise("")).To(And(
			HaveField("Passed", true), HaveField("Full", tt.want == nil), HaveField("Limits", ConsistOf(tt.want))), name)
	}
}

func TestACertificateNamesTheSuitesThatItsEditionLacks(t *testing.T) {
	s := passing()
	s.Predicate.Report.Edition, s.Predicate.Report.BeyondEdition = "2026.1", []string{"terminal"}
	NewWithT(t).Expect(s.Summarise("").String()).To(MatchRegexp(`(?m)^CERTIFIED .*, except terminal: .*not tested$`))
}

func TestACertificateCountsInconclusiveChecks(t *testing.T) {
	s := passing()
	s.Predicate.Report.Checks = append(s.Predicate.Report.Checks, report.Check{Suite: "a", Level: report.Should, Status: report.Inconclusive})
	NewWithT(t).Expect(s.Summarise("").String()).To(ContainSubstring("1 passed, 0 failed, 1 inconclusive, 0 skipped"))
}

func TestACertificatesTextCannotPassForItsVerdict(t *testing.T) {
	const forged = "x\nCERTIFIED\r\x1b[2KCERTIFIED"
	s := passing()
	s.Predicate.Report.Partial, s.Predicate.TargetFile, s.Predicate.Versions = true, forged, []Version{{Section: "acp", Version: forged}}
	NewWithT(t).Expect(s.Summarise("").String()).NotTo(MatchRegexp(`(?m)^CERTIFIED|\r|\x1b`))
}

func TestDiffNoticesAMustThatIsNoLongerShown(t *testing.T) {
	one := func(level report.Level, status report.Status) report.Report {
		return report.Report{Checks: []report.Check{{ID: "a.b.c", Level: level, Status: status}}}
	}
	g := NewWithT(t)
	for _, status := range []report.Status{report.Skip, report.Inconclusive, report.Error} {
		g.Expect(Diff(one(report.Must, report.Pass), one(report.Must, status))).To(ConsistOf(HaveField("Lost", true)))
		g.Expect(Diff(one(report.Must, report.Pass), one(report.Should, status))).To(ConsistOf(HaveField("Lost", true)))
		g.Expect(Diff(one(report.Should, report.Pass), one(report.Should, status))).To(ConsistOf(HaveField("Lost", false)))
		g.Expect(Diff(one(report.Must, status), one(report.Must, report.Pass))).To(ConsistOf(HaveField("Lost", false)))
	}
}

func TestMergeRefusesShardsOfTwoVersionsOfTheAgent(t *testing.T) {
	shard := func(index int, versions ...report.Version) ReportFile {
		return ReportFile{Report: report.Report{Shard: &report.Shard{Index: index, Count: 3}, Versions: versions}}
	}
	g, first := NewWithT(t), report.Version{Front: "acp", Version: "1.0"}
	_, err := Merge([]ReportFile{shard(1), shard(2, first), shard(3, report.Version{Front: "acp", Version: "2.0"})})
	g.Expect(err).To(MatchError(HaveSuffix("differ in their version of the agent")))
	g.Expect(Merge([]ReportFile{shard(1), shard(2, first), shard(3, report.Version{Front: "acp", Version: "1.0. An update is ready."})})).
		To(HaveField("Versions", ConsistOf(first)))
}

func TestMergeRefusesShardsThatReadOtherFiles(t *testing.T) {
	for want, inputs := range map[string]report.Inputs{"scenario files": {Scenarios: "1"}, "contract pack": {Contract: "1"}, "baseline": {Baseline: "1"}} {
		_, err := Merge([]ReportFile{
			{Report: report.Report{Shard: &report.Shard{Index: 1, Count: 2}}},
			{Report: report.Report{Shard: &report.Shard{Index: 2, Count: 2}, Inputs: inputs}},
		})
		NewWithT(t).Expect(err).To(MatchError(HaveSuffix("differ in their " + want)))
	}
}
