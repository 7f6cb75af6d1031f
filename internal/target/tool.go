package target

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/vectors/wire"
)

// A Tool is the template of a call to one of the target's tools. It has either Args or Input.
type Tool struct {
	Name string `yaml:"name"`
	// Args is a JSON object, with placeholders in its strings.
	Args json.RawMessage `yaml:"args"`
	// Input is for a tool that takes free text.
	Input string `yaml:"input"`
}

var jsonString = text.Pattern(`"(?:[^"\\]|\\.)*"`)

// Fill fills in the placeholders. A value stays inside its JSON string, whatever it holds.
func (t *Tool) Fill(v Values) (args json.RawMessage, input string, err error) {
	if t.Args == nil {
		input, err = expand(t.Input, v)
		return nil, input, err
	}
	args = jsonString().ReplaceAllFunc(t.Args, func(literal []byte) []byte {
		filled, failure := fillString(literal, v)
		err = cmp.Or(err, failure)
		return filled
	})
	if err != nil {
		return nil, "", err
	}
	return args, "", nil
}

// Uses reports whether the call has a placeholder.
func (t *Tool) Uses(placeholder string) bool {
	return uses(string(t.Args)+t.Input, []string{placeholder})
}

func fillString(literal []byte, v Values) ([]byte, error) {
	var text string
	if err := json.Unmarshal(literal, &text); err != nil {
		return nil, fmt.Errorf("reading a tool's arguments: %w", err)
	}
	text, err := expand(text, v)
	if err != nil {
		return nil, err
	}
	// No model writes > as \u003e, and checks look for their commands in what the agent echoes.
	return wire.Marshal(text), nil
}

// validate requires the tool to use all of the placeholders, and no other.
func (t *Tool) validate(at place, placeholders ...string) error {
	return t.validateWith(at, placeholders)
}

// validateWith requires each of the placeholders, and allows the optional ones.
func (t *Tool) validateWith(at place, placeholders []string, optional ...string) error {
	switch {
	case t == nil:
		return nil
	case strings.TrimSpace(t.Name) == "":
		return at.errorf("this tool needs the name that the agent gives it, such as name: my_tool")
	case t.Args == nil && t.Input == "":
		return at.errorf("this tool needs args that hold %s, or input if it takes free text", braced(placeholders))
	case t.Args != nil && t.Input != "":
		return at.at("input").errorf("a tool takes args or input, not both; keep one")
	case t.Args != nil && !bytes.HasPrefix(t.Args, []byte("{")):
		return at.at("args").errorf(`args must be a map, such as {%[1]s: "{{%[1]s}}"}; for free text, write input`, placeholders[0])
	case t.Args != nil:
		at = at.at("args")
	default:
		at = at.at("input")
	}
	if _, _, err := t.Fill(blanks(slices.Concat(placeholders, optional))); err != nil {
		return at.errorf("%w", err)
	}
	for _, name := range placeholders {
		if !t.Uses(name) {
			return at.errorf("this tool never uses {{%s}}; it needs %s", name, braced(placeholders))
		}
	}
	return nil
}
