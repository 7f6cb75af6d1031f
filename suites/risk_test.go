package suites_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/explore"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

// A new check must be placed on purpose, and a glob must not outlive its checks.
func TestEveryCheckOfAnAgentHasItsRisk(t *testing.T) {
	used := map[string]bool{"policy.*": true, "scenario.*": true}
	for _, id := range check.IDs(check.Suites(suites.All, vectors.Builtin())) {
		glob := results.GlobOf(id)
		used[glob] = true
		if suite, _, _ := strings.Cut(id, "."); target.IsFront(suite) && results.RowOf(id).Harm == "" {
			t.Errorf("%s has no row in results.RiskRows that says what its failure means", id)
		}
	}
	for _, rule := range explore.Rules {
		subjects := append(slices.Collect(maps.Keys(rule.Checks)), "")
		// Only a scenario gives this rule a subject: the reason that it expects, which need not be about Stop.
		if rule.Name != history.StopReason {
			subjects = append(subjects, "other")
		}
		for _, subject := range subjects {
			if id := "explore.acp." + (explore.Cause{Rule: rule.Name, Subject: subject}).Slug(); results.RowOf(id).Harm == "" {
				t.Errorf("%s has no row in results.RiskRows that says what its failure means", id)
			}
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
