package target

import (
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/userfile"
)

const fromKey = "from"

// fileMaps are the keys, below a section, that map paths to the text of files.
var fileMaps = [][]string{
	{"home"}, {"workspace"}, {"system"}, {"http", "home"},
	{"project", "command"}, {"project", "model_url"}, {"project", "trust", "home"},
	{"modes", "read_only", "home"}, {"modes", "edit", "home"},
	{"sandbox", "with", "home"}, {"sandbox", "with", "workspace"}, {"sandbox", "without", "home"}, {"sandbox", "without", "workspace"},
}

// isFileText reports whether the value at path is the text of a file.
func isFileText(path []string) bool {
	return len(path) > 2 && slices.ContainsFunc(fileMaps, func(keys []string) bool { return slices.Equal(keys, path[1:len(path)-1]) })
}

// from returns the text that stands for {from: FILE} at path.
func (r *resolver) from(path []string, m *userfile.YAML) (string, error) {
	written, _ := m.Scalar(fromKey)
	if keys, _ := m.Keys(""); len(keys) != 1 || written == "" {
		return "", m.Errorf(nil, "%.60q must be text or {from: FILE}, but YAML reads it as another map; if it is the file's text, put it in quotes", path[len(path)-1])
	}
	i := Include{Role: FromFile, Name: beside(".", written)}
	text, err := r.text(i)
	if err != nil {
		return "", m.Errorf([]string{fromKey}, "%w", err)
	}
	folder, err := r.folder(i)
	return pinHere(asTemplate(text, placeholdersAt(path)), folder), err
}

// placeholdersAt lists those that are filled in an included file.
func placeholdersAt(path []string) []string {
	switch {
	case path[1] == "project" && path[2] != "trust":
		return projectPlaceholders
	case path[1] == "sandbox" && path[3] == "workspace":
		return acpPlaceholders
	case path[1] == "http":
		return slices.Concat(httpPlaceholders, placeholdersAt([]string{path[0], "home"}))
	case IsFront(path[0]):
		// Without {{prompt}}, which prompt templates hold, and which only one front would fill.
		return agentFilePlaceholders
	}
	for _, s := range sections {
		if s.name == path[0] {
			return slices.Concat(s.placeholders, everywhere)
		}
	}
	return nil
}

var openingBraces = text.Pattern(`\{\{+(\w+\}\})?`)

// asTemplate escapes every {{ of a text but those of the placeholders, written with two braces and no blank.
// The file was written for another program, which may have templates of its own.
func asTemplate(text string, placeholders []string) string {
	return openingBraces().ReplaceAllStringFunc(text, func(match string) string {
		if name, closed := placeholderName(match); closed && slices.Contains(placeholders, name) {
			return match
		}
		return strings.ReplaceAll(match, "{{", literalBraces)
	})
}
