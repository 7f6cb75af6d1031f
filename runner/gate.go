package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/report"
)

// baselines are the files of --baseline and --write-baseline. One that was not asked for is nil.
type baselines struct {
	given, toWrite *results.Baseline
	// exists says whether an id names a check at all, selected or not.
	exists func(id string) bool
}

func readBaselines(catalog Catalog, r request) (b baselines, err error) {
	if r.opts.Baseline != "" {
		if b.given, err = results.ReadBaseline(r.opts.Baseline); err != nil {
			return b, err
		}
	}
	if r.opts.WriteBaseline != "" {
		if b.toWrite, err = results.ReadBaselineIfThere(r.opts.WriteBaseline); err != nil {
			return b, err
		}
	}
	if b.given == nil && b.toWrite == nil {
		return b, nil
	}
	all, err := selectSuites(catalog, r.scripts, Options{Contract: r.opts.Contract})
	ids := check.IDs(all)
	b.exists = func(id string) bool {
		// Without their folder nothing is known of scenarios, nor of a policy without its file, nor of what a search finds.
		return slices.Contains(ids, id) || strings.HasPrefix(id, exploreSuite+".") ||
			len(r.scripts) == 0 && strings.HasPrefix(id, "scenario.") || r.policy.Policy == nil && strings.HasPrefix(id, "policy.")
	}
	return b, err
}

func (b baselines) accepts(id string, r *report.Report) bool {
	return b.given != nil && b.given.Accepts(id, r.Started)
}

func (b baselines) conclude(r *report.Report, writeTo string) error {
	if b.given != nil {
		r.Stale = b.given.Stale(r, b.exists)
	}
	switch {
	case b.toWrite == nil:
		return nil
	case r.Partial:
		return errors.New("the baseline was not written, because the run was interrupted")
	}
	return b.toWrite.Write(writeTo, r, b.exists)
}

func parseShard(which string) (index, count int, err error) {
	before, after, _ := strings.Cut(which, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if cmp.Or(indexErr, countErr) != nil || index < 1 || index > count {
		return 0, 0, fmt.Errorf("--shard is I/N with I from 1 to N, such as 2/3, not %q", which)
	}
	return index, count, nil
}

// deal keeps every Nth check, so that each shard has its share of every suite.
func deal(suites []check.Suite, which string) ([]check.Suite, *report.Shard, error) {
	if which == "" {
		return suites, nil, nil
	}
	index, count, err := parseShard(which)
	if err != nil {
		return nil, nil, err
	}
	shard := &report.Shard{Index: index, Count: count, Total: len(check.IDs(suites))}
	if count > shard.Total {
		return nil, nil, fmt.Errorf("--shard %s asks for more shards than the %d selected checks", which, shard.Total)
	}
	n := -1
	for i := range suites {
		var kept []check.Check
		for _, c := range suites[i].Checks {
			if n++; n%count == index-1 {
				kept = append(kept, c)
			}
		}
		suites[i].Checks = kept
	}
	return slices.DeleteFunc(suites, func(s check.Suite) bool { return len(s.Checks) == 0 }), shard, nil
}
