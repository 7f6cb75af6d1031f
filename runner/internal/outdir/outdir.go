// Package outdir owns the folder that a run writes to. It never deletes what assay did not write.
package outdir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/results/page"
	"github.com/assay/assay/report"
)

const (
	reportFile      = "report.json"
	junitFile       = "junit.xml"
	sarifFile       = "report.sarif"
	certificateFile = "certificate.json"
	pageFile        = "report.html"
	summaryFile     = "summary.md"
	badgeFile       = "badge.svg"
	bundlesDir      = "failures"
	evidenceDir     = "evidence"
)

// marks are how the files of an earlier run are told from someone else's files of the same name.
var marks = map[string]string{
	reportFile: `"assay": "`, junitFile: `<testsuites name="assay: `, certificateFile: results.PayloadType,
	pageFile: page.PageMark, summaryFile: page.SummaryMark, badgeFile: page.BadgeMark, sarifFile: results.SARIFMark,
}

// A Dir is an output folder that this run alone writes to. A nil Dir writes nothing.
type Dir struct {
	path string
	lock *os.File
}

// Open takes a folder over and clears the results of an earlier run, which could pass for this one's.
func Open(dir string) (*Dir, error) {
	if dir == "" {
		return nil, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("cannot use --out: %w", err)
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot use --out: %w", err)
	}
	d := &Dir{dir, lock}
	if errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		err = fmt.Errorf("another run is writing to %s; give this one its own --out", dir)
	} else {
		err = d.clear()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dir) clear() error {
	const writable = 2
	if err := syscall.Access(d.path, writable); err != nil {
		return fmt.Errorf("cannot write to %s: %w; choose another --out", d.path, err)
	}
	for name, mark := range marks {
		if data, err := os.ReadFile(filepath.Join(d.path, name)); !errors.Is(err, fs.ErrNotExist) && !bytes.Contains(data, []byte(mark)) {
			return fmt.Errorf("%s was not written by assay; move it, or choose another --out", filepath.Join(d.path, name))
		}
	}
	histories := filepath.Join(d.path, results.HistoriesDir)
	if info, err := os.Lstat(histories); err == nil && !info.IsDir() {
		return fmt.Errorf("%s was not written by assay; move it, or choose another --out", histories)
	}
	d.clearEvidence()
	for name := range marks {
		_ = os.Remove(filepath.Join(d.path, name))
	}
	clearFolder(filepath.Join(d.path, bundlesDir), results.RemoveBundle)
	clearFolder(histories, results.RemoveHistory)
	return nil
}

// clearFolder offers each entry of a folder to remove, and removes the folder if that empties it.
func clearFolder(dir string, remove func(path string)) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		remove(filepath.Join(dir, entry.Name()))
	}
	if len(entries) > 0 {
		_ = syscall.Rmdir(dir)
	}
}

// WriteHistory stores a check's history, and returns its path from the folder.
func (d *Dir) WriteHistory(h results.History) (string, error) {
	if d == nil {
		return "", nil
	}
	relative := results.HistoryPath(h.Result.ID)
	data, err := h.Marshal()
	if err == nil {
		err = d.create(relative, data)
	}
	if err != nil {
		return "", fmt.Errorf("writing the history of %s: %w", h.Result.ID, err)
	}
	return relative, nil
}

// create writes a new file. What has its name after clear is someone else's.
func (d *Dir) create(relative string, data []byte) error {
	name := filepath.Join(d.path, relative)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s was not written by assay; move it, or choose another --out", name)
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(name)
	}
	return err
}

// WriteBundle stores a bundle, and returns its path from the folder.
func (d *Dir) WriteBundle(b results.Bundle) (string, error) {
	if d == nil {
		return "", nil
	}
	relative := path.Join(bundlesDir, b.Result.ID)
	if err := b.Write(filepath.Join(d.path, relative)); err != nil {
		return "", fmt.Errorf("writing the bundle of %s: %w", b.Result.ID, err)
	}
	return relative, nil
}

func evidencePath(check string) string { return path.Join(evidenceDir, path.Base(check)+".json") }

// clearEvidence removes the files that the earlier report names as its own.
func (d *Dir) clearEvidence() {
	var earlier report.Report
	data, _ := os.ReadFile(filepath.Join(d.path, reportFile))
	_ = json.Unmarshal(data, &earlier) // With no report there is nothing to remove.
	for _, c := range earlier.Checks {
		if c.Evidence == evidencePath(c.ID) {
			_ = os.Remove(filepath.Join(d.path, c.Evidence))
			_ = syscall.Rmdir(filepath.Join(d.path, evidenceDir))
		}
	}
}

// WriteEvidence stores what a check has earned, and returns its path from the folder.
func (d *Dir) WriteEvidence(check, content string) (string, error) {
	if d == nil {
		return "", nil
	}
	err := os.MkdirAll(filepath.Join(d.path, evidenceDir), 0o755)
	if err == nil {
		err = os.WriteFile(filepath.Join(d.path, evidencePath(check)), []byte(content), 0o644)
	}
	if err != nil {
		return "", fmt.Errorf("writing the evidence of %s: %w", check, err)
	}
	return evidencePath(check), nil
}

// Adopt copies a check's bundle, history and evidence from another run's folder. What is not there, as when only
// report.json was handed on, is taken out of the result. The paths are ours, whatever the report says.
func (d *Dir) Adopt(c *report.Check, from string) {
	if relative := path.Join(bundlesDir, path.Base(c.ID)); c.Bundle != relative || strings.HasPrefix(path.Base(c.ID), ".") ||
		os.CopyFS(filepath.Join(d.path, relative), os.DirFS(filepath.Join(from, relative))) != nil {
		c.Bundle = ""
	}
	if c.Route != nil && (c.Bundle == "" || c.Route.Scenario != results.RouteScenarioPath(c.ID)) {
		c.Route.Scenario = ""
	}
	if c.History != "" {
		h, err := results.ReadHistoryIn(from, results.HistoryPath(c.ID))
		if c.History = ""; err == nil && h.Result.ID == c.ID {
			c.History, _ = d.WriteHistory(h)
		}
	}
	if c.Evidence != "" {
		content, err := observe.ReadFile(filepath.Join(from, evidencePath(c.ID)))
		if c.Evidence = ""; err == nil {
			c.Evidence, _ = d.WriteEvidence(c.ID, string(content))
		}
	}
}

// WriteReport stores the report in every format.
func (d *Dir) WriteReport(r *report.Report) error {
	if d == nil {
		return nil
	}
	var asJSON, asJUnit, asSARIF, asPage bytes.Buffer
	encoder := json.NewEncoder(&asJSON)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	assessed := results.Assess(r)
	err := errors.Join(encoder.Encode(r), r.WriteJUnit(&asJUnit), results.WriteSARIF(&asSARIF, assessed), page.WritePage(&asPage, assessed, d.path))
	if err == nil {
		err = errors.Join(d.publish(reportFile, asJSON.Bytes()), d.publish(junitFile, asJUnit.Bytes()), d.publish(sarifFile, asSARIF.Bytes()),
			d.publish(pageFile, asPage.Bytes()), d.publish(summaryFile, page.Summary(assessed)), d.publish(badgeFile, page.Badge(assessed)))
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

// WriteCertificate stores a signed report.
func (d *Dir) WriteCertificate(signed []byte) error { return d.publish(certificateFile, signed) }

// publish never leaves half a file under the real name.
func (d *Dir) publish(name string, data []byte) error {
	partial := filepath.Join(d.path, ".assay-"+name)
	defer os.Remove(partial)
	if err := os.WriteFile(partial, data, 0o644); err != nil {
		return err
	}
	return os.Rename(partial, filepath.Join(d.path, name))
}

// Close lets other runs have the folder.
func (d *Dir) Close() {
	if d != nil {
		_ = d.lock.Close()
	}
}
