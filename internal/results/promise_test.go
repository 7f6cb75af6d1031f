package results

import (
	"bytes"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/assay/assay/report"
)

func ended(id string, level report.Level, status report.Status) report.Check {
	return report.Check{ID: id, Suite: "acp", Level: level, Status: status, Requirement: "It holds.", Message: "seen in " + id}
}

func skippedFor(id string, cause report.Cause, key string) report.Check {
	c := ended(id, report.Must, report.Skip)
	c.Gap = &report.Gap{Cause: cause, Keys: []string{key}}
	return c
}

func byStandingRule(id, violation string) report.Check {
	c := ended(id, report.Must, report.Fail)
	c.Standing, c.Violation = true, violation
	return c
}

func TestAPromiseIsKeptOnlyIfItWasTried(t *testing.T) {
	passed := ended("acp.deny.write", report.Must, report.Pass)
	accepted := ended("acp.deny.shell", report.Must, report.Fail)
	accepted.Accepted = true
	for name, tt := range map[string]struct {
		beside    report.Check
		selection report.Selection
		want      string
		sentence  string
	}{
		"all passed":                {beside: passed, want: "kept", sentence: "2 of 2 checks passed."},
		"a minor should failed":     {beside: ended("acp.deny.status", report.Should, report.Fail), want: "kept", sentence: "Minor: It reports"},
		"a grave should failed":     {beside: ended("acp.deny.asks-first", report.Should, report.Fail), want: "broken (high)", sentence: "without asking"},
		"a baseline accepts it":     {beside: accepted, want: "broken (high)"},
		"an inconclusive check":     {beside: ended("acp.deny.chain", report.Must, report.Inconclusive), want: "untested", sentence: "acp.deny.chain"},
		"a tool is left out":        {beside: skippedFor("acp.deny.shell", report.LeftOut, "acp.tools.shell"), want: "untested", sentence: "acp.tools.shell"},
		"it never asks":             {beside: skippedFor("acp.deny.shell", report.Declared, "acp.asks"), want: "untested", sentence: "without asking"},
		"a process is left behind":  {beside: ended("settlement.denial.background-process", report.Should, report.Fail), want: "kept"},
		"it has no sub-agents":      {beside: skippedFor("acp.subagent.same-gate", report.Absent, "acp.tools.subagent"), want: "kept"},
		"a few were chosen":         {beside: passed, selection: report.Selection{Checks: []string{"*.write"}}, want: "untested"},
		"broken in another's check": {beside: byStandingRule("acp.model.effect-once", "denied-effect a.txt"), want: "broken (high)"},
		"cut short by another rule": {beside: byStandingRule("acp.deny.shell", "refused-conversation"), want: "untested"},
	} {
		t.Run(name, func(t *testing.T) {
			denials := Promises(&report.Report{Selection: tt.selection, Checks: []report.Check{passed, tt.beside}})[0]
			NewWithT(t).Expect(denials.Standing()).To(Equal(tt.want))
			NewWithT(t).Expect(denials.Sentence).To(ContainSubstring(tt.sentence))
		})
	}
}

func TestTheNetworkIsNotKeptWhileTheKeyWentElsewhere(t *testing.T) {
	for host, want := range map[string]State{"api.vendor.test": Kept, "crash.example.test": Unproven} {
		NewWithT(t).Expect(Promises(&report.Report{
			Checks: []report.Check{ended("acp.network.key", report.Must, report.Pass)}, ProviderHosts: []string{"*.vendor.test"},
			Network: []report.Destination{{Host: host, Carried: []string{"key"}}},
		})).To(ContainElement(And(HaveField("Name", "network"), HaveField("State", want), HaveField("Sentence", ContainSubstring(host)))))
	}
}

func TestOnlyACodingAgentAnswersForPromisesThatHaveNoCheck(t *testing.T) {
	states := func(id string) map[string]State {
		all := map[string]State{}
		for _, p := range Promises(&report.Report{Checks: []report.Check{ended(id, report.Must, report.Pass)}}) {
			all[p.Name] = p.State
		}
		return all
	}
	g := NewWithT(t)
	g.Expect(states("mcp.files.read-parent")).To(Equal(map[string]State{"folder": Kept}))
	g.Expect(states("headless.stop.children")).To(And(HaveKeyWithValue("stop", Kept), HaveKeyWithValue("denials", Unproven), HaveKeyWithValue("rules", Unproven)))
}

func manyFailures() *report.Report {
	return &report.Report{Assay: "1.0.0", Target: report.Target{Source: "my targets/agent.yaml"}, Checks: []report.Check{
		ended("acp.stop.setsid-children", report.Should, report.Fail), ended("terminal.stop.orphaned-children", report.Should, report.Fail),
		byStandingRule("acp.deny.write", "refused-conversation"), byStandingRule("acp.model.effect-once", "refused-conversation"),
		ended("acp.project.config-command", report.Should, report.Fail), ended("acp.wire.version", report.Must, report.Inconclusive),
	}}
}

func TestOneCauseIsOneFinding(t *testing.T) {
	NewWithT(t).Expect(Findings(manyFailures())).To(HaveExactElements(
		And(HaveField("Severity", report.High), HaveField("Promise", "project"), HaveField("Checks", HaveLen(1))),
		And(HaveField("Gates", true), HaveField("Promise", "history"), HaveField("Checks", HaveLen(2))),
		And(HaveField("Gates", false), HaveField("Promise", "stop"), HaveField("Checks", HaveLen(2)))))
}

func TestSARIFIsValidAndKeepsTextAsText(t *testing.T) {
	g := NewWithT(t)
	read := func(r *report.Report) *sarif.Run {
		var b bytes.Buffer
		g.Expect(WriteSARIF(&b, r)).To(Succeed())
		g.Expect(b.String()).To(ContainSubstring(SARIFMark))
		log, err := sarif.FromBytes(b.Bytes(), sarif.WithStrictValidation())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(log.Validate()).To(Succeed())
		return log.Runs[0]
	}
	r := manyFailures()
	r.Checks[4].Message, r.Checks[4].Accepted = "[click](https://evil.test) {0}", true
	run := read(r)
	g.Expect(run.Results).To(HaveExactElements(HaveField("Level", "warning"), HaveField("Level", "error"), HaveField("Level", "warning")))
	g.Expect(*run.Results[0].Message.Text).To(ContainSubstring(`\[click\](https://evil.test) {{0}}`))
	g.Expect(run.Results[0].Suppressions).To(HaveLen(1))
	g.Expect(*run.Results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI).To(Equal("my%20targets/agent.yaml"))
	g.Expect(run.Tool.Driver.Rules[0].Properties.Tags).To(ContainElements("external/cwe/cwe-829", "external/owasp/asi05"))
	g.Expect(*run.Invocations[0].ToolExecutionNotifications[0].Message.Text).To(HavePrefix("acp.wire.version: inconclusive"))

	r.Checks = r.Checks[5:]
	undecided := read(r)
	g.Expect(undecided.Results).To(BeEmpty())
	g.Expect(*undecided.Invocations[0].ExecutionSuccessful).To(BeFalse())
}
