package run

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/assay/assay/reference/internal/fault"
)

const unknownCode = "computer_use_outcome_unknown"

// unknownOutcome reports an action that may or may not have happened.
// Its pointers tell an absent member from a zero one.
type unknownOutcome struct {
	Code        string `json:"code"`
	Action      string `json:"action"`
	Outcome     string `json:"outcome"`
	RetrySafety string `json:"retrySafety"`
	TimedOut    *bool  `json:"timedOut"`
	ExitCode    *int   `json:"exitCode"`
	Message     string `json:"message"`
}

// RunOnDesktop executes an action of a desktop host. A click cannot be taken back, so one that
// started and did not finish cleanly has an unknown outcome, and is not tried again.
func (c Child) RunOnDesktop(ctx context.Context, action string) Result {
	end := c.execute(ctx)
	result := c.judge(end)
	reported, hasError := member(result.Data, "error")
	code, _ := member(reported, "code")
	unclean := end.code < 0 || end.flooded || end.code != 0 && !hasError
	if (unclean || text(code) == unknownCode) && c.Faults.On(fault.RetryUnknown) {
		c.execute(ctx)
	}
	switch {
	case unclean && !c.Faults.On(fault.UnknownAsFailure):
		result.Error = marshal(unknownOutcome{unknownCode, action, "unknown", "unsafe", &end.timedOut, &end.code,
			"The action started and did not finish cleanly. Look at the screen before you act again."})
	case text(code) == unknownCode && !wellFormed(reported, action) && !c.Faults.On(fault.TrustUnknownReport):
		result.Data = nil
		result.Error = marshal(problem{"malformed_report", "The desktop host's report of its outcome is incomplete or is for another action."})
	}
	return result
}

func wellFormed(reported []byte, action string) bool {
	var r unknownOutcome
	return json.Unmarshal(reported, &r) == nil && r.Action == action && r.Outcome == "unknown" &&
		r.RetrySafety == "unsafe" && r.TimedOut != nil && r.ExitCode != nil && r.Message != ""
}
