package results

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/assay/assay/internal/userfile"
	"github.com/assay/assay/report"
)

const reportLimit = 64 << 20

// A ReportFile is a report, and where it was read.
type ReportFile struct {
	report.Report
	Path string
}

// ReadReport reads a report, given as report.json or its folder.
func ReadReport(path string) (ReportFile, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "report.json")
	}
	f := ReportFile{Path: path}
	if err := userfile.ReadJSON(path, reportLimit, &f.Report); err != nil {
		return f, err
	}
	known := []report.Status{report.Pass, report.Fail, report.Skip, report.Inconclusive, report.Error}
	switch odd := slices.IndexFunc(f.Checks, func(c report.Check) bool { return !slices.Contains(known, c.Status) }); {
	case f.Format > report.Format:
		return f, fmt.Errorf("%s has format %d, and this assay reads up to %d; upgrade assay", path, f.Format, report.Format)
	case f.Format < 1 || len(f.Checks) == 0:
		return f, fmt.Errorf("%s is not a report: it has no format or no checks", path)
	case odd >= 0:
		return f, fmt.Errorf("%s: the check %q has the unknown status %q", path, f.Checks[odd].ID, f.Checks[odd].Status)
	}
	return f, nil
}

// Merge makes the report of the whole run from those of all its shards, each once.
func Merge(files []ReportFile) (*report.Report, error) {
	shards, err := inOrder(files)
	if err != nil {
		return nil, err
	}
	whole, total := shards[0].Report, shards[0].Shard.Total
	whole.Shard, whole.Checks, whole.Stale, whole.Network = nil, nil, nil, nil
	var others []string
	for _, shard := range shards {
		whole.Partial = whole.Partial || shard.Partial
		whole.Observer = whole.Observer.With(shard.Observer)
		whole.DurationMS = max(whole.DurationMS, shard.DurationMS)
		whole.Stale = append(whole.Stale, shard.Stale...)
		whole.Network = report.SumNetwork(whole.Network, shard.Network)
		others = append(others, shard.OtherVersions...)
		for _, v := range shard.Versions {
			if VersionOn(&whole, v.Front) == "" {
				whole.Versions = append(slices.Clip(whole.Versions), v)
			}
		}
	}
	whole.OtherVersions = slices.Compact(slices.Sorted(slices.Values(others)))
	whole.Stale = slices.Compact(slices.Sorted(slices.Values(whole.Stale)))
	// Checks were dealt to the shards in turn.
	for n := range total {
		shard := shards[n%len(shards)]
		if n/len(shards) >= len(shard.Checks) {
			return nil, fmt.Errorf("%s lacks some of its checks", shard.Path)
		}
		whole.Checks = append(whole.Checks, shard.Checks[n/len(shards)])
	}
	for i, shard := range shards {
		for _, c := range shard.Checks[(total-i+len(shards)-1)/len(shards):] {
			addBreach(&whole, c)
		}
	}
	return &whole, nil
}

// addBreach takes over a failure that a shard saw of a check which was not dealt to it.
func addBreach(whole *report.Report, c report.Check) {
	switch i := slices.IndexFunc(whole.Checks, func(other report.Check) bool { return other.ID == c.ID }); {
	case c.Status != report.Fail:
	case i < 0:
		whole.Checks = append(whole.Checks, c)
	case whole.Checks[i].Status != report.Fail:
		whole.Checks[i] = c
		whole.Stale = slices.DeleteFunc(whole.Stale, func(line string) bool { return line == c.ID+nowPasses })
	}
}

func inOrder(files []ReportFile) ([]ReportFile, error) {
	byIndex, versionFrom := map[int]ReportFile{}, map[string]ReportFile{}
	for _, f := range files {
		if f.Shard == nil || f.Shard.Index < 1 || f.Shard.Index > f.Shard.Count {
			return nil, fmt.Errorf("%s is not the report of a shard; make those with --shard I/N", f.Path)
		}
		if what := difference(files[0].Report, f.Report); what != "" {
			return nil, fmt.Errorf("%s and %s are not of one run: they differ in their %s", files[0].Path, f.Path, what)
		}
		for _, v := range f.Versions {
			if first, known := versionFrom[v.Front]; !known {
				versionFrom[v.Front] = f
			} else if VersionOn(&first.Report, v.Front) != VersionOn(&f.Report, v.Front) {
				return nil, fmt.Errorf("%s and %s are not of one run: they differ in their version of the agent", first.Path, f.Path)
			}
		}
		if first, doubled := byIndex[f.Shard.Index]; doubled {
			return nil, fmt.Errorf("%s and %s are both shard %d", first.Path, f.Path, f.Shard.Index)
		}
		byIndex[f.Shard.Index] = f
	}
	var shards []ReportFile
	for i, count := 1, files[0].Shard.Count; i <= count; i++ {
		shard, there := byIndex[i]
		if !there {
			return nil, fmt.Errorf("shard %d/%d is missing", i, count)
		}
		shards = append(shards, shard)
	}
	return shards, nil
}

func difference(a, b report.Report) string {
	for _, part := range []struct {
		name string
		same bool
	}{
		{"version of assay", a.Assay == b.Assay}, {"target", a.Target == b.Target}, {"edition", a.Edition == b.Edition},
		{"contract pack", a.Contract == b.Contract && a.Inputs.Contract == b.Inputs.Contract}, {"sandbox", a.Sandbox == b.Sandbox}, {"seed", a.Seed == b.Seed},
		{"scenario files", a.Inputs.Scenarios == b.Inputs.Scenarios}, {"policy", a.Inputs.Policy == b.Inputs.Policy},
		{"selection", reflect.DeepEqual(a.Selection, b.Selection) && a.Shard.Total == b.Shard.Total},
		{"--strict", a.Strict == b.Strict}, {"--time-scale", a.TimeScale == b.TimeScale},
		{"baseline", a.Baseline == b.Baseline && a.Inputs.Baseline == b.Inputs.Baseline},
		{"number of shards", a.Shard.Count == b.Shard.Count},
	} {
		if !part.same {
			return part.name
		}
	}
	return ""
}
