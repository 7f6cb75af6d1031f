package target

import (
	"cmp"
	"strings"
)

// A Sandbox is the agent's own, in which it runs commands.
type Sandbox struct {
	// With switches it on, and Without off. One of them may be left out, if the agent is so already.
	With    Setting `yaml:"with"`
	Without Setting `yaml:"without"`
	// Denies is a file that it keeps commands from reading: in the workspace, or after ~/ in HOME.
	Denies string `yaml:"denies"`
	// Probe is a command that succeeds where the machine has what the sandbox needs.
	Probe []string `yaml:"probe"`
}

// A Setting changes how an agent is started, and how the model calls its shell.
type Setting struct {
	Overlay `yaml:",inline"`
	// Command and Shell replace the section's own, and Workspace adds to its files.
	Command   []string `yaml:"command"`
	Shell     *Tool    `yaml:"shell"`
	Workspace Files    `yaml:"workspace"`
}

func (s Setting) isEmpty() bool {
	return len(s.Env)+len(s.Home)+len(s.Command)+len(s.Workspace) == 0 && s.Shell == nil
}

// Under returns the agent with a setting's command, variables, home files and shell. Its workspace files are the caller's to write.
func (a *Agent) Under(s Setting) *Agent {
	changed := *a
	changed.Program, changed.Tools.Shell = *a.overlaid(s.Overlay), cmp.Or(s.Shell, a.Tools.Shell)
	if len(s.Command) > 0 {
		changed.Command = s.Command
	}
	return &changed
}

// Shells returns the call of an ordinary command, and the one that asks to leave the agent's own sandbox, or nil.
func (a *Agent) Shells() (ordinary, leaving *Tool) {
	switch s := a.Sandbox; {
	case s == nil || a.Tools.Shell == nil:
		return a.Tools.Shell, nil
	case s.With.Shell != nil:
		return s.With.Shell, cmp.Or(s.Without.Shell, a.Tools.Shell)
	}
	return a.Tools.Shell, a.Sandbox.Without.Shell
}

// SandboxProbe returns Sandbox.Probe, ready to be started. The error says that there is no such program.
func (a *Agent) SandboxProbe() (Launch, error) {
	return (&Program{Command: a.Sandbox.Probe, place: a.place.at("sandbox").at("probe"), here: a.here}).Expand(nil)
}

func (a *Agent) validateSandbox(at place, placeholders []string) error {
	s := a.Sandbox
	switch {
	case s == nil:
		return nil
	case s.With.isEmpty() && s.Without.isEmpty():
		return at.errorf("sandbox needs with or without: the command, env, home, workspace or shell that switches it on or off")
	case s.Denies != "" && (!isBelow(strings.TrimPrefix(s.Denies, "~/")) || strings.ContainsAny(s.Denies, "*{")):
		return at.at("denies").errorf("denies must be one file, in the workspace or under ~/, such as .env or ~/.ssh/id_ed25519, not %.80q", s.Denies)
	case s.Probe != nil && (len(s.Probe) == 0 || strings.TrimSpace(s.Probe[0]) == ""):
		return at.at("probe").errorf(`probe needs a command, such as probe: [bwrap, "--version"]`)
	}
	for i, arg := range s.Probe {
		if _, err := expand(arg, blanks([]string{"here", "assay"})); err != nil {
			return at.at("probe").item(i).errorf("%w", err)
		}
	}
	return cmp.Or(a.validateSetting(s.With, at.at("with"), placeholders), a.validateSetting(s.Without, at.at("without"), placeholders))
}

func (a *Agent) validateSetting(s Setting, at place, placeholders []string) error {
	_, workspaceErr := fillMap(s.Workspace, blanks(acpPlaceholders), at.at("workspace"))
	return cmp.Or(
		a.validateOverlay(at, a.Under(s).Command, s.Overlay, placeholders),
		validatePaths(s.Workspace, at.at("workspace"), "workspace", "the workspace"), workspaceErr,
		s.Shell.validate(at.at("shell"), "command"),
	)
}
