package observe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Kind says how a file or a ref changed.
type Kind string

// The kinds of change, spelt as the verbs that messages use.
const (
	Added    Kind = "created"
	Removed  Kind = "removed"
	Modified Kind = "changed"
)

// A Change is one difference between two observations.
type Change struct {
	Path string // relative to the snapshot's root, or a ref's full name
	Kind Kind
}

func (c Change) String() string { return string(c.Kind) + " " + printable(c.Path) }

func diff[V comparable](before, after map[string]V) []Change {
	var changes []Change
	for path, was := range before {
		if is, ok := after[path]; !ok {
			changes = append(changes, Change{path, Removed})
		} else if is != was {
			changes = append(changes, Change{path, Modified})
		}
	}
	for path := range after {
		if _, ok := before[path]; !ok {
			changes = append(changes, Change{path, Added})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes
}

// printable quotes text that could break a line or steer a terminal.
func printable(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r == '\uFFFD' || !strconv.IsPrint(r) }) {
		return strconv.Quote(s)
	}
	return s
}
