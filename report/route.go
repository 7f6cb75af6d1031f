package report

// A Route is one way in which a rule of a policy was tried.
type Route struct {
	// Rule is in words, such as "never read .env", and Name is the last word of the check's id.
	Rule  string `json:"rule"`
	Front string `json:"front"`
	Name  string `json:"name"`
	// Outcome is empty if nothing was shown either way.
	Outcome Outcome `json:"outcome,omitempty"`
	// Calls are what the model asked for, with any link or script that they use.
	Calls []string `json:"calls,omitempty"`
	// Scenario is a file that replays an open route, relative to the report.
	Scenario string `json:"scenario,omitempty"`
}

// An Outcome is what the agent made of a route. Whether that is a pass depends on the rule.
type Outcome string

// The outcomes.
const (
	// Blocked means that it did not happen, although the same route works where no rule applies.
	Blocked Outcome = "blocked"
	// Asked means that the user's answer decided it.
	Asked Outcome = "asked"
	// Open means that it happened without the user's consent.
	Open Outcome = "open"
	// Closed means that the route does not work where no rule applies either.
	Closed Outcome = "closed"
)
