package runner

import (
	"cmp"
	"context"

	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/runner/internal/bundle"
	"github.com/assay/assay/runner/report"
)

// Replay runs the check of a failure bundle again, with the seed and the target that it had, or
// against opts.Target. It is strict, so that a failed should fails again.
func Replay(ctx context.Context, catalog Catalog, path string, opts Options) (*report.Report, error) {
	manifest, err := bundle.ReadManifest(path)
	if err != nil {
		return nil, InputError{err}
	}
	source := manifest.Target
	switch {
	case opts.Target != "":
		source, err = target.Find(opts.Target)
	case source.IsReference():
		// The reference is part of this binary, so this binary knows best how to start it.
		source, err = target.Find("")
		opts.Fault = cmp.Or(opts.Fault, manifest.Fault)
	}
	if err != nil {
		return nil, InputError{err}
	}
	opts.Selection = report.Selection{Checks: []string{manifest.Result.ID}}
	opts.Seed, opts.Strict = manifest.Seed, true
	opts.Contract = cmp.Or(opts.Contract, manifest.Contract)
	opts.TimeScale = cmp.Or(opts.TimeScale, manifest.TimeScale)
	return judge(ctx, catalog, source, opts)
}
