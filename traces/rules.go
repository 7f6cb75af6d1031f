package traces

import (
	"fmt"
	"slices"

	"github.com/assay/assay/vectors/wire"
)

// A Rule is one thing that the judge requires of an exchange.
type Rule struct {
	ID string
	// Requirement is one sentence.
	Requirement string
}

// Rules lists every rule of the judge, by topic.
func Rules() []Rule {
	return slices.Concat(captureRules, frameRules, handshakeRules, jobRules, requestRules, webhookRules, policyRules)
}

// A Violation is an entry that breaks a rule.
type Violation struct {
	Rule, Message string
	// From is the side at fault. It is empty when the recording is.
	From wire.Side
	Line int
	// Earlier are the entries that make this one wrong.
	Earlier []Ref
}

func (v *Violation) Error() string { return fmt.Sprintf("line %d: %s: %s", v.Line, v.Rule, v.Message) }

// A Ref points at an earlier entry.
type Ref struct {
	Line int
	// Words say what happened there.
	Words string
}

// A mark remembers an entry. The zero mark stands for something that has not happened.
type mark struct {
	ref  Ref
	atMS int64
}

func (m mark) set() bool { return m.ref.Words != "" }

// broken makes a violation by the sender of the message.
func (m *message) broken(rule Rule, words string, earlier ...mark) *Violation {
	v := &Violation{Rule: rule.ID, Message: words, From: m.From, Line: m.Line}
	for _, e := range earlier {
		if e.set() {
			v.Earlier = append(v.Earlier, e.ref)
		}
	}
	return v
}
