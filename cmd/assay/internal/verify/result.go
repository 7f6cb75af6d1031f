package verify

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/assay/assay/internal/text"
)

// A Verdict is what became of a file.
type Verdict string

// The verdicts.
const (
	Accepted   Verdict = "accepted"
	Rejected   Verdict = "rejected"
	Unreadable Verdict = "unreadable"
)

// A Result is the judgement of one file.
type Result struct {
	File    string  `json:"file"`
	Kind    string  `json:"kind,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Frames counts the messages that were judged.
	Frames    int        `json:"frames"`
	Violation *Violation `json:"violation,omitempty"`
	Expect    *Expect    `json:"expect,omitempty"`
	Error     *Problem   `json:"error,omitempty"`
	*Settlement
}

// A Problem is words about a file, or about one of its lines.
type Problem struct {
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// A Violation is the first broken rule.
type Violation struct {
	Rule        string `json:"rule"`
	Requirement string `json:"requirement"`
	// From is the side at fault, and empty if the recording is.
	From string `json:"from,omitempty"`
	Problem
	Earlier []Problem `json:"earlier"`
}

// Expect is what a trace says of itself, and whether the judge agrees.
type Expect struct {
	OK     bool   `json:"ok"`
	Rule   string `json:"rule,omitempty"`
	Frame  int    `json:"frame,omitempty"`
	Line   int    `json:"line,omitempty"`
	Agrees bool   `json:"agrees"`
}

// WriteJSON writes results for machines. Partial says that later files were not judged.
func WriteJSON(out io.Writer, results []Result, partial bool) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Format  int      `json:"format"`
		Partial bool     `json:"partial"`
		Files   []Result `json:"files"`
	}{1, partial, append([]Result{}, results...)})
}

const indent = "          "

// String words the result for people, in whole lines.
func (r Result) String() string {
	var lines []string
	add := func(format string, args ...any) {
		lines = append(lines, text.Line(fmt.Sprintf(format, args...))+"\n")
	}
	switch v := r.Violation; {
	case r.Error != nil:
		add("UNREADABLE  %s: %s", r.place(r.Error.Line), clip(r.Error.Message))
		if r.Frames > 0 {
			add("%s  No rule is broken in the %s before that.", indent, text.Count(r.Frames, "frame"))
		}
	case r.Settlement != nil:
		r.words(r.place(0), add)
	case v != nil:
		add("REJECTED  %s  %s  (%s)", r.place(v.Line), v.Rule, culprits[v.From])
		add("%s%s", indent, v.Requirement)
		add("%sSeen:    %s", indent, clip(v.Message))
		for _, earlier := range v.Earlier {
			add("%sEarlier: line %d, %s", indent, earlier.Line, earlier.Message)
		}
	case r.Verdict == Rejected:
		add("REJECTED  %s: no rule is broken in its %s", r.place(0), text.Count(r.Frames, "frame"))
	default:
		add("accepted  %s: a %s of %s", r.place(0), r.Kind, text.Count(r.Frames, "frame"))
	}
	if r.Expect != nil && r.Verdict == Rejected {
		add("%sExpect:  %s", indent, r.Expect.words())
	}
	return strings.Join(lines, "")
}

var culprits = map[string]string{"agent": "by the agent", "control": "by the control plane", "": "in the recording"}

func clip(s string) string { return text.Clip(s, 400) }

func (r Result) place(line int) string {
	name := r.File
	if name == "-" {
		name = "stdin"
	}
	if line == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, line)
}

func (e Expect) words() string {
	switch {
	case e.Agrees:
		return "agrees; the trace is meant to break this rule here"
	case e.OK:
		return "DISAGREES; the trace is meant to be valid"
	}
	return fmt.Sprintf("DISAGREES; the trace is meant to break %s at frame %d, line %d", clip(e.Rule), e.Frame, e.Line)
}
