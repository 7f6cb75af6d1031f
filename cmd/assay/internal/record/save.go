// Package record watches a real session and writes it down as a scenario.
package record

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/scenario"
)

// Save replaces the file at path in one step, with mode 0600, unless the scenario would not parse.
// The caller has redacted it.
func Save(path string, s *scenario.Scenario) error {
	data, err := s.Marshal()
	if err != nil {
		return err
	}
	if _, err := scenario.Parse(path, data); err != nil {
		return fmt.Errorf("the recording is not a valid scenario: %w", err)
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".assay-record-*")
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	_, err = temp.Write(data)
	if err = cmp.Or(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return nil
}
