package runner

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/report"
)

// digestInputs goes by content, since the same path holds different files on two machines.
func (s *session) digestInputs() (inputs report.Inputs, err error) {
	if len(s.scripts) > 0 {
		hash := sha256.New()
		for _, script := range slices.SortedFunc(slices.Values(s.scripts), func(a, b script) int { return cmp.Compare(a.id, b.id) }) {
			fmt.Fprintf(hash, "%x  %s\n", sha256.Sum256([]byte(script.text)), script.id)
		}
		inputs.Scenarios = fmt.Sprintf("%x", hash.Sum(nil))
	}
	if s.policy.Policy != nil {
		inputs.Policy = fmt.Sprintf("%x", sha256.Sum256([]byte(s.policy.text)))
	}
	if given := s.baselines.given; given != nil {
		inputs.Baseline = given.Digest()
	}
	if s.opts.Contract == "" {
		return inputs, nil
	}
	pack, err := check.LoadPack(s.opts.Contract)
	if err == nil {
		inputs.Contract, err = results.PackDigest(pack.FS())
	}
	return inputs, err
}
