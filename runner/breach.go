package runner

import (
	"maps"
	"slices"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/worker"
	"github.com/assay/assay/vectors"
)

// runRules is what a session needs for the checks that have a check.RunRule.
type runRules struct {
	// edition has the checks that may fail, and selected the ids that were chosen, in any shard.
	edition  Catalog
	selected []string
	// held are their own results, which wait for the end of the run.
	held     []func()
	breaches map[string]breach
}

type breach struct {
	worker.Breach
	round int
}

// gather takes from a job's result what is about the whole run.
func (s *session) gather(job worker.Job, result worker.Result) {
	if s.report.Network == nil || len(result.Network) > 0 {
		s.report.Network = report.SumNetwork(s.report.Network, result.Network)
	}
	for _, b := range result.Breaches {
		// Which one is kept must not depend on the order in which checks end.
		if kept, seen := s.rules.breaches[b.Check]; !seen || b.SeenIn < kept.SeenIn {
			s.rules.breaches[b.Check] = breach{b, job.Round}
		}
	}
}

// conclude records the result of a check that has run, once no other check can change it.
func (s *session) conclude(id string, round int, result worker.Result) {
	if s.checks[id].Throughout == nil || result.Status == report.Fail {
		s.record(id, round, result)
		return
	}
	s.rules.held = append(s.rules.held, func() {
		if b, broken := s.rules.breaches[id]; broken {
			s.rows[id].SeenIn, round, result = b.SeenIn, b.round, b.Result
		}
		s.record(id, round, result)
	})
}

// applyRunRules comes last in a run. A check that was skipped, or is not among the run's, fails with no event of its own.
func (s *session) applyRunRules() {
	for _, record := range s.rules.held {
		record()
	}
	for _, id := range slices.Sorted(maps.Keys(s.rules.breaches)) {
		if s.rows[id] == nil {
			s.addUnlisted(id)
		}
		if b, row := s.rules.breaches[id], s.rows[id]; row != nil && row.Status != report.Fail {
			row.SeenIn = b.SeenIn
			s.fillRow(id, b.round, b.Result)
		}
	}
}

// addUnlisted gives a check a row after all others, if its rule holds in this run.
func (s *session) addUnlisted(id string) {
	for _, suite := range check.Suites(s.rules.edition, vectors.Builtin()) {
		for _, c := range suite.Checks {
			if c.ID == id && (c.Throughout.Always || id == s.breached || slices.Contains(s.rules.selected, id)) {
				if s.isRequired(id) {
					c.Level = report.Must
				}
				s.addRows([]check.Check{c})
			}
		}
	}
}

// providerHosts lists those of all fronts.
func (s *session) providerHosts() (hosts []string) {
	for _, front := range s.target.Fronts() {
		hosts = append(hosts, s.target.Agent(front).Network.Provider...)
	}
	return slices.Compact(slices.Sorted(slices.Values(hosts)))
}
