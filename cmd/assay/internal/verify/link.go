package verify

import (
	"errors"
	"io"

	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors"
)

var errNoFrames = errors.New("it has no frames, so there is nothing to judge")

func judgeCapture(in io.Reader, pack *vectors.Pack, result *Result) error {
	frames, violation, err := traces.NewJudge(pack).StepThrough(traces.NewCaptureReader(in))
	result.Frames = frames
	result.reject(violation)
	if err == nil && frames == 0 {
		return errNoFrames
	}
	return err
}

func judgeTrace(in io.Reader, pack *vectors.Pack, result *Result) error {
	trace, err := traces.ReadTrace(in)
	if err != nil {
		return err
	}
	judge, found := traces.NewJudge(pack), traces.Expect{OK: true}
	for i, entry := range trace.Entries {
		if entry.Event == "" {
			result.Frames++
		}
		if result.reject(judge.Step(entry)); result.Violation != nil {
			found = traces.Expect{Rule: result.Violation.Rule, Frame: i + 1}
			break
		}
	}
	if result.Frames == 0 {
		return errNoFrames
	}
	want := trace.Expect
	result.Expect = &Expect{OK: want.OK, Rule: want.Rule, Frame: want.Frame, Agrees: want == found}
	if !want.OK {
		result.Expect.Line = trace.Entries[want.Frame-1].Line
	}
	if want != found {
		result.Verdict = Rejected
	}
	return nil
}

// reject records a violation, if there is one.
func (r *Result) reject(v *traces.Violation) {
	if v == nil {
		return
	}
	r.Verdict = Rejected
	r.Violation = &Violation{Rule: v.Rule, From: string(v.From), Problem: Problem{v.Line, v.Message}, Earlier: []Problem{}}
	for _, rule := range traces.Rules() {
		if rule.ID == v.Rule {
			r.Violation.Requirement = rule.Requirement
		}
	}
	for _, ref := range v.Earlier {
		r.Violation.Earlier = append(r.Violation.Earlier, Problem{ref.Line, ref.Words})
	}
}
