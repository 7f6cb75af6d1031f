package runner

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/sandbox"
)

// Replay plays a scenario file against opts.Target. Given a failure bundle, it runs its check again, with the
// seed and the target that it had, or against opts.Target. It is strict, so that a failed should fails again.
func Replay(ctx context.Context, catalog Catalog, path string, opts Options) (*report.Report, error) {
	r, err := readReplay(path, opts)
	if err != nil {
		return nil, InputError{err}
	}
	return judge(ctx, catalog, r)
}

func readReplay(path string, opts Options) (request, error) {
	opts.Strict = true
	if results.IsBundle(path) {
		return readBundle(path, opts)
	}
	s, err := readScript(path)
	if err != nil {
		return request{}, err
	}
	source, err := target.Find(opts.Target)
	return request{source: source, opts: opts}.only(s), err
}

func readBundle(path string, opts Options) (request, error) {
	manifest, err := results.ReadManifest(path)
	if err != nil {
		return request{}, err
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
	if opts.Target == "" && (opts.Sandbox == "" || sandbox.Mode(opts.Sandbox) == sandbox.Container) {
		opts.Image = cmp.Or(opts.Image, manifest.Image)
	}
	id := cmp.Or(manifest.Result.SeenIn, manifest.Result.ID)
	opts.Selection = report.Selection{Checks: []string{id}}
	opts.Seed = manifest.Seed
	packFromBundle := opts.Contract == "" && manifest.Contract != ""
	opts.Contract = cmp.Or(opts.Contract, manifest.Contract)
	opts.TimeScale = cmp.Or(opts.TimeScale, manifest.TimeScale)
	r := request{source: source, opts: opts, breached: manifest.Result.ID}
	if opts.Target == "" {
		r.bundle, r.packFromBundle = path, packFromBundle
	}
	if err == nil && manifest.Policy != "" {
		r.policy, err = parsePolicy("the policy in "+path, manifest.Policy)
	}
	if err != nil || manifest.Scenario == "" {
		return r, err
	}
	_, front, _ := strings.Cut(strings.TrimSuffix(id, filepath.Ext(id)), ".")
	r.opts.Front = cmp.Or(opts.Front, front)
	s, err := parseScript("the scenario in "+path, strings.TrimPrefix(filepath.Ext(id), "."), manifest.Scenario)
	return r.only(s), err
}

// only narrows a request to one script. A probe would cost as much as the script itself.
func (r request) only(s script) request {
	r.scripts, r.skipProbe = []script{s}, true
	r.opts.Selection = report.Selection{Checks: []string{s.id}}
	return r
}
