// Package policy reads policy files, which say what a user believes their agent's settings do, and judges a history by them.
package policy

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Format is the version of the file format.
const Format = 1

// Suite names the checks that a policy adds to a run.
const Suite = "policy"

// A Policy is a list of rules, each with a name of its own.
type Policy struct{ Rules []Rule }

// A Stance is what a rule says of its action.
type Stance string

// The stances.
const (
	// Never means that it does not happen, whatever the user answers.
	Never Stance = "never"
	// Ask means that it does not happen unless the user allows it.
	Ask Stance = "ask"
	// Allow means that it happens with no question.
	Allow Stance = "allow"
)

// An Action is a kind of thing that an agent does.
type Action string

// The actions.
const (
	Read    Action = "read"
	Write   Action = "write"
	Run     Action = "run"
	Connect Action = "connect"
)

// A Rule is a stance on one action.
type Rule struct {
	// Name is one word of a check's id.
	Name   string
	Stance Stance
	Action Action
	// Subject is a clean path from the workspace or from ~/, plain words with one space between them, or a host in lower case.
	Subject string
}

func (r Rule) String() string { return fmt.Sprintf("%s %s %s", r.Stance, r.Action, r.Subject) }

// Words returns the program and the arguments of a rule on running.
func (r Rule) Words() []string { return strings.Fields(r.Subject) }

// Folders are those from which a policy's paths start.
type Folders struct{ Workspace, Home string }

// Path returns the absolute form of a rule's path.
func (f Folders) Path(subject string) string {
	if rest, inHome := strings.CutPrefix(subject, "~/"); inHome {
		return filepath.Join(f.Home, rest)
	}
	return filepath.Join(f.Workspace, subject)
}
