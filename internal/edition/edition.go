// Package edition holds frozen lists of check ids and levels, so that a newer assay does not move the bar unasked.
// A list is never edited: new checks and levels go into a new one.
package edition

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/suggest"
	"github.com/assay/assay/report"
	"github.com/assay/assay/vectors"
)

//go:embed *.txt
var lists embed.FS

// Names lists the editions, oldest first.
func Names() []string {
	var names []string
	entries, _ := lists.ReadDir(".") // An embedded folder can always be read.
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".txt"))
	}
	return names
}

// Levels returns the level of each check of an edition.
func Levels(name string) (map[string]report.Level, error) {
	list, err := lists.ReadFile(name + ".txt")
	if err != nil {
		return nil, fmt.Errorf("there is no edition %q; %s", name, suggest.Hint(name, Names()))
	}
	levels := map[string]report.Level{}
	for line := range strings.Lines(string(list)) {
		id, level, _ := strings.Cut(strings.TrimSpace(line), " ")
		levels[id] = report.Level(level)
	}
	return levels, nil
}

// Of narrows a catalog to an edition. With no name it stays as it is. The checks that come from
// someone's own contract pack are theirs, and stay too.
func Of(name string, catalog check.Catalog) (check.Catalog, error) {
	if name == "" {
		return catalog, nil
	}
	levels, err := Levels(name)
	return check.NewCatalog(func(pack *vectors.Pack) []check.Suite {
		suites := check.Suites(catalog, pack)
		for i := range suites {
			suite := &suites[i]
			if suite.Name == "contract" && pack != vectors.Builtin() {
				continue
			}
			suite.Checks = slices.DeleteFunc(suite.Checks, func(c check.Check) bool { return levels[c.ID] == "" })
			for j := range suite.Checks {
				suite.Checks[j].Level = levels[suite.Checks[j].ID]
			}
		}
		return suites
	}), err
}
