package check

import (
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
)

// A PolicyHost is a suite's way to try a policy.
type PolicyHost struct {
	// Checks has one for each rule and route, for a target with the suite's section. They have no Run.
	Checks func(*policy.Policy, *target.Target) []Check
	// Try makes the body that tries some checks of one Batch in order, and calls done after each. If the body
	// ends early, its result is that of the check at hand. If it fails after the last, none of them has passed.
	Try func(p *policy.Policy, ids []string, done func(RouteResult)) Body
}

// A RouteResult is the result of one check of a policy.
type RouteResult struct {
	Status  report.Status `json:"status"`
	Message string        `json:"message"`
	Gap     *report.Gap   `json:"gap"`
	// Violation comes with a failure.
	Violation *history.Violation `json:"-"`
	Outcome   report.Outcome     `json:"outcome"`
	Calls     []string           `json:"calls"`
	// Scenario is the text of one that replays an open route.
	Scenario string `json:"scenario"`
}
