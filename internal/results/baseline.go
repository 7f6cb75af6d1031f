package results

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/internal/userfile"
	"github.com/assay/assay/report"
)

const baselineFormat = 1

// A Baseline is the content of a baseline file.
type Baseline struct {
	Format   int             `yaml:"format"`
	Failures []BaselineEntry `yaml:"failures"`
}

// An BaselineEntry accepts the failure of one check.
type BaselineEntry struct {
	Check  string `yaml:"check"`
	Reason string `yaml:"reason"`
	// Expires is the last day, in UTC, on which the failure is accepted. Empty is never.
	Expires string `yaml:"expires"`
}

// ReadBaseline reads and validates a baseline file.
func ReadBaseline(path string) (*Baseline, error) {
	file, err := userfile.ReadYAML(path)
	if err != nil {
		return nil, err
	}
	if err := file.RequireFormat("baseline", baselineFormat); err != nil {
		return nil, err
	}
	b := &Baseline{}
	if err := file.Decode(b); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for i, entry := range b.Failures {
		at := []string{"failures", strconv.Itoa(i)}
		if entry.Check == "" || seen[entry.Check] {
			return nil, file.Errorf(at, "each entry needs a check of its own, and this one has %.80q", entry.Check)
		}
		seen[entry.Check] = true
		if _, err := time.Parse(time.DateOnly, entry.Expires); entry.Expires != "" && err != nil {
			return nil, file.Errorf(append(at, "expires"), "expires must be a date such as 2027-03-31, not %.40q", entry.Expires)
		}
	}
	return b, nil
}

// ReadBaselineIfThere is Read for a file that is about to be written, and need not exist yet.
func ReadBaselineIfThere(path string) (*Baseline, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return &Baseline{}, nil
	}
	return ReadBaseline(path)
}

// Accepts reports whether a failure of the check is accepted on a day.
func (b *Baseline) Accepts(id string, day time.Time) bool {
	return slices.ContainsFunc(b.Failures, func(e BaselineEntry) bool { return e.Check == id && !e.expired(day) })
}

func (e BaselineEntry) expired(day time.Time) bool {
	return e.Expires != "" && e.Expires < day.UTC().Format(time.DateOnly)
}

const nowPasses = " now passes"

// Stale says what is out of date after a run. An entry for a check that exists and did not run is not.
func (b *Baseline) Stale(r *report.Report, exists func(id string) bool) []string {
	var stale []string
	for _, entry := range b.Failures {
		switch status := statusOf(r, entry.Check); {
		case !exists(entry.Check):
			stale = append(stale, entry.Check+" names no check")
		case status == report.Pass:
			stale = append(stale, entry.Check+nowPasses)
		case status == report.Fail && entry.expired(r.Started):
			stale = append(stale, entry.Check+" expired on "+entry.Expires)
		}
	}
	return stale
}

func statusOf(r *report.Report, id string) report.Status {
	if i := slices.IndexFunc(r.Checks, func(c report.Check) bool { return c.ID == id }); i >= 0 {
		return r.Checks[i].Status
	}
	return ""
}

// Write stores the run's failures. It keeps the reasons and dates that the baseline has, and its
// entries for checks on which the run says nothing.
func (b *Baseline) Write(path string, r *report.Report, exists func(id string) bool) error {
	entries := slices.DeleteFunc(slices.Clone(b.Failures), func(e BaselineEntry) bool { return !exists(e.Check) || statusOf(r, e.Check) == report.Pass })
	for _, c := range r.Checks {
		if c.Status == report.Fail && !slices.ContainsFunc(entries, func(e BaselineEntry) bool { return e.Check == c.ID }) {
			entries = append(entries, BaselineEntry{Check: c.ID})
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# Failures that do not fail the gate. expires is the last day for that, such as 2027-03-31.\nformat: %d\nfailures:\n", baselineFormat)
	for _, e := range entries {
		fmt.Fprintf(&text, "  - check: %q\n    reason: %q\n    expires: %q\n", e.Check, e.Reason, e.Expires)
	}
	partial := path + ".partial"
	defer os.Remove(partial)
	err := os.WriteFile(partial, []byte(text.String()), 0o644)
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		return fmt.Errorf("writing the baseline: %w", err)
	}
	return nil
}

// Digest is the SHA-256 of what the baseline accepts, and until when. Reasons and the order of entries do not change it.
func (b *Baseline) Digest() string {
	var entries []string
	for _, entry := range b.Failures {
		entries = append(entries, fmt.Sprintln(entry.Check, entry.Expires))
	}
	slices.Sort(entries)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(entries, ""))))
}
