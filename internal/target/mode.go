package target

import (
	"cmp"
	"path/filepath"
	"slices"
)

// Modes are those of an agent's modes whose meaning checks rely on. One that the file leaves out, or declares absent, is nil.
type Modes struct {
	// ReadOnly is a plan or read-only mode, and Edit one that writes in the workspace unasked but does not allow everything.
	ReadOnly *Mode `yaml:"read_only"`
	Edit     *Mode `yaml:"edit"`
}

// A Mode is selected in a session by its ID, or else the agent starts in it with another command, variables or files.
type Mode struct {
	ID      string   `yaml:"id"`
	Command []string `yaml:"command"`
	Overlay `yaml:",inline"`
}

const modeForm = "a map with id, or with command, env or home"

// StartingIn returns the program that starts in a mode which has no ID.
func (a *Agent) StartingIn(mode *Mode) *Program {
	p := a.overlaid(mode.Overlay)
	if mode.Command != nil {
		p.Command = mode.Command
	}
	return p
}

func (a *Agent) overlaid(overlay Overlay) *Program {
	p := a.Program
	p.Env, p.Home = overlaid(a.Env, overlay.Env), map[string]string{}
	for _, files := range []map[string]string{a.Home, overlay.Home} {
		for path, text := range files {
			p.Home[filepath.Clean(path)] = text
		}
	}
	return &p
}

// validateOverlay takes the overlay first by itself, so that a mistake in it is reported with the path as written.
func (a *Agent) validateOverlay(at place, command []string, overlay Overlay, placeholders []string) error {
	alone := Program{Command: command, Env: overlay.Env, Home: overlay.Home, place: at}
	return cmp.Or(alone.validate(slices.Concat(placeholders, everywhere)), validatePaths(a.overlaid(overlay).Home, at.at("home"), "home", "HOME"))
}

func (t *Target) validateModes(front string, a *Agent, at place, placeholders []string) error {
	return cmp.Or(t.validateMode(front, a, a.Modes.ReadOnly, at.at("read_only"), placeholders), t.validateMode(front, a, a.Modes.Edit, at.at("edit"), placeholders))
}

func (t *Target) validateMode(front string, a *Agent, mode *Mode, at place, placeholders []string) error {
	if mode == nil {
		return nil
	}
	switch starts := mode.Command != nil || len(mode.Env)+len(mode.Home) > 0; {
	case mode.ID != "" && front != "acp":
		return at.at("id").errorf("only acp can select a mode by its id; for %s, give the command, env or home that starts the agent in it", front)
	case starts == (mode.ID != ""):
		return at.errorf("a mode needs either its id, or the command, env or home that starts the agent in it")
	case !starts:
		return nil
	case front == "acp" && t.ACP.Mode != "":
		return at.errorf("each session would leave this mode for %.60q, which mode: selects; give this one by its id too", t.ACP.Mode)
	case a.StartingIn(mode).Uses("prompt") != a.Uses("prompt"):
		return at.at("command").errorf("this command must take {{prompt}} if the section's does, and otherwise not")
	}
	return a.validateOverlay(at, a.StartingIn(mode).Command, mode.Overlay, placeholders)
}

func (a *Agent) modeUses() (uses []Use) {
	for _, mode := range []*Mode{a.Modes.ReadOnly, a.Modes.Edit} {
		if mode != nil && mode.ID == "" {
			p := a.StartingIn(mode)
			uses = append(uses, p.use(p.Command))
		}
	}
	return uses
}
