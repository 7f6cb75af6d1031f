package edition

import (
	"testing"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/report"
	"github.com/assay/assay/vectors"
)

func TestAnEditionLeavesOutNewChecksAndKeepsOldLevels(t *testing.T) {
	catalog, err := Of("2026.1", check.NewCatalog(func(*vectors.Pack) []check.Suite {
		return []check.Suite{{Checks: []check.Check{{ID: "workspace.clone.newer", Level: report.Must}, {ID: "workspace.clone.atomic", Level: report.Must}}}}
	}))
	if err != nil {
		t.Fatal(err)
	}
	if got := check.Suites(catalog, vectors.Builtin())[0].Checks; len(got) != 1 || got[0].Level != report.Should {
		t.Errorf("got %+v", got)
	}
}
