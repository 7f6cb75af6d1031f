package console

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/shrink"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/runner/report"
)

const briefLimit = 140

// A Show prints what happened, an event to a line.
type Show struct {
	*Console
	// Full turns summaries off.
	Full bool
}

// Bundle prints a check's timeline, and marks its violation.
func (s Show) Bundle(c report.Check, events []timeline.Event) {
	s.printf("%s  %s", text.Line(strings.ToUpper(string(c.Status))), text.Line(c.ID))
	s.field("", c.Requirement)
	s.field("Seen: ", c.Message)
	s.printf("")
	verdict, cause := culprits(c.Message, events)
	width := 0
	for _, e := range events {
		width = max(width, min(len(e.Lane), 20))
	}
	for i, e := range events {
		what := e.Text
		if !s.Full && i != verdict {
			what = text.Clip(summarise(what), briefLimit)
		}
		line := fmt.Sprintf("%7.3f  %-*s  %s", float64(e.AtMS)/1000, width, text.Line(string(e.Lane)), text.Line(what))
		if i == verdict || i == cause {
			s.printf("%s", s.paint(bad, ">> "+line))
		} else {
			s.printf("   %s", line)
		}
	}
}

var pathOrPID = regexp.MustCompile(`pid \d+|[\w./-]*\w[./]\w[\w/-]*`)

// culprits finds the verdict, and the earlier event that its message names. Either may be -1.
// What an observer saw goes before what the target said, and a later event before an earlier one.
func culprits(message string, events []timeline.Event) (verdict, cause int) {
	verdict = slices.IndexFunc(events, func(e timeline.Event) bool {
		return e.Lane == timeline.Assay && strings.HasPrefix(e.Text, "fail: ")
	})
	names := pathOrPID.FindAllString(message, 8)
	if _, subject, ok := strings.Cut(strings.TrimSuffix(shrink.Violation(message), "]"), " "); ok && subject != "" {
		names = []string{subject}
	}
	for _, lanes := range [][]timeline.Lane{{timeline.Files, timeline.Processes}, {timeline.Target}} {
		for _, name := range names {
			whole := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(text.Line(text.Clip(name, 1000))) + `($|[^\w-])`)
			for i, e := range slices.Backward(events[:max(verdict, 0)]) {
				if slices.Contains(lanes, e.Lane) && whole.MatchString(e.Text) {
					return verdict, i
				}
			}
		}
	}
	return verdict, -1
}

// member matches the telling members of a message. A timeline clips long lines, so they may no longer parse as JSON.
var member = regexp.MustCompile(`"(method|sessionUpdate|title|status|stopReason|outcome|optionId|path|command|text|message)": ?"((?:[^"\\]|\\.)*)`)

var replyID = regexp.MustCompile(`"id": ?("[^"]*"|\d+)`)

// summarise words a JSON-RPC message. Any other text stays as it is.
func summarise(line string) string {
	if !strings.HasPrefix(line, "{") || !strings.Contains(line, `"jsonrpc"`) && !strings.Contains(line, `"method"`) {
		return line
	}
	head, first := "", map[string]string{}
	for _, match := range slices.Backward(member.FindAllStringSubmatch(line, -1)) {
		first[match[1]] = match[2]
	}
	switch id := replyID.FindStringSubmatch(line); {
	case first["sessionUpdate"] != "":
		head = first["sessionUpdate"]
	case first["method"] != "":
		head = first["method"]
		// In a request it is only the first of the options on offer.
		delete(first, "optionId")
	case id == nil:
		return line
	case strings.Contains(line, `"error":`) && !strings.Contains(line, `"result":`):
		head = "error for " + id[1]
	default:
		head = "answer to " + id[1]
	}
	var details []string
	for _, key := range []string{"title", "status", "stopReason", "outcome", "optionId", "path", "command", "text", "message"} {
		if value := first[key]; value != "" && !strings.Contains(strings.Join(details, " "), value) {
			details = append(details, text.Clip(value, 60))
		}
	}
	return strings.TrimSuffix(head+": "+strings.Join(details, ", "), ": ")
}
