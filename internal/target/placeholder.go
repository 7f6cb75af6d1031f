package target

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/userfile"
)

// Values maps placeholders, without their braces, to their text.
type Values map[string]string

// blanks lets expand find the mistakes in a text before the values are known.
func blanks(placeholders []string) Values {
	values := Values{}
	for _, name := range placeholders {
		values[name] = ""
	}
	return values
}

// literalBraces is how a file writes a plain {{.
const literalBraces = "{{{{"

var placeholderPattern = text.Pattern(`\{\{\{\{|\{\{[^{}]*(\}\})?`)

// placeholderName takes a match of placeholderPattern, and reports whether it is a complete placeholder.
func placeholderName(match string) (string, bool) {
	if _, pinned := pinnedFolder(match); pinned {
		return "here", true
	}
	name, closed := strings.CutSuffix(match[2:], "}}")
	return strings.TrimSpace(name), closed
}

// pinnedPrefix starts a {{here}} that carries its folder along, escaped as in a URL, since it was written in another file.
// It stays a placeholder so that the sandbox knows the path for one to show, blanks and all.
const pinnedPrefix = "{{here:"

// pinHere ties each {{here}} of a text to a folder.
func pinHere(text, folder string) string {
	return placeholderPattern().ReplaceAllStringFunc(text, func(match string) string {
		if name, closed := placeholderName(match); !closed || name != "here" {
			return match
		}
		return pinnedPrefix + strings.ReplaceAll(url.QueryEscape(folder), "%2F", "/") + "}}"
	})
}

func pinnedFolder(match string) (string, bool) {
	rest, pinned := strings.CutPrefix(match, pinnedPrefix)
	rest, closed := strings.CutSuffix(rest, "}}")
	folder, err := url.QueryUnescape(rest)
	return folder, pinned && closed && err == nil
}

// expand makes a single pass, so braces inside a value stay as they are.
func expand(text string, values Values) (string, error) {
	var err error
	expanded := placeholderPattern().ReplaceAllStringFunc(text, func(match string) string {
		name, closed := placeholderName(match)
		value, known := values[name]
		if folder, pinned := pinnedFolder(match); pinned {
			value = folder
		}
		switch {
		case match == literalBraces:
			return "{{"
		case err != nil:
		case !closed:
			err = fmt.Errorf("%.40q is never closed; end it with }}, or write {{{{ for a plain {{", match)
		case !known:
			err = fmt.Errorf("unknown placeholder %.40q; %s", match, userfile.Hint(name, slices.Sorted(maps.Keys(values))))
		}
		return value
	})
	return expanded, err
}

func uses(text string, placeholders []string) bool {
	return slices.ContainsFunc(placeholderPattern().FindAllString(text, -1), func(match string) bool {
		name, closed := placeholderName(match)
		return closed && slices.Contains(placeholders, name)
	})
}
