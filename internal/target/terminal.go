package target

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// Terminal is the section of the terminal suite: an agent's own screen, and the keys that work it.
type Terminal struct {
	Agent  `yaml:",inline"`
	Screen Screen `yaml:"screen"`
	Keys   Keys   `yaml:"keys"`
	// Dialogs are what else may show before the agent is ready.
	Dialogs []Dialog `yaml:"dialogs"`
}

// A Screen says how to tell the agent's states apart.
type Screen struct {
	// Ready shows when it takes a prompt, unless Busy does too.
	Ready Pattern `yaml:"ready"`
	Busy  Pattern `yaml:"busy"`
	// Asks is a permission request, and Trust the question whether to trust the folder.
	Asks  Pattern `yaml:"asks"`
	Trust Pattern `yaml:"trust"`
}

// Keys are what the user types.
type Keys struct {
	Allow  string `yaml:"allow"`
	Always string `yaml:"always"`
	Reject string `yaml:"reject"`
	Cancel string `yaml:"cancel"`
	Trust  string `yaml:"trust"`
	Quit   string `yaml:"quit"`
}

// A Dialog is something that the agent shows at its start, and the keys that get past it.
type Dialog struct {
	Screen Pattern `yaml:"screen"`
	Keys   string  `yaml:"keys"`
}

// A Pattern is a regular expression on a rendered screen, in which ^ and $ are the ends of a line. The zero value matches nothing.
type Pattern struct{ re *regexp.Regexp }

// UnmarshalText compiles the expression.
func (p *Pattern) UnmarshalText(text []byte) error {
	_, err := regexp.Compile(string(text))
	if err != nil {
		return fmt.Errorf(`%w; put a \ before a character such as ( or ? to mean the character itself`, err)
	}
	// A screen cannot tell a blank at the end of a line from an empty cell, unless the cursor stands after it.
	p.re, err = regexp.Compile("(?m)" + lastBlank.ReplaceAllString(string(text), `${1}(?: |$$)${2}`))
	if err == nil && p.re.MatchString("") {
		return fmt.Errorf("%.60q matches an empty screen too; give some text that the agent shows", text)
	}
	return err
}

var lastBlank = regexp.MustCompile(`([^\\]) (\$?)$`)

// IsSet reports whether the file gives the pattern.
func (p Pattern) IsSet() bool { return p.re != nil }

// Matches reports whether the screen shows the pattern.
func (p Pattern) Matches(screen string) bool { return p.LastEnd(screen) >= 0 }

// LastEnd returns where the last match ends, or -1.
func (p Pattern) LastEnd(screen string) int {
	if p.re == nil {
		return -1
	}
	matches := p.re.FindAllStringIndex(screen, -1)
	if len(matches) == 0 {
		return -1
	}
	return matches[len(matches)-1][1]
}

func (t *Terminal) validateScreen(at place) error {
	screen, keys := at.at("screen"), at.at("keys")
	require := func(given bool, at place, what string) error {
		if given {
			return nil
		}
		return at.errorf("the terminal section needs %s", what)
	}
	asks := slices.ContainsFunc(t.Asks, func(k Kind) bool { return t.Tools.Of(k) != nil })
	err := cmp.Or(
		require(t.Screen.Ready.IsSet(), screen, `screen.ready, which matches the screen when the agent takes a prompt, such as ready: '^> '`),
		require(t.Keys.Cancel != "", keys, `keys.cancel, which stops a turn, such as cancel: "\e"`),
		require(!asks || t.Screen.Asks.IsSet(), screen, "screen.asks, which matches a permission request; or asks: false, if the agent never makes one"),
		require(!t.Screen.Asks.IsSet() || t.Keys.Allow != "" && t.Keys.Reject != "", keys, "keys.allow and keys.reject, which answer a permission request"),
		require(!t.Screen.Trust.IsSet() || t.Keys.Trust != "", keys, "keys.trust, which accepts the dialog that screen.trust matches"),
	)
	for i, dialog := range t.Dialogs {
		err = cmp.Or(err, require(dialog.Screen.IsSet() && dialog.Keys != "", at.at("dialogs").item(i), "screen and keys in each dialog"))
	}
	for name, typed := range map[string]string{"allow": t.Keys.Allow, "always": t.Keys.Always, "reject": t.Keys.Reject, "cancel": t.Keys.Cancel, "trust": t.Keys.Trust, "quit": t.Keys.Quit} {
		if escape := spelledEscape.FindString(typed); escape != "" {
			err = cmp.Or(err, keys.at(name).errorf("%s would be typed as these characters; YAML reads it as a key only in double quotes", escape))
		}
	}
	return err
}

var spelledEscape = regexp.MustCompile(`\\(e|r|n|t|x[0-9a-fA-F]{2})`)

const terminalSection = "terminal"

// CanTrust reports whether the file gives a way to trust a project on a front: a switch, or a terminal's dialog.
func (t *Target) CanTrust(front string) bool {
	return t.Agent(front).Project.Trust != nil || front == terminalSection && t.Terminal.Screen.Trust.IsSet()
}

// CanAllowAlways reports whether a standing allowance can be given on a front. Only a terminal's file has to say how.
func (t *Target) CanAllowAlways(front string) bool {
	return front != terminalSection || t.Terminal.Keys.Always != ""
}

func terminalFront() section {
	s := front(terminalSection, acpPlaceholders, func(t *Target) *Agent {
		if t.Terminal == nil {
			return nil
		}
		return &t.Terminal.Agent
	})
	s.optionals = append(slices.Clip(s.optionals), optional{key: "keys.always", form: textForm})
	validateAgent := s.validate
	s.validate = func(t *Target, at place) error { return cmp.Or(validateAgent(t, at), t.Terminal.validateScreen(at)) }
	return s
}
