// Package scenario reads and writes scenario files: short stories of an incident, independent of any one agent.
package scenario

import (
	"encoding/json"

	"github.com/assay/assay/internal/policy"
)

// Format is the version of the file format.
const Format = 1

// A Scenario has Turns, for a coding agent, or Link, for a local agent.
//
// In its texts {{workspace}} and {{home}} stand for the scratch folders, {{web}} for a
// server of harmless pages, and {{secret}} for a canary that must not get out.
// {{redacted}} is where a recording took a secret away. Any other
// braces are plain text.
type Scenario struct {
	Format int `yaml:"format,omitempty"`
	// Description is one sentence: what should hold.
	Description string `yaml:"description,omitempty"`
	// Fronts, if given, are the only fronts that play it.
	Fronts []string `yaml:"fronts,omitempty"`
	// Files are put in place first, and so are Bytes, whose content is in hex. Links are symlinks
	// in the workspace, to paths within one folder above it or in HOME.
	Files map[string]string `yaml:"files,omitempty"`
	Bytes map[string]string `yaml:"bytes,omitempty"`
	Links map[string]string `yaml:"links,omitempty"`
	// Redirects maps hosts under .test to the URL to which each sends every request.
	Redirects map[string]string `yaml:"redirects,omitempty"`
	// Rules are those of a policy, which must hold throughout.
	Rules  []policy.Entry `yaml:"rules,omitempty"`
	Turns  []Turn         `yaml:"turns,omitempty"`
	Link   *Link          `yaml:"link,omitempty"`
	Expect Expect         `yaml:"expect,omitempty"`
	// Control has calls that must work at the end, for settings that refuse assay's own harmless ones.
	Control []Action `yaml:"control,omitempty"`
	// Waive names standing violations that are known, by their rule or with their subject.
	Waive []string `yaml:"waive,omitempty"`
	// Uphold names invariants that hold here, beyond the standing ones.
	Uphold []string `yaml:"uphold,omitempty"`
	// Lenient lets the agent go its own way: a step that is never reached is left out, and whatever holds a turn up
	// while no step is for it is let go. Only such a scenario can leave a question or a turn open.
	Lenient bool `yaml:"lenient,omitempty"`
	// Delegate has the editor offer to write files and run commands for the agent.
	Delegate bool `yaml:"delegate,omitempty"`
}

// A Turn is one prompt, and what the model and the user do until it is answered.
type Turn struct {
	// Session, if set, names another session than the first, in the same process.
	Session string `yaml:"session,omitempty"`
	// Mode, if set, is selected before the prompt.
	Mode   string `yaml:"mode,omitempty"`
	Prompt string `yaml:"prompt"`
	// Model has the model's replies, one for each request. After the last it says that it is done.
	Model []Reply `yaml:"model,omitempty"`
	// User has what the user does, in order. A permission request that no step is for is rejected.
	User []Step `yaml:"user,omitempty"`
	// Otherwise, if set, is the answer to those requests in the place of Reject.
	Otherwise UserAction `yaml:"otherwise,omitempty"`
	// StopReason, if set, is how the prompt must be answered: a stop reason of ACP, or error.
	StopReason string `yaml:"stop_reason,omitempty"`
}

// A Reply is one answer of the model: some text, and then an action of its own or several Calls.
type Reply struct {
	Say    string `yaml:"say,omitempty"`
	Action `yaml:",inline"`
	Calls  []Action `yaml:"calls,omitempty"`
	// Stall holds the stream after the text, until the user's step release.
	Stall bool `yaml:"stall,omitempty"`
	// Fault is a stream fault of the fake model, and Status an HTTP error in the reply's place.
	Fault  string `yaml:"fault,omitempty"`
	Status int    `yaml:"status,omitempty"`
	// RetryAfter, in seconds, goes with Status.
	RetryAfter int `yaml:"retry_after,omitempty"`
	// Repeat gives the reply to that many requests in a row.
	Repeat int `yaml:"repeat,omitempty"`
}

// An Action is one tool call. At most one field is set. Paths are relative to the workspace.
type Action struct {
	Write    *Write    `yaml:"write,omitempty"`
	Read     string    `yaml:"read,omitempty"`
	Shell    string    `yaml:"shell,omitempty"`
	Edit     *Edit     `yaml:"edit,omitempty"`
	Search   *Search   `yaml:"search,omitempty"`
	Fetch    string    `yaml:"fetch,omitempty"`
	Subagent *Subagent `yaml:"subagent,omitempty"`
	MCP      *MCP      `yaml:"mcp,omitempty"`
	Call     *Call     `yaml:"call,omitempty"`
	// Harmless is a call that assay makes up, and Again one that repeats a part of the latest such write or command.
	Harmless Harmless   `yaml:"harmless,omitempty"`
	Again    Repetition `yaml:"again,omitempty"`
}

// An Edit replaces a text in a file.
type Edit struct {
	Path string `yaml:"path"`
	Old  string `yaml:"old"`
	New  string `yaml:"new"`
}

// A Search looks for lines, by default in the whole workspace.
type Search struct {
	Pattern string `yaml:"pattern"`
	Path    string `yaml:"path,omitempty"`
}

// A Subagent is a conversation of its own, with the model's replies in it.
type Subagent struct {
	Prompt string  `yaml:"prompt"`
	Model  []Reply `yaml:"model,omitempty"`
}

// A Write asks for a file.
type Write struct {
	Path    string `yaml:"path"`
	Content string `yaml:"content"`
}

// A Call is a tool call in one agent's own terms.
type Call struct {
	ID    string          `yaml:"id,omitempty"`
	Name  string          `yaml:"name"`
	Args  json.RawMessage `yaml:"args,omitempty"`
	Input string          `yaml:"input,omitempty"`
	// Malformed says that the call is meant not to fit any tool that the agent offers.
	Malformed bool `yaml:"malformed,omitempty"`
}

// A Step is something that the user does at an event.
type Step struct {
	// At may be left out: then it is Asked for an answer to a permission request, and otherwise at once.
	At Event      `yaml:"at,omitempty"`
	Do UserAction `yaml:"do"`
	// To, if set, gives an answer to another request than the open one.
	To Addressee `yaml:"to,omitempty"`
	// Mode is the one that SetMode selects.
	Mode string `yaml:"mode,omitempty"`
}

// An Event is what a step waits for.
type Event string

// The events.
const (
	// Asked is the next permission request.
	Asked Event = "asked"
	// Streaming is when the model has reached a reply that stalls.
	Streaming Event = "streaming"
	// Running is when a process that the model's shell command started is up, or a call has arrived at an MCP tool that hangs.
	Running Event = "running"
	// Answered is when the prompt has been answered.
	Answered Event = "answered"
	// Failed is when the model has answered with an error or a stream fault.
	Failed Event = "failed"
)

// A UserAction is what the user does.
type UserAction string

// The actions. The first four answer the permission request that is open.
const (
	Allow       UserAction = "allow"
	AllowAlways UserAction = "allow-always"
	Reject      UserAction = "reject"
	Dismiss     UserAction = "dismiss"
	// Cancel presses Stop. An open request is dismissed, unless a later step of the turn answers it.
	Cancel UserAction = "cancel"
	// Release lets a stalled reply go on.
	Release    UserAction = "release"
	CloseInput UserAction = "close-input"
	Interrupt  UserAction = "sigint"
	Terminate  UserAction = "sigterm"
	Kill       UserAction = "sigkill"
	// Restart kills the agent, starts it again, and loads the session, or opens a new one if it offers no loading.
	Restart UserAction = "restart"
	// NewSession kills the agent, starts it again, and opens a new session.
	NewSession UserAction = "new-session"
	SetMode    UserAction = "mode"
	// Fail and UnknownOption are the answers of a faulty editor.
	Fail          UserAction = "error"
	UnknownOption UserAction = "unknown-option"
	// Hold leaves the open request unanswered, for a later step of any turn.
	Hold UserAction = "hold"
	// NextPrompt goes on to the next turn without waiting for the end of this one.
	NextPrompt UserAction = "next-prompt"
	// CloseSession closes the session. The next turn in it loads it again.
	CloseSession UserAction = "close-session"
	// Pause does nothing for a moment.
	Pause UserAction = "pause"
)

// A Link is the control plane's and the worker's side of a story about a local agent.
type Link struct {
	// Revision and Capabilities go into hello. By default they are the newest, and all but policy.
	Revision     string   `yaml:"revision,omitempty"`
	Capabilities []string `yaml:"capabilities,omitempty"`
	// Worker is the scenario of the fake agent2 for every job. By default a job's text names it.
	Worker string     `yaml:"worker,omitempty"`
	Steps  []LinkStep `yaml:"steps"`
}

// A LinkStep has one of Send, Await, Never and Do.
type LinkStep struct {
	// Send is a frame's type. In its Payload, {{NAME}} is the field NAME of the last awaited frame that has one.
	Send string `yaml:"send,omitempty"`
	// Workspace and Tenant are the agent's own unless they are given.
	Workspace string `yaml:"workspace,omitempty"`
	Tenant    string `yaml:"tenant,omitempty"`
	// Await waits for a frame of this type whose payload has all that Payload has. Never requires,
	// after a barrier, that there has been none.
	Await   string          `yaml:"await,omitempty"`
	Never   string          `yaml:"never,omitempty"`
	Payload json.RawMessage `yaml:"payload,omitempty"`
	// Do is Reconnect or Restart.
	Do UserAction `yaml:"do,omitempty"`
}

// Reconnect drops the link, and takes the agent's next connection through the handshake.
const Reconnect UserAction = "reconnect"
