package target

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Feature is an optional part of a gateway, which its target file declares.
type Feature string

// The features of docs/discovery.md.
const (
	UserData        Feature = "user-data"
	Delegation      Feature = "delegation"
	WorkspaceHeader Feature = "workspace-header"
	SkillNamespaces Feature = "skill-namespaces"
	UnknownOutcome  Feature = "unknown-outcome"
)

var features = []Feature{UserData, Delegation, WorkspaceHeader, SkillNamespaces, UnknownOutcome}

// Discovery is the section of the discovery suite: an MCP server that puts a registry behind six tools.
type Discovery struct {
	Program `yaml:",inline"`
	// Copy is a folder, absolute once loaded, that {{registry}} starts as a copy of.
	Copy string `yaml:"copy"`
	// Plant is where below {{registry}} the fixtures go.
	Plant string `yaml:"plant"`
	// HTTP starts the gateway on a port. Once loaded it also holds the section's env and home.
	HTTP     *Program  `yaml:"http"`
	Features []Feature `yaml:"features"`
	Nested   *Nested   `yaml:"nested"`
}

// Nested is the template of a call that runs a program, which in turn calls {{action}} of {{tool}}.
type Nested struct {
	Tool   string          `yaml:"tool"`
	Action string          `yaml:"action"`
	Args   json.RawMessage `yaml:"args"`
}

// Calling returns the arguments of a program that calls one action of a tool.
func (n *Nested) Calling(tool, action string) (json.RawMessage, error) {
	args, _, err := (&Tool{Args: n.Args}).Fill(Values{"tool": tool, "action": action})
	return args, err
}

func (n *Nested) validate(at place) error {
	switch {
	case n == nil:
		return nil
	case strings.TrimSpace(n.Tool) == "":
		return at.errorf("nested needs the tool that runs programs, such as tool: run-code")
	case !strings.HasPrefix(string(n.Args), "{"):
		return at.errorf("nested needs args, a map that holds a program which calls {{action}} of {{tool}}")
	}
	return (&Tool{Name: n.Tool, Args: n.Args}).validate(at, "tool", "action")
}

func (d *Discovery) validateKeys(at place) error {
	for i, feature := range d.Features {
		if !slices.Contains(features, feature) {
			return at.at("features").item(i).errorf("there is no feature %.80q; choose from %q", feature, features)
		}
	}
	if d.Plant != "" && (!filepath.IsLocal(d.Plant) || strings.Contains(d.Plant, "{{")) {
		return at.at("plant").errorf("plant must be a plain path inside {{registry}}, such as lib/my-gateway")
	}
	return cmp.Or(d.resolveCopy(at.at("copy")), d.HTTP.resolveHTTP(at.at("http"), &d.Program, "registry"), d.Nested.validate(at.at("nested")))
}

func (d *Discovery) resolveCopy(at place) error {
	if d.Copy == "" {
		return nil
	}
	var err error
	if d.Copy, err = resolvePath(d.Copy, d.here); err != nil {
		return at.errorf("%w", err)
	}
	if info, err := os.Stat(d.Copy); err != nil || !info.IsDir() {
		return at.errorf("%q is not a folder; name the installation to copy, or leave the key out", d.Copy)
	}
	return nil
}
