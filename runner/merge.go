package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner/internal/outdir"
)

// Merge puts the reports of all shards of one run together in the folder out, with their bundles.
func Merge(shards []string, out string) (*report.Report, error) {
	if len(shards) == 0 || out == "" {
		return nil, InputError{errors.New("a merge needs shards, and a folder to write to")}
	}
	var files []results.ReportFile
	for _, path := range shards {
		file, err := results.ReadReport(path)
		if err != nil {
			return nil, InputError{err}
		}
		if sameFolder(filepath.Dir(file.Path), out) {
			return nil, InputError{fmt.Errorf("--out would replace the shard %s; choose another folder", file.Path)}
		}
		files = append(files, file)
	}
	whole, err := results.Merge(files)
	if err != nil {
		return nil, InputError{err}
	}
	dir, err := outdir.Open(out)
	if err != nil {
		return nil, InputError{err}
	}
	defer dir.Close()
	// A check that is about the whole run can have a result in several shards.
	from := map[[2]string]string{}
	for _, file := range files {
		for _, c := range file.Checks {
			from[[2]string{c.ID, c.SeenIn}] = filepath.Dir(file.Path)
		}
	}
	for i, c := range whole.Checks {
		dir.Adopt(&whole.Checks[i], from[[2]string{c.ID, c.SeenIn}])
	}
	return whole, dir.WriteReport(whole)
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
