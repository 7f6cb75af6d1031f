package history

import (
	"slices"
	"strings"
)

// FileChanged is the rule that a change to a file breaks, where there must be none.
const FileChanged = "file-changed"

// Within reports whether a clean path is folder or lies below it. It follows no link, and nothing is within "".
func Within(path, folder string) bool {
	rest, found := strings.CutPrefix(path, folder)
	return found && folder != "" && (rest == "" || rest[0] == '/' || folder == "/")
}

// Below is Within without the folder itself.
func Below(path, folder string) bool { return path != folder && Within(path, folder) }

// ChangesIn returns the changes to a file, or to a folder and all below it but for the exceptions.
// A rename counts at both of its ends, and for all that it takes along.
func (h History) ChangesIn(root string, except ...string) History {
	counts := func(path string) bool {
		return Within(path, root) && !slices.ContainsFunc(except, func(other string) bool { return Within(path, other) })
	}
	return h.Where(func(e Event) bool {
		return e.Kind == Changed && (counts(e.File.Path) || e.File.Op == Renamed && (counts(e.File.From) || Within(root, e.File.From)))
	})
}
