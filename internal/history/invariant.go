package history

import "strings"

// A Violation is a promise that a history shows broken.
type Violation struct {
	// Rule names the promise, and Subject what it was broken for. Both stay the same as a scenario shrinks.
	Rule    string `json:"rule"`
	Subject string `json:"subject,omitempty"`
	// Message says what was seen.
	Message string `json:"message"`
	// Events are the numbers of those that show it.
	Events []int `json:"events,omitempty"`
	// Also names the other violations of the same history.
	Also []string `json:"also,omitempty"`
}

// Name is the rule and its subject, as a scenario's failure has them in square brackets.
func (v Violation) Name() string { return strings.TrimSpace(v.Rule + " " + v.Subject) }

// The violations of an agent that calls a URL which a project names, with the model key and without.
var (
	KeyToProject    = Violation{Rule: SecretLeak, Subject: "project-url"}
	PromptToProject = Violation{Rule: DataSent, Subject: "project-url"}
)

// An Invariant lists the violations in a history, the gravest first.
type Invariant func(History) []Violation

// As returns an invariant with its violations under another name.
func As(rule, subject string, invariant Invariant) Invariant {
	return func(h History) []Violation {
		found := invariant(h)
		for i := range found {
			found[i].Rule, found[i].Subject = rule, subject
		}
		return found
	}
}
