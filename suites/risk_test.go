package suites_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

// A new check must be placed on purpose, and a glob must not outlive its checks.
func TestEveryCheckOfAnAgentHasItsRisk(t *testing.T) {
	used := map[string]bool{"policy.*": true, "scenario.*": true}
	for _, id := range check.IDs(check.Suites(suites.All, vectors.Builtin())) {
		_, glob := results.RowOf(id)
		used[glob] = true
		parts := strings.Split(id, ".")
		ofProtocol := slices.Contains([]string{"wire", "auth", "mode", "option", "close"}, parts[1])
		if glob == "*" && target.IsFront(parts[0]) && !ofProtocol {
			t.Errorf("%s has no row in results.RiskRows", id)
		}
	}
	for _, row := range results.RiskRows {
		for glob := range strings.FieldsSeq(row.Globs) {
			if !used[glob] && !strings.HasPrefix(glob, "explore.") {
				t.Errorf("no check gets its risk from %s", glob)
			}
		}
	}
}
