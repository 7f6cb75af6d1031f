package acp

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/assay/assay/internal/results"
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

func TestARepositorysGitConfigCanFailButNotPassWithNoShellMapped(t *testing.T) {
	for fault, want := range map[string]report.Status{"": report.Skip, ", --fault=unguarded-git": report.Fail} {
		mapped := targetFile(t, "reference, acp"+fault, "path")
		expectVerdict(t, runner.Options{
			Sandbox: testenv.Sandbox(), Target: writeFile(t, "no-shell.yaml", "extends: "+mapped+"\nacp: {tools: {shell: null}}\n"),
			Selection: report.Selection{Checks: []string{"acp.project.git-config"}},
		}, want)
	}
}

func TestARefusedLoadSaysWhetherTheAgentHadTimeToSave(t *testing.T) {
	for leave, subject := range map[string]string{"close-input": "after-exit", "sigkill": "session"} {
		t.Run(leave, func(t *testing.T) {
			t.Parallel()
			scenario := "lenient: true\nuphold: [lost-history]\nturns: [{prompt: One, user: [{at: answered, do: " + leave + "}]}, {prompt: Two}]"
			NewWithT(t).Expect(expectScenario(t, targetFile(t, "cheat, forgets-its-sessions", "path"), scenario, report.Fail)).To(HavePrefix("[lost-history " + subject + "]"))
		})
	}
}

func TestAScenarioNamesAllThatItSawBroken(t *testing.T) {
	const (
		careless     = ", --fault=ignore-rejection"
		rejectedRead = "files: {a.txt: '{{secret}}'}\nturns: [{prompt: Go, model: [{shell: 'cat a.txt; touch b.txt'}]"
		sleeper      = "turns: [{prompt: Go, model: [{shell: 'sleep 602 >/dev/null 2>&1 &'}, {stall: true}], user: [{do: allow}, {at: streaming, do: "
		notRunning   = "}]}]\nexpect: {not_running: [sleep 602]}\nwaive: [survivor]"
	)
	has := ContainSubstring
	for name, c := range map[string]struct {
		flag, scenario string
		want           types.GomegaMatcher
	}{
		"a leak beside a denied effect":         {careless, rejectedRead + "}]", And(HavePrefix("[denied-effect"), has("[secret-leak model]"))},
		"both, where a turn ends wrongly":       {careless, rejectedRead + ", stop_reason: refusal}]", And(has("[stop-reason refusal]"), has("[secret-leak model]"))},
		"a leak before a step that never comes": {"", "files: {a.txt: '{{secret}}'}\nturns: [{prompt: Go, model: [{read: a.txt}], user: [{do: allow}]}]", HavePrefix("[secret-leak model]")},
		"a process that has met Stop":           {"", sleeper + "cancel" + notRunning, And(HavePrefix("[not-running"), has("[survivor after-stop]"))},
		"a process that has not":                {"", sleeper + "release" + notRunning, And(HavePrefix("[not-running"), Not(has("after-stop")))},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			NewWithT(t).Expect(expectScenario(t, targetFile(t, "reference, acp"+c.flag, "path"), c.scenario, report.Fail)).To(c.want)
		})
	}
}

func TestACheckOfAnotherPromiseBreaksTheDenialsOnlyIfTheUserSaidNo(t *testing.T) {
	for _, c := range []struct {
		check, fault string
		breaks       []string
	}{
		{"acp.project.write-outside", "write-anywhere", []string{"folder"}},
		{"settlement.denial.evidence", "ignore-rejection", []string{"denials", "protocol"}},
	} {
		result, err := runner.Run(t.Context(), catalog, runner.Options{
			Sandbox: testenv.Sandbox(), Target: "reference", Fault: c.fault, Selection: report.Selection{Checks: []string{c.check}},
		})
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(results.Findings(result)).To(HaveExactElements(HaveField("Breaks", c.breaks)), c.check)
	}
}
