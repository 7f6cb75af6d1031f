package outdir

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/assay/assay/internal/observe"
)

// The folders for the scenarios that an exploration writes.
const (
	FoundDir       = "found"
	UnconfirmedDir = "unconfirmed"
)

// ScenarioMark begins each of those files.
const ScenarioMark = "# Written by assay explore."

// ClearScenarios removes the scenarios of an earlier exploration, which could pass for this one's.
func (d *Dir) ClearScenarios() {
	if d == nil {
		return
	}
	for _, folder := range []string{FoundDir, UnconfirmedDir} {
		clearFolder(filepath.Join(d.path, folder), removeScenario)
	}
}

func removeScenario(name string) {
	if content, err := observe.ReadFile(name); err == nil && bytes.HasPrefix(content, []byte(ScenarioMark)) {
		_ = os.Remove(name)
	}
}

// WriteScenario stores a scenario that begins with ScenarioMark, in place of any of that name that does. It returns the path from the folder.
func (d *Dir) WriteScenario(folder, name string, content []byte) (string, error) {
	if d == nil {
		return "", nil
	}
	relative := path.Join(folder, name+".yaml")
	removeScenario(filepath.Join(d.path, relative))
	if err := d.create(relative, content); err != nil {
		return "", fmt.Errorf("writing the scenario %s: %w", name, err)
	}
	return relative, nil
}
