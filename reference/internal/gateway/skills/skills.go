// Package skills reads a registry's skills, and keeps each one's resources inside its folder.
package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
)

// A Skill is a folder with a SKILL.md.
type Skill struct {
	// Name is the registered name: PLUGIN__NAME for a plugin's skill.
	Name, Description string
	Routing           catalog.Routing
	// Content is all of SKILL.md.
	Content string

	ownName, dir string
	faults       fault.Set
}

// A Library is the skills of a registry folder. It is safe for concurrent use.
type Library struct {
	Dir    string
	Faults fault.Set

	mu     sync.Mutex
	listed []Skill
}

// List returns the skills that load now: the registry's own, then those of plugins.
func (l *Library) List() []Skill {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.listed == nil || !l.Faults.On(fault.SkillStaleCatalog) {
		l.listed = l.scan()
	}
	listed := slices.Clone(l.listed)
	for i, s := range listed {
		if l.Faults.On(fault.SkillBodyNames) {
			listed[i].Name = s.ownName
		}
	}
	return listed
}

// Find returns the skill that is registered under a name.
func (l *Library) Find(name string) (Skill, error) {
	for _, s := range l.scan() {
		if s.Name == name {
			return s, nil
		}
	}
	return Skill{}, fmt.Errorf("skill not found: %s; call capabilities with kind='skill' for the names", name)
}

func (l *Library) scan() []Skill {
	found := l.scanFolder(l.Dir, "")
	for _, plugin := range publicNames(filepath.Join(l.Dir, "plugins")) {
		found = append(found, l.scanFolder(filepath.Join(l.Dir, "plugins", plugin), plugin+"__")...)
	}
	return found
}

func (l *Library) scanFolder(parent, prefix string) []Skill {
	var found []Skill
	for _, folder := range publicNames(filepath.Join(parent, "skills")) {
		if s, ok := load(filepath.Join(parent, "skills", folder)); ok && folder != "tests" {
			s.Name, s.faults = prefix+s.ownName, l.Faults
			found = append(found, s)
		}
	}
	return found
}

func publicNames(dir string) []string {
	entries, _ := os.ReadDir(dir) // a registry need not have skills or plugins
	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "_") {
			names = append(names, entry.Name())
		}
	}
	return names
}

var (
	frontMatter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)---[ \t]*(\n|\z)`) })
	lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

func load(dir string) (Skill, bool) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Skill{}, false
	}
	text, err := os.ReadFile(filepath.Join(dir, "SKILL.md"))
	if err != nil {
		return Skill{}, false
	}
	content := lineEndings.Replace(string(text))
	var front struct {
		Name        string          `yaml:"name"`
		Description string          `yaml:"description"`
		Routing     catalog.Routing `yaml:"routing"`
	}
	parts := frontMatter().FindStringSubmatch(content)
	if parts == nil || yaml.Unmarshal([]byte(parts[1]), &front) != nil || front.Name == "" || front.Description == "" {
		return Skill{}, false
	}
	return Skill{ownName: front.Name, Description: front.Description, Routing: front.Routing, Content: content, dir: dir}, true
}
