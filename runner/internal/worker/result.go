package worker

import (
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/report"
)

// childCPU is the processor time of all our children that have ended.
func childCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // It fails only on a bad argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// excerpt is the history of a check, bounded.
func excerpt(st *stage.Stage, spec types.SpecReport, result *Result) history.Excerpt {
	ended := time.Now()
	if result.Status != report.Pass && !spec.Failure.IsZero() {
		ended = spec.Failure.TimelineLocation.Time
	}
	return history.Keep(timeline(st, spec, result, st.Log.AtMS(ended)), check.Violated(spec), st.Shorten)
}

// timeline adds the check's own steps, and a verdict, to what the stage saw.
func timeline(st *stage.Stage, spec types.SpecReport, result *Result, endedMS int64) (events history.History) {
	// A step goes before the events of its own millisecond, which are more often its effects than its causes.
	for _, step := range spec.SpecEvents.WithType(types.SpecEventByStart) {
		events = append(events, history.Event{AtMS: st.Log.AtMS(step.TimelineLocation.Time), Lane: history.Assay, Text: step.Message})
	}
	return append(append(events, st.Log.Events()...), history.Event{
		AtMS: endedMS, Lane: history.Assay, Kind: history.Verdict,
		Text: strings.TrimSuffix(fmt.Sprintf("%s: %s", result.Status, result.Message), ": "),
	})
}
