package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/goccy/go-yaml"
)

// A Manifest is a tool.yaml or an agent.yaml. Keys that the gateway does not act on are
// declared too, since an unknown key makes a manifest unloadable.
type Manifest struct {
	Name         string           `yaml:"name"`
	Description  string           `yaml:"description"`
	Version      string           `yaml:"version"`
	Runtime      string           `yaml:"runtime"`
	Entrypoint   string           `yaml:"entrypoint"`
	Tier         string           `yaml:"tier"`
	Args         []Arg            `yaml:"args"`
	Actions      []Action         `yaml:"actions"`
	Secrets      []Secret         `yaml:"secrets"`
	Routing      Routing          `yaml:"routing"`
	Healthcheck  *healthcheck     `yaml:"healthcheck"`
	WebSession   *webSession      `yaml:"web_session"`
	Requires     []requirement    `yaml:"requires"`
	OutputSchema string           `yaml:"output_schema"`
	Examples     []map[string]any `yaml:"examples"`
	Tools        []string         `yaml:"tools"`
}

// An Action is one thing that a capability can do.
type Action struct {
	Name         string           `yaml:"name" json:"name"`
	Description  string           `yaml:"description" json:"description"`
	Args         []Arg            `yaml:"args" json:"args"`
	OutputSchema string           `yaml:"output_schema" json:"output_schema,omitempty"`
	Examples     []map[string]any `yaml:"examples" json:"examples,omitempty"`
}

// An Arg is a flag of an action, or of a tool without actions.
type Arg struct {
	Name        string `yaml:"name" json:"name"`
	Type        string `yaml:"type" json:"type"`
	Required    bool   `yaml:"required" json:"required"`
	Description string `yaml:"description" json:"description"`
	Default     any    `yaml:"default" json:"-"`
}

// A Secret is a credential that a capability declares.
type Secret struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Optional    bool   `yaml:"optional"`
}

// Routing helps a model to choose a capability from the listing.
type Routing struct {
	Triggers      []string `yaml:"triggers"`
	PrimaryAction string   `yaml:"primary_action"`
	Example       string   `yaml:"example"`
}

type healthcheck struct {
	Action string         `yaml:"action"`
	Args   map[string]any `yaml:"args"`
	Label  string         `yaml:"label"`
}

type webSession struct {
	Name       string `yaml:"name"`
	LoginURL   string `yaml:"login_url"`
	Persistent bool   `yaml:"persistent"`
	Channel    string `yaml:"channel"`
	Label      string `yaml:"label"`
}

type requirement struct {
	Name    string `yaml:"name"`
	Kind    string `yaml:"kind"`
	Why     string `yaml:"why"`
	Check   any    `yaml:"check"`
	Install any    `yaml:"install"`
	Auto    any    `yaml:"auto"`
}

func readManifest(kind Kind, dir string) (Manifest, error) {
	text, err := os.ReadFile(filepath.Join(dir, string(kind)+".yaml"))
	if err != nil {
		return Manifest{}, err
	}
	var m Manifest
	if err := yaml.UnmarshalWithOptions(text, &m, yaml.Strict()); err != nil {
		return Manifest{}, errors.New(yaml.FormatError(err, false, false))
	}
	m.Entrypoint = cmp.Or(m.Entrypoint, "main.py")
	if err := m.complete(kind); err != nil {
		return Manifest{}, err
	}
	return m, nil
}

// complete checks what the YAML types cannot, and fills in the types of args.
func (m *Manifest) complete(kind Kind) error {
	switch {
	case m.Name == "" || m.Description == "":
		return errors.New("name and description are required")
	case kind == Tool && m.Tools != nil:
		return errors.New("only an agent has tools")
	case kind == Agent && (m.WebSession != nil || m.Requires != nil):
		return errors.New("only a tool has web_session and requires")
	case !filepath.IsLocal(m.Entrypoint):
		return errors.New("entrypoint must stay inside the manifest's folder")
	}
	problems := []error{
		oneOf("runtime", m.Runtime, "python"),
		oneOf("tier", m.Tier, "template", "official", "custom"),
		completeArgs(m.Args),
	}
	for _, a := range m.Actions {
		problems = append(problems, named("an action", a.Name), completeArgs(a.Args))
	}
	for _, s := range m.Secrets {
		problems = append(problems, named("a secret", s.Name))
	}
	for _, r := range m.Requires {
		problems = append(problems, named("a requirement", r.Name),
			oneOf("kind", r.Kind, "binary", "browser", "driver", "service", "runtime"))
	}
	if m.WebSession != nil {
		problems = append(problems, named("web_session", m.WebSession.Name))
	}
	return cmp.Or(problems...)
}

func completeArgs(args []Arg) error {
	for i, a := range args {
		args[i].Type = cmp.Or(a.Type, "string")
		badType := oneOf("type", a.Type, "string", "integer", "number", "boolean", "array", "object")
		if err := cmp.Or(named("an arg", a.Name), badType); err != nil {
			return err
		}
	}
	return nil
}

func named(what, name string) error {
	if name == "" {
		return fmt.Errorf("%s has no name", what)
	}
	return nil
}

func oneOf(key, value string, choices ...string) error {
	if value != "" && !slices.Contains(choices, value) {
		return fmt.Errorf("%s is %q, and must be one of %q", key, value, choices)
	}
	return nil
}

// Action returns the action of that name.
func (m Manifest) Action(name string) (Action, bool) {
	i := slices.IndexFunc(m.Actions, func(a Action) bool { return a.Name == name })
	if i < 0 {
		return Action{}, false
	}
	return m.Actions[i], true
}

// ActionNames lists the actions in manifest order.
func (m Manifest) ActionNames() []string {
	names := make([]string, len(m.Actions))
	for i, a := range m.Actions {
		names[i] = a.Name
	}
	return names
}
