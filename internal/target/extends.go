package target

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/userfile"
)

const (
	extendsKey = "extends"
	// maxExtended is how many files a target file can extend, one through the other.
	maxExtended = 8
)

// chain parses the target file and those that it extends. The target file comes last.
func (r *resolver) chain() (files []*userfile.YAML, err error) {
	own := Include{Role: ExtendedFile, Name: filepath.Base(r.source.Label)}
	if r.source.Preset {
		own.Role = ExtendedPreset
	}
	file, err := parse(r.source.Label, r.source.Text)
	if err != nil {
		return nil, err
	}
	for seen := []Include{own}; ; {
		files = slices.Insert(files, 0, file)
		parent, err := r.parent(file, seen)
		if err != nil || parent.Name == "" {
			return files, err
		}
		text, err := r.text(parent)
		if err != nil {
			return nil, file.Errorf([]string{extendsKey}, "%w", err)
		}
		if file, err = parse(r.source.LabelOf(parent), text); err != nil {
			return nil, err
		}
		file.Remove("name")
		if err := r.pinPaths(file, parent); err != nil {
			return nil, err
		}
		seen = append(seen, parent)
	}
}

func parse(label, text string) (*userfile.YAML, error) {
	file, err := userfile.ParseYAML(label, []byte(text))
	if err != nil {
		return nil, err
	}
	if _, err := file.Keys("the file"); err != nil {
		return nil, err
	}
	return file, file.RequireFormat("file", currentFormat)
}

// parent says what the file extends, if anything. seen is the chain down to that file.
func (r *resolver) parent(file *userfile.YAML, seen []Include) (Include, error) {
	at := place{file: file}.at(extendsKey)
	written, isScalar := file.Scalar(extendsKey)
	if !file.Has(extendsKey) {
		return Include{}, nil
	}
	if written = strings.TrimSpace(written); !isScalar || written == "" {
		return Include{}, at.errorf("extends takes one preset or file, such as extends: gemini; that file may extend another")
	}
	// A preset comes first, since a file of its name may well be the agent's program.
	parent := Include{Role: ExtendedPreset, Name: written}
	if _, held := r.texts[parent]; !held && !slices.Contains(presetNames(), written) {
		parent = Include{Role: ExtendedFile, Name: beside(seen[len(seen)-1].Name, written)}
	}
	var names []string
	for _, i := range seen {
		names = append(names, i.Name)
	}
	switch way := strings.Join(append(names, parent.Name), " extends "); {
	case slices.Contains(seen, parent):
		return Include{}, at.errorf("extends goes round in a circle: %s; remove one of these", way)
	case len(seen) > maxExtended:
		return Include{}, at.errorf("the chain of extends is longer than the limit of %d files: %.400q", maxExtended, way)
	}
	return parent, nil
}

// pinPaths rewrites an extended file so that its paths keep their meaning in the file that extends it.
func (r *resolver) pinPaths(file *userfile.YAML, i Include) error {
	folder, err := r.folder(i)
	if err != nil {
		return err
	}
	file.RewriteTexts(func(path []string, text string) string {
		switch last := len(path) - 1; {
		case text == "" || path[0] == extendsKey:
			return text
		case path[last] == fromKey && isFileText(path[:last]):
			return beside(i.Name, text)
		case isRelativePath(path, text):
			text = "{{here}}/" + text
		}
		return pinHere(text, folder)
	})
	return nil
}

// folder is what {{here}} means in an included file.
func (r *resolver) folder(i Include) (string, error) {
	if i.Role == ExtendedPreset {
		return presetFolder()
	}
	path, err := anchor(i.Name, r.source.Here)
	return filepath.Dir(path), err
}

// isRelativePath reports whether the value at path is a path of the host that starts at its file's folder.
func isRelativePath(path []string, text string) bool {
	if filepath.IsAbs(text) || text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, "{{") {
		return false
	}
	switch key := strings.Join(path, "."); {
	case key == "build" || key == "discovery.copy" || path[0] == "readable" || path[0] == "writable":
		return true
	case key == path[0]+".command.0" || key == path[0]+".version.0" || key == path[0]+".http.command.0":
		return strings.Contains(text, "/")
	case key == path[0]+".sandbox.probe.0" || key == path[0]+".sandbox.with.command.0" || key == path[0]+".sandbox.without.command.0":
		return strings.Contains(text, "/")
	}
	return false
}

// merge lays each file over those before it, and gives each front the keys of the shared section.
// A front gets, in this order, a file's shared keys, its own keys in that file, and then the same of the next file.
func merge(chain []*userfile.YAML) (*userfile.YAML, error) {
	fronts := frontNames()
	hasFront := false
	for i, file := range chain {
		file.Remove(extendsKey)
		if _, err := file.Keys(`"`+sharedSection+`"`, sharedSection); err != nil {
			return nil, err
		}
		if _, spelt := file.Null(sharedSection); spelt {
			for _, earlier := range chain[:i] {
				earlier.Remove(sharedSection)
			}
		}
		hasFront = hasFront || slices.ContainsFunc(fronts, func(name string) bool { return file.Has(name) })
	}
	var stale [][]string
	for _, name := range fronts {
		for _, k := range Kinds {
			stale = append(stale, staleArguments(chain, name, k)...)
		}
	}
	whole := chain[0]
	for _, name := range fronts {
		if err := whole.Inherit(name, sharedSection); err != nil {
			return nil, err
		}
	}
	for _, file := range chain[1:] {
		before := commands(whole)
		extend(whole, file, fronts)
		dropStaleCommands(whole, file, before)
	}
	for _, path := range stale {
		whole.Remove(path...)
	}
	if whole.Has(sharedSection) && !hasFront {
		return nil, whole.Errorf([]string{sharedSection}, "%s only holds keys for other sections to share; add the section %s, with the command", sharedSection, strings.Join(fronts, " or "))
	}
	whole.Remove(sharedSection)
	return whole, nil
}

func extend(whole, file *userfile.YAML, fronts []string) {
	// In a tool's arguments, null is a value of JSON.
	const data = "args"
	if null, _ := file.Null(sharedSection); !null {
		for _, name := range fronts {
			if whole.Has(name) {
				whole.Lay(name, file, sharedSection, data)
			}
		}
		whole.Lay(sharedSection, file, sharedSection, data)
	}
	keys, _ := file.Keys("") // parse has seen that it is a map.
	for _, key := range keys {
		null, spelt := file.Null(key)
		if slices.Contains(fronts, key) && !whole.Has(key) && !spelt {
			// A new front starts from the shared keys, which may be all that it needs.
			if whole.Lay(key, whole, sharedSection, data); null {
				continue
			}
		}
		if key != sharedSection {
			whole.Lay(key, file, key, data)
		}
	}
}
