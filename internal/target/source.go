package target

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/userfile"
)

const defaultPreset = "reference"

//go:embed presets/*.yaml
var presetFiles embed.FS

// A Source is a target file's text and origin: all that a worker or a replay needs to load it again.
type Source struct {
	Label  string `json:"label"` // the path as given, or the preset's name
	Text   string `json:"text"`  // UTF-8
	Here   string `json:"here"`  // the file's folder, absolute; for a preset, that of assay's binary
	Preset bool   `json:"preset"`
	// Includes are the files behind extends and from.
	Includes []Include `json:"includes,omitempty"`
}

// A Preset is a built-in target file.
type Preset struct{ Name, Summary string }

// Presets lists the built-in target files by name. A summary is its file's first comment line.
func Presets() []Preset {
	var presets []Preset
	for _, name := range presetNames() {
		text, _ := presetText(name)
		first, _, _ := strings.Cut(text, "\n")
		presets = append(presets, Preset{name, strings.TrimPrefix(first, "# ")})
	}
	return presets
}

func presetNames() []string {
	names, _ := fs.Glob(presetFiles, "presets/*.yaml") // fails only on a malformed pattern
	for i, path := range names {
		names[i] = strings.TrimSuffix(filepath.Base(path), ".yaml")
	}
	slices.Sort(names)
	return names
}

func presetText(name string) (string, bool) {
	data, err := presetFiles.ReadFile("presets/" + name + ".yaml")
	return string(data), err == nil
}

func presetFolder() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("finding assay's own binary: %w", err)
	}
	return filepath.Dir(self), nil
}

// Find reads a target file or, if no regular file has that name, a preset, with all that it includes. "" is always the reference.
func Find(fileOrPreset string) (Source, error) {
	info, statErr := os.Stat(fileOrPreset)
	if statErr == nil && info.Mode().IsRegular() {
		source, err := readFile(fileOrPreset)
		if err != nil {
			return Source{}, err
		}
		return source.Gather()
	}
	name := cmp.Or(fileOrPreset, defaultPreset)
	if text, ok := presetText(name); ok {
		here, err := presetFolder()
		if err != nil {
			return Source{}, err
		}
		return Source{Label: name, Text: text, Here: here, Preset: true}.Gather()
	}
	switch {
	case statErr == nil:
		return Source{}, fmt.Errorf("the target %q is not a regular file; name a YAML file or a preset (%s)", name, strings.Join(presetNames(), ", "))
	case !os.IsNotExist(statErr):
		return Source{}, fmt.Errorf("looking for the target file: %w", statErr)
	}
	known := presetNames()
	if nearest := userfile.Nearest(name, siblings(name)); nearest != "" && userfile.Nearest(name, known) == "" {
		known = []string{nearest}
	}
	return Source{}, fmt.Errorf("no target file or preset is called %q; %s", name, userfile.Hint(name, known))
}

// siblings lists the YAML and JSON files in the folder of path.
func siblings(path string) []string {
	dir, _ := filepath.Split(path)
	entries, _ := os.ReadDir(cmp.Or(dir, ".")) // an unreadable folder only costs a suggestion
	var paths []string
	for _, entry := range entries {
		if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) {
			paths = append(paths, dir+entry.Name())
		}
	}
	return paths
}

func readFile(path string) (Source, error) {
	text, err := userfile.ReadYAMLText(path)
	if err != nil {
		return Source{}, err
	}
	here, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return Source{}, fmt.Errorf("finding the folder of %s: %w", path, err)
	}
	return Source{Label: path, Text: text, Here: here}, nil
}

// HasFaults reports whether the source is the reference, or extends it.
func (s Source) HasFaults() bool {
	return s.IsReference() || slices.ContainsFunc(s.Includes, func(i Include) bool { return i.Role == ExtendedPreset && i.Name == defaultPreset })
}

// IsReference reports whether the source is the built-in reference.
func (s Source) IsReference() bool { return s.Preset && s.Label == defaultPreset }

// Path is where the source says that its file is.
func (s Source) Path() string { return filepath.Join(s.Here, filepath.Base(s.Label)) }

// IsLocal reports whether this machine has the same target, included files too, as a preset or at Path.
// It follows no extends or from of a file that differs.
func (s Source) IsLocal() bool {
	local := Source{Label: s.Label, Here: s.Here, Preset: s.Preset}
	var found bool
	if s.Preset {
		local.Text, found = presetText(s.Label)
	} else if info, err := os.Stat(s.Path()); err == nil && info.Mode().IsRegular() {
		local.Text, err = userfile.ReadYAMLText(s.Path())
		found = err == nil
	}
	if !found || local.Text != s.Text {
		return false
	}
	local, err := local.Gather()
	return err == nil && local.Digest() == s.Digest()
}
