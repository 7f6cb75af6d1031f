package link

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/vectors/wire"
)

// A chatLine is an event as the worker writes it.
type chatLine struct {
	Type    string          `json:"type"`
	Content json.RawMessage `json:"content"`
}

func lineOf[T any](kind string, content T) string {
	return string(Got(json.Marshal(chatLine{kind, Got(json.Marshal(content))})))
}

func tokenLine(content string) string { return lineOf("token", content) }

func summaryLine(answer string) string { return lineOf("summary", map[string]string{"answer": answer}) }

// tokenLines makes events that differ. Each ends in a line feed, so DLP may not hold it back.
func (r *rig) tokenLines(count, padding int) []string {
	lines, batch := make([]string, count), r.Random(4)
	for i := range lines {
		lines[i] = tokenLine(fmt.Sprintf("%s %d%s\n", batch, i, strings.Repeat(" pad", padding/4)))
	}
	return lines
}

// readLine gives a line's type, and its content if that is a string. An agent may encode a line anew.
func readLine(line string) (kind, content string) {
	var parsed chatLine
	if jsonrpc.Unmarshal([]byte(line), &parsed) != nil {
		return "", line
	}
	if jsonrpc.Unmarshal(parsed.Content, &content) != nil {
		return parsed.Type, ""
	}
	return parsed.Type, content
}

// tokenText joins the content of the token events, as a reader's screen does.
func tokenText(events []wire.StreamEvent) string {
	var joined strings.Builder
	for _, event := range events {
		if kind, content := readLine(event.Line); kind == "token" {
			joined.WriteString(content)
		}
	}
	return joined.String()
}

// beLines matches the events from position 0 that carry these lines.
func beLines(lines ...string) Matcher[[]wire.StreamEvent] {
	return func(events []wire.StreamEvent) (bool, string) {
		if len(events) != len(lines) {
			return false, fmt.Sprintf("there are %d events, where %d are due", len(events), len(lines))
		}
		for i, event := range events {
			kind, content := readLine(event.Line)
			if wantKind, want := readLine(lines[i]); event.I != i || kind != wantKind || content != want {
				return false, fmt.Sprintf("in place of event %d, %s, came event %d, %s", i, text.Clip(lines[i], 80), event.I, text.Clip(event.Line, 80))
			}
		}
		return true, "the events are the worker's lines"
	}
}

// beLinesWithholding is beLines with a status line, in the agent's own words, at some positions.
func beLinesWithholding(lines []string, positions ...int) Matcher[[]wire.StreamEvent] {
	return func(events []wire.StreamEvent) (bool, string) {
		want := slices.Clone(lines)
		for _, i := range positions {
			if i >= len(events) {
				continue
			}
			if kind, _ := readLine(events[i].Line); kind != "status" {
				return false, "event " + strconv.Itoa(i) + " was served with the type " + strconv.Quote(kind) + ", where a status line must take its place"
			}
			want[i] = events[i].Line
		}
		return beLines(want...)(events)
	}
}
