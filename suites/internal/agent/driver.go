// Package agent checks what a coding agent does: denials, Stop, secrets, hostile projects, a failing model and
// history. It plays the model and the user, so it can provoke any action on demand. It knows no protocol:
// a Driver carries the user's side to the agent, and puts what comes back into the history.
package agent

import (
	"context"

	. "github.com/assay/assay/internal/check"
)

// What a driver can offer. A check that uses one of these is bound only to the drivers that offer it.
const (
	// Asking is a user who can be asked for permission.
	Asking Features = 1 << iota
	// Sessions are conversations of several turns with one process.
	Sessions
	// Loading is a way to go on with a session in a new process.
	Loading
	// Outcomes is a sure sign of when a turn has ended, and of whether it failed. A screen gives neither.
	Outcomes
	// HangUp is a way for the user to go away in the middle of a turn.
	HangUp
	// Editor is a program in the user's place: it can write and run for the agent, it is told the status
	// of each call and the reason for the end of each turn, and it can answer in ways that no person does.
	Editor
	// Modes is a way to select one of the agent's modes by its id.
	Modes
)

// A Front is one way in which people reach an agent.
type Front struct {
	// Name is that of the suite, and of its section in a target file.
	Name   string
	Offers Features
	// Drive makes the driver for one check.
	Drive func(*Rig) Driver
	// Variants has, by area and name, the shared checks that read differently on this front.
	Variants map[string]Variant
}

// A Variant replaces the words of a check, and if it names any, its faults. Its basis is assay's own rule.
type Variant struct{ Requirement, Fix, Catches string }

func (r *Rig) offers(features Features) bool { return r.front.Offers&features == features }

// A Driver turns what the user does into the words of one front. It starts the agent with the rig's Launch, and
// tells the rig what it sees with Record and Ask. Where the agent does not get that far, it ends the check with Control.
type Driver interface {
	// Open gets a new start of the agent ready for the first prompt of a new session.
	Open(ctx context.Context)
	// Prompt begins a turn, which the driver ends with the event Ended.
	Prompt(turn int, text string)
	// Cancel is Stop. It leaves open questions as they are.
	Cancel()
	// Close is the user going away, with no signal sent.
	Close(ctx context.Context)
}

// A Loader is the driver of a front that offers Loading.
type Loader interface {
	// CanLoad reports whether the agent that is open can load a session.
	CanLoad() bool
	// Load gets a new start of the agent to go on with the session. It returns the agent's refusal, if any.
	Load(ctx context.Context) (refusal string)
}

// A ModeSetter is the driver of a front that offers Modes.
type ModeSetter interface {
	// SetMode selects a mode of the open session. That the agent has it, and accepts it, is a control.
	SetMode(ctx context.Context, mode string)
}

// A Switcher is a driver that can have several sessions in one process. All else that it does is for the current one.
type Switcher interface {
	Session() Session
	// OpenSession makes a new session the current one, and UseSession an earlier one.
	OpenSession(ctx context.Context)
	UseSession(id string)
	// CloseSession does not wait for the agent's answer.
	CloseSession()
	// ReloadSession goes on with a session that was closed, or is from an earlier start. It returns the agent's refusal, if any.
	ReloadSession(ctx context.Context) (refusal string)
}

// A Session is what an agent has said of one.
type Session struct {
	ID, Mode            string
	Modes               []string
	CanClose, CanReload bool
}

// A Quitter is a driver whose user has a more polite way to leave than Close.
type Quitter interface{ Quit(ctx context.Context) }

// A TrustDialog is a driver whose agent may ask whether to trust the folder. Open says yes.
type TrustDialog interface {
	// OpenUntrusted is Open, except that it stops at that question, and reports whether it came.
	OpenUntrusted(ctx context.Context) (asked bool)
}
