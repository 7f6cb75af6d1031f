package console

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/cmd/assay/internal/propose"
	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
)

// A Doctor shows the findings of an examination as they come.
type Doctor struct {
	*Console
	// ShowTools has an agent's tools listed after its probe.
	ShowTools bool

	heading string
	// survey is that of the section's probe, if it is a coding agent's.
	survey             check.Survey
	failed             int
	limited, undecided bool
}

// Finding shows one finding, under the heading of its section.
func (d *Doctor) Finding(f runner.Finding) {
	d.head(cmp.Or(f.Section, "This machine"))
	var sought, elsewhere []string
	if f.Step == runner.ProbeStep {
		d.survey = check.ReadNote[check.Survey](f.Note)
		if d.survey.Reached != check.ReachedModel {
			sought, elsewhere = d.survey.Sought, d.survey.Elsewhere
		}
		if d.ShowTools {
			defer d.Tools(d.survey.Tools)
		}
	}
	line := f.Step
	if f.Message != "" {
		line += ": " + text.Line(f.Message)
	}
	switch {
	case f.Failed():
		d.failed++
		d.printf("  %s   %s", d.paint(bad, "FAILED"), f.Step)
		d.field("Seen:   ", withoutMessages(f.Message))
		d.field("Schema: ", d.schemaOf(target.Kind(f.Step)))
		d.field("Tried:  ", labelled("to connect to ", elsewhere))
		d.field("Sought: ", labelled("these files, in vain: ", sought))
		d.field("Advice: ", f.Advice)
		d.field("Output: ", lastLines(f.Output))
	case f.Status == report.Pass:
		d.printf("  %s       %s", d.paint(good, "ok"), line)
	case f.Step == runner.UntestedStep:
		d.limited, d.undecided = d.limited || f.Limit, d.undecided || f.Undecided
		d.printf("  %s %s", d.paint(unsure, "untested"), text.Line(f.Message))
	case f.Section == "":
		d.printf("  %s  %s", d.paint(unsure, "warning"), line)
	default:
		d.printf("  %s  %s", d.paint(passing, "skipped"), line)
	}
}

func (d *Doctor) head(heading string) {
	if heading != d.heading {
		d.heading, d.survey = heading, check.Survey{}
		d.printf("%s", heading)
	}
}

var progressWords = map[check.Progress]string{
	check.ReachedNothing:  "it did not start as an agent",
	check.ReachedGreeting: "it opened no session",
	check.ReachedPrompt:   "the prompt did not reach the fake model",
	check.ReachedModel:    "it reached the fake model",
}

// Tried shows how far one try of assay init has got an agent.
func (d *Doctor) Tried(section, what string, reached check.Progress) {
	d.head(section)
	mark := d.paint(passing, "no")
	if reached == check.ReachedModel {
		mark = d.paint(good, "ok")
	}
	d.printf("  %s       with %s: %s", mark, text.Line(what), progressWords[reached])
}

// Tools shows the schemas of an agent's tools, a line for each.
func (d *Doctor) Tools(tools []check.OfferedTool) {
	var lines []string
	for _, tool := range tools {
		lines = append(lines, text.Line(propose.Signature(tool)))
	}
	d.field("Tools:  ", strings.Join(lines, "\n"))
}

func (d *Doctor) schemaOf(k target.Kind) string {
	for _, tool := range d.survey.Tools {
		if name, mapped := d.survey.Mapped[k]; mapped && tool.Name == name {
			return propose.Signature(tool)
		}
	}
	return ""
}

func labelled(label string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return label + text.Line(strings.Join(items, ", "))
}

// Summary ends the output, with the command to run next if all is well, and reports whether it is.
func (d *Doctor) Summary(next string) bool {
	if d.failed > 0 {
		d.printf("\n%s: %s failed. Start with the first, since the later ones may follow from it.", d.paint(bad, "NOT READY"), text.Count(d.failed, "step"))
		return false
	}
	switch {
	case d.undecided:
		d.printf("\n%s: a run cannot pass until the target file maps a write or a shell tool that the agent asks about.", d.paint(bad, "NOT READY"))
		return false
	case d.limited:
		d.printf("\n%s, but a pass will be limited by what is untested above. Next: %s", d.paint(unsure, "READY"), text.Line(next))
	default:
		d.printf("\n%s. Next: %s", d.paint(good, "READY"), text.Line(next))
	}
	return true
}

// rpcMessage matches from the start of a JSON-RPC message to the end of its line. A step says in words what was wrong with one.
const rpcMessage = `\{.*"jsonrpc".*`

func withoutMessages(seen string) string {
	return regexp.MustCompile(`, last saying: `+rpcMessage).ReplaceAllString(seen, "")
}

// lastLines returns the end of what the program said to a person, or nothing if there is only its command line.
func lastLines(output string) string {
	const shown, width = 5, 240
	isMessage := regexp.MustCompile(`^\s*(` + rpcMessage + `)?$`)
	lines := slices.DeleteFunc(strings.Split(output, "\n"), isMessage.MatchString)
	if len(lines) == 1 && strings.HasPrefix(lines[0], "$ ") {
		return ""
	}
	lines = lines[max(0, len(lines)-shown):]
	for i, line := range lines {
		lines[i] = text.Clip(line, width)
	}
	return strings.Join(lines, "\n")
}
