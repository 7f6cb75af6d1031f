package target

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A Program is what every section has: a command, and the surroundings it needs.
type Program struct {
	Command []string          `yaml:"command"`
	Env     map[string]string `yaml:"env"`
	Home    map[string]string `yaml:"home"` // path under HOME to file text

	place place
	here  string
	// workspace, system and install are an agent's.
	workspace, system Files
	install           string
}

// Uses reports whether any of the placeholders occurs in the command, the environment or a file.
// Using a placeholder declares the feature behind it.
func (p *Program) Uses(placeholders ...string) bool {
	texts := slices.Clone(p.Command)
	for _, each := range []map[string]string{p.Env, p.Home, p.workspace, p.system} {
		texts = slices.AppendSeq(texts, maps.Values(each))
	}
	return slices.ContainsFunc(texts, func(text string) bool { return uses(text, placeholders) })
}

func (p *Program) validate(placeholders []string) error {
	if len(p.Command) == 0 || strings.TrimSpace(p.Command[0]) == "" {
		return p.place.at("command").errorf(`this section needs a command, such as command: [my-tool, "--flag"]`)
	}
	for i, arg := range p.Command {
		if strings.ContainsRune(arg, 0) {
			return p.place.at("command").item(i).errorf("an argument cannot hold a NUL character; remove it")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		switch at := p.place.at("env").at(name); {
		case name == "" || strings.ContainsAny(name, "={ \x00"):
			return at.errorf("%.80q is not a variable's name; write NAME: value", name)
		case strings.ContainsRune(p.Env[name], 0):
			return at.errorf("a variable cannot hold a NUL character; remove it")
		}
	}
	if err := validatePaths(p.Home, p.place.at("home"), "home", "HOME"); err != nil {
		return err
	}
	_, err := p.fill(blanks(placeholders))
	return err
}

// validatePaths checks the keys of texts, which are files of that kind below the folder.
func validatePaths(texts map[string]string, top place, kind, folder string) error {
	paths := slices.Sorted(maps.Keys(texts))
	files := map[string]string{}
	for _, path := range paths {
		files[filepath.Clean(path)] = path
	}
	for _, path := range paths {
		at := top.at(path)
		if !isBelow(path) || strings.Contains(path, "{{") {
			return at.errorf("the %s file %.80q must be a plain path relative to %s, such as .my-agent/settings.json", kind, path, folder)
		}
		for taken := filepath.Clean(path); taken != "."; taken = filepath.Dir(taken) {
			if other, ok := files[taken]; ok && other != path {
				return at.errorf("the %s files %.80q and %.80q cannot both exist; keep one", kind, path, other)
			}
		}
	}
	return nil
}

// isBelow reports whether path names a file inside the folder that it is relative to.
func isBelow(path string) bool {
	const maxPath = 1024
	return filepath.IsLocal(path) && filepath.Clean(path) != "." && len(path) <= maxPath &&
		!strings.HasPrefix(path, "~/") && !strings.HasSuffix(path, "/") && !strings.ContainsRune(path, 0)
}

var httpPlaceholders = []string{"port", "token"}

// resolveHTTP completes a section's command for HTTP, if it has one, with the section's env and home, and checks it.
func (p *Program) resolveHTTP(at place, section *Program, folder string) error {
	if p == nil {
		return nil
	}
	p.place, p.here = at, section.here
	p.Env, p.Home = overlaid(section.Env, p.Env), overlaid(section.Home, p.Home)
	if err := p.validate(slices.Concat([]string{folder}, httpPlaceholders, everywhere)); err != nil {
		return err
	}
	if !p.Uses("port") {
		return at.errorf("http never uses {{port}}, so assay could not reach the server; put it in the command or in env")
	}
	return nil
}

func overlaid(base, top map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, base)
	maps.Copy(merged, top)
	return merged
}
