package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/userfile"
	"github.com/assay/assay/report"
)

// BundleFormat is the version of the bundle as a whole, stated in its manifest. Format 2 added the target's included files.
const BundleFormat = 2

const (
	manifestFile = "bundle.json"
	timelineFile = "timeline.jsonl"
	outputFile   = "output.txt"
	scenarioFile = "scenario.yaml"
	// manifestLimit leaves room for the largest target file and scenario, escaped.
	manifestLimit = 128 << 20
)

// A Manifest is what it takes to run the check again.
type Manifest struct {
	Format    int           `json:"format"`
	Assay     string        `json:"assay"`
	Result    report.Check  `json:"result"`
	Seed      int64         `json:"seed"`
	TimeScale float64       `json:"time_scale"`
	Fault     string        `json:"fault,omitempty"`
	Contract  string        `json:"contract,omitempty"`
	Target    target.Source `json:"target"`
	// Image is the value of --image.
	Image string `json:"image,omitempty"`
	// Scenario is the text of the scenario, if the check is one.
	Scenario string `json:"scenario,omitempty"`
	// Policy is the text of the policy, if the check is one of its routes.
	Policy string `json:"policy,omitempty"`
}

// A Bundle is a manifest with its evidence.
type Bundle struct {
	Manifest
	History history.Excerpt
	Output  string
	// Replay is the text of a scenario that replays an open route of a policy.
	Replay string
}

// Write stores the bundle in dir.
func (b Bundle) Write(dir string) error {
	var manifest bytes.Buffer
	indented := json.NewEncoder(&manifest)
	indented.SetIndent("", "  ")
	indented.SetEscapeHTML(false)
	lines, err := History{Result: b.Result, Excerpt: b.History}.Marshal()
	if err = errors.Join(err, indented.Encode(b.Manifest), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	if b.Replay != "" {
		err = os.WriteFile(filepath.Join(dir, scenarioFile), []byte(b.Replay), 0o644)
	}
	return errors.Join(
		err,
		os.WriteFile(filepath.Join(dir, manifestFile), manifest.Bytes(), 0o644),
		os.WriteFile(filepath.Join(dir, timelineFile), lines, 0o644),
		os.WriteFile(filepath.Join(dir, outputFile), []byte(b.Output), 0o644),
	)
}

// RemoveBundle deletes a bundle's own files, and its folder if nothing else is in it. It leaves alone
// any folder that is not the bundle of the check it is named after.
func RemoveBundle(dir string) {
	manifest, err := ReadManifest(dir)
	if err != nil || manifest.Result.ID != filepath.Base(dir) {
		return
	}
	if route := manifest.Result.Route; route != nil && route.Scenario != "" {
		_ = os.Remove(filepath.Join(dir, scenarioFile))
	}
	for _, name := range []string{timelineFile, outputFile, manifestFile, ""} {
		_ = os.Remove(filepath.Join(dir, name))
	}
}

// IsBundle tells a bundle from a scenario. A manifest too damaged to tell by its content goes by its name.
func IsBundle(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		// A pipe can be read only once.
		return err == nil && info.IsDir()
	}
	var keys struct{ Assay, Result json.RawMessage }
	if userfile.ReadJSON(path, manifestLimit, &keys) != nil {
		return filepath.Base(path) == manifestFile
	}
	return keys.Assay != nil || keys.Result != nil
}

// ReadBundleHistory reads the history in a bundle, given as its folder or its manifest.
func ReadBundleHistory(path string) (History, error) {
	manifest, err := ReadManifest(path)
	if err != nil {
		return History{}, err
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	h, err := ReadHistory(filepath.Join(path, timelineFile))
	h.Result = manifest.Result
	return h, err
}

// ReadManifest reads a bundle, given as its folder or its manifest.
func ReadManifest(path string) (Manifest, error) {
	var m Manifest
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		dir := path
		path = filepath.Join(dir, manifestFile)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return m, fmt.Errorf("%s has no %s; a bundle is one of the folders under failures/ in a run's --out", dir, manifestFile)
		}
	}
	if err := userfile.ReadJSON(path, manifestLimit, &m); err != nil {
		return m, err
	}
	switch {
	case m.Format > BundleFormat:
		return m, fmt.Errorf("%s has format %d, and this assay reads up to %d; upgrade assay", path, m.Format, BundleFormat)
	case m.Format < 1 || m.Result.ID == "":
		return m, fmt.Errorf("%s is not a failure bundle: it names no format or no check", path)
	}
	return m, nil
}
