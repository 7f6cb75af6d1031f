package check

import (
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/target"
)

// A RunRule is a check's requirement on the history of every check, scenario and route of its suite.
// A violation fails the check that has the rule, and leaves alone the one in which it was seen.
type RunRule struct {
	Invariant func(*target.Agent) history.Invariant
	// Always fails a run even if the check was not selected, unless the run's edition lacks it.
	Always bool
}
