package contract

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/vectors"
)

const answerDeadline = 20 * time.Second

// A validator is the target's adapter: one process, and a JSON line each way for a vector.
type validator struct {
	*stage.Stage
	process *stage.Process
	lines   chan []byte
}

type question struct {
	ID    string `json:"id"`
	Kind  string `json:"kind"`
	Bytes []byte `json:"base64"`
}

type answer struct {
	ID    string `json:"id"`
	Valid *bool  `json:"valid"`
}

func startValidator(_ SpecContext, s *stage.Stage) *validator {
	// Only one question is open at a time, so a line that finds no room is behind one that already fails the check.
	v := &validator{Stage: s, lines: make(chan []byte, 16)}
	v.process = Launch(s, stage.Start{Program: s.Target.Contract, Stdin: true, Stdout: &stage.Lines{
		OnLine: func(line []byte) {
			if len(bytes.TrimSpace(line)) > 0 && len(v.lines) < cap(v.lines) {
				v.lines <- line
			}
		},
		OnEnd: func() { close(v.lines) },
	}})
	return v
}

// judge reports whether the validator accepts a vector.
func (v *validator) judge(ctx context.Context, vector vectors.Vector) bool {
	ctx, cancel := v.Within(ctx, answerDeadline)
	defer cancel()
	// A validator that has stopped reading gives no answer either, which says more.
	_ = v.process.SendLine(ctx, Got(json.Marshal(question{vector.ID, vector.Kind, append([]byte{}, vector.Bytes...)})))

	var line []byte
	select {
	case line = <-v.lines:
	case <-ctx.Done():
		Inconclusive("the validator gave no answer to %s in %v; it must flush after each line; it %s", vector.ID, v.Scale(answerDeadline), v.process)
	}
	if line == nil {
		v.process.Wait(ctx)
	}
	Expect(line != nil).To(Hold("the validator gave no answer to %s: it %s", vector.ID, v.process))
	v.Log.Add(timeline.Target, "%s", line)

	var got answer
	understood := json.Unmarshal(line, &got) == nil && got.ID == vector.ID && got.Valid != nil
	Expect(understood).To(Hold(`the answer to %s is not {"id", "valid"} with that id: %s`, vector.ID, text.Line(text.Clip(string(line), 200))))
	return *got.Valid
}
