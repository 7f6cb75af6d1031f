package packaging_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/report"
)

type inputs = map[string]string

// A step is one of a composite action or of a workflow.
type step struct {
	ID, If, Uses, Run string
	Env, With         map[string]string
	ContinueOnError   bool `yaml:"continue-on-error"`
}

// An outcome is what a job sees of the action.
type outcome struct {
	code         int
	log, summary string
	outputs      map[string]string
}

// built is the action's binary, once one test has run the step that builds it.
var built string

var expression = regexp.MustCompile(`\$\{\{ (\S+) }}`)

func expand(text string, context map[string]string) string {
	return expression.ReplaceAllStringFunc(text, func(e string) string { return context[expression.FindStringSubmatch(e)[1]] })
}

// useAction does with action.yml what a runner does. It is a self-hosted one unless env says otherwise, so nothing is installed.
func useAction(t *testing.T, workspace string, with inputs, env ...string) outcome {
	t.Helper()
	g := NewWithT(t)
	var action struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]struct{ Value string }
		Runs    struct{ Steps []step }
	}
	g.Expect(yaml.Unmarshal([]byte(read(t, "../action.yml")), &action)).To(Succeed())
	read(t, "action.sh") // go test must know that its cached result depends on this.
	context := map[string]string{}
	for name, input := range action.Inputs {
		context["inputs."+name] = input.Default
	}
	for name, value := range with {
		g.Expect(action.Inputs).To(HaveKey(name))
		context["inputs."+name] = value
	}
	root, err := filepath.Abs("..")
	g.Expect(err).NotTo(HaveOccurred())
	summary := filepath.Join(folderWith(t, map[string]string{"summary": ""}), "summary")
	got := outcome{outputs: map[string]string{}}
	for _, s := range action.Runs.Steps {
		if got.code != 0 || s.If != "" && context[s.If] == "" {
			continue
		}
		if s.ID == "build" && built != "" {
			context["steps.build.outputs.assay"] = built
			continue
		}
		g.Expect(s.Run).NotTo(Or(BeEmpty(), ContainSubstring("${{")))
		output := filepath.Join(folderWith(t, map[string]string{"output": ""}), "output")
		cmd := command(t, workspace, "bash", "-eo", "pipefail", "-c", s.Run)
		cmd.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+root, "GITHUB_OUTPUT="+output, "GITHUB_STEP_SUMMARY="+summary,
			"RUNNER_TEMP="+runnerTemp, "RUNNER_OS=Linux", "RUNNER_ENVIRONMENT=self-hosted")
		cmd.Env = append(cmd.Env, env...)
		for name, value := range s.Env {
			cmd.Env = append(cmd.Env, name+"="+expand(value, context))
		}
		got.code, got.log = execute(t, cmd)
		for line := range strings.Lines(read(t, output)) {
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
			context["steps."+s.ID+".outputs."+name] = value
		}
	}
	for name, output := range action.Outputs {
		got.outputs[name] = expand(output.Value, context)
	}
	got.summary, built = read(t, summary), got.outputs["assay"]
	g.Expect(got.outputs["exit-code"]).To(Equal(strconv.Itoa(got.code)), got.log)
	return got
}

func TestTheActionHandsItsInputsToAssay(t *testing.T) {
	g, dir := NewWithT(t), folderWith(t, project(""))
	got := useAction(t, dir, inputs{
		"target": "agent.yaml", "suites": "contract, mcp", "checks": "contract.json.*\n*.hello\n", "baseline": "assay-baseline.yaml", "edition": "2026.1",
		"shard": "2/3", "strict": "true", "quick": "true", "sandbox": "none", "seed": "7", "time-scale": "2", "out": "my results",
	})
	g.Expect(got.code).To(BeZero(), got.log)
	g.Expect(got.summary).To(Equal(read(t, dir, "my results/summary.md")))
	g.Expect(reportIn(t, dir, got.outputs["report"])).To(And(
		HaveField("Selection", report.Selection{Suites: []string{"contract", "mcp"}, Checks: []string{"contract.json.*", "*.hello"}, Quick: true}),
		HaveField("Target.Source", "agent.yaml"), HaveField("Baseline", "assay-baseline.yaml"), HaveField("Edition", "2026.1"),
		HaveField("Shard.Index", 2), HaveField("Strict", true), HaveField("Sandbox", "none"), HaveField("Seed", int64(7)), HaveField("TimeScale", 2.0),
	))
}

func TestTheActionFailsWithItsSummaryAndNeverShowsAnEarlierOne(t *testing.T) {
	g, dir := NewWithT(t), folderWith(t, project("lenient-json"))
	got := useAction(t, dir, inputs{"target": "agent.yaml", "checks": "*.duplicate-keys"})
	g.Expect(got.code).To(Equal(1), got.log)
	g.Expect(got.summary).To(And(Equal(read(t, dir, "assay-out/summary.md")), ContainSubstring("duplicate")))

	got = useAction(t, dir, inputs{"target": "agent.yaml", "scenarios": "nowhere"})
	g.Expect(got.code).To(Equal(2), got.log)
	g.Expect(got.log).To(ContainSubstring("nowhere"))
	g.Expect(got.summary).To(ContainSubstring("no report"))
	g.Expect(got.outputs["report"]).To(BeEmpty())
}

func TestTheActionTakesHostileInputAsText(t *testing.T) {
	const hostile = "-x \"'; touch marker; $(touch marker) `touch marker` *"
	g, dir := NewWithT(t), folderWith(t, map[string]string{hostile: project("")["agent.yaml"]})
	got := useAction(t, dir, inputs{"target": hostile, "checks": "*.hello", "out": hostile + "out"})
	g.Expect(got.code).To(BeZero(), got.log)
	g.Expect(reportIn(t, dir, got.outputs["report"]).Target.Source).To(Equal(hostile))
	g.Expect(got.log).To(MatchRegexp(`(?s)::stop-commands::\w{32}\n.*1 passed.*\n::\w{32}::\n$`))

	for complaint, bad := range map[string]inputs{
		"target is empty": {"target": ""},
		"true or false":   {"strict": hostile},
		`"--suite" flag`:  {"suites": hostile},
		"one line":        {"out": "out\nexit-code=0"},
		"only the input":  {"merge": "."},
		"holds no shards": {"target": "", "merge": "nowhere"},
	} {
		with := inputs{"target": hostile}
		maps.Copy(with, bad)
		got := useAction(t, dir, with)
		g.Expect(got.code).To(Equal(2), got.log)
		g.Expect(got.log).To(ContainSubstring(complaint))
	}
	g.Expect(filepath.Join(dir, "marker")).NotTo(BeAnExistingFile())
}

// The stand-in for sudo only writes down what it is asked, and that for bubblewrap never works.
func TestTheActionSetsBubblewrapUpOnlyOnAHostedRunner(t *testing.T) {
	for runner, asked := range map[string]string{
		"self-hosted":   `^$`,
		"github-hosted": `(?s)apt-get install .*bubblewrap\n.*apparmor_parser .*/usr/bin/bwrap .*userns,`,
	} {
		g, dir := NewWithT(t), folderWith(t, project(""))
		fakes := folderWith(t, map[string]string{"asked": "", "bwrap": "#!/bin/sh\nexit 1\n", "sudo": "#!/bin/sh\n" + `{ echo "$*"; cat; } >>"${0%/*}/asked"`})
		got := useAction(t, dir, inputs{"target": "agent.yaml", "checks": "*.hello"}, "RUNNER_ENVIRONMENT="+runner, "PATH="+fakes+":"+os.Getenv("PATH"))
		g.Expect(read(t, fakes, "asked")).To(MatchRegexp(asked))
		g.Expect(got.log).To(ContainSubstring("::warning title=assay::bubblewrap does not work"))
	}
}
