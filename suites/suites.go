// Package suites holds every check that assay ships, a folder to a suite.
package suites

import (
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites/internal/workspace"
)

// All returns the suites in the order in which they are listed and reported.
func All() []runner.Suite {
	return []runner.Suite{workspace.New()}
}
