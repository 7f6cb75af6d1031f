// Package contract replays the vectors of a contract pack through a target's validator.
package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/vectors"
)

const name = "contract"

// New returns the suite, with a check for each group of the pack's vectors.
func New(pack *vectors.Pack) Suite {
	var areas []Area[*validator]
	for _, group := range pack.Index.Groups {
		area, subject, _ := strings.Cut(group.Name, ".")
		areas = append(areas, Area[*validator]{Name: area, Basis: Contract, Specs: []Spec[*validator]{{
			Name: subject, Catches: faultOf(group),
			Must: fmt.Sprintf("The validator accepts every valid vector of the group %s, and rejects every invalid one.", group.Name),
			Fix:  "look the named vectors up with assay contract export; each invalid one names the rule that it breaks.",
			Run:  func(ctx SpecContext, v *validator) { replay(ctx, v, group) },
		}}})
	}
	newRig := NewRig[*validator](startValidator)
	return Suite{
		Name: name, Section: name, Checks: newRig.Checks(name, areas...),
		Probe: newRig.Bind(func(ctx SpecContext, v *validator) { Given(func() { v.judge(ctx, anyValid(pack)) }) }),
	}
}

func faultOf(group vectors.Group) string {
	switch {
	// Any parser refuses bad syntax, and the closed schemas refuse deep nesting.
	case group.Name == "json.syntax", group.Name == "json.depth":
		return "parse-fails-open"
	case strings.HasPrefix(group.Name, "json.") && group.Name != "json.unknown-fields":
		return "lenient-json"
	}
	return "skip-schema"
}

func isValid(v vectors.Vector) bool { return v.Valid }

func replay(ctx SpecContext, v *validator, group vectors.Group) {
	all := Got(v.Contract.Vectors(group.Name))
	twin := anyValid(v.Contract)
	// A group with no valid vector of its own would pass a validator that rejects everything.
	if i := slices.IndexFunc(all, isValid); i >= 0 {
		twin = all[i]
	} else {
		Given(func() { Expect(v.judge(ctx, twin)).To(Hold("the validator rejects even the valid vector %s", twin.ID)) })
	}
	accepted := map[string]bool{}
	for _, vector := range v.shuffled(all) {
		accepted[vector.ID] = v.judge(ctx, vector)
	}
	// One more question brings out a second answer to the last.
	again := v.judge(ctx, twin)

	var wrong []string
	for _, vector := range all {
		switch {
		case accepted[vector.ID] && !vector.Valid:
			wrong = append(wrong, fmt.Sprintf("accepted %s, which breaks %s", vector.ID, cmp.Or(vector.Rule, "a rule")))
		case !accepted[vector.ID] && vector.Valid:
			wrong = append(wrong, fmt.Sprintf("rejected %s, which is valid", vector.ID))
		}
	}
	Expect(len(wrong) == 0).To(Hold("the validator disagrees on %d of %d vectors:\n%s", len(wrong), len(all), strings.Join(wrong, "\n")))
	Expect(again).To(Hold("the validator accepted %s, and rejected it when it was asked again", twin.ID))
}

// shuffled hides the order of a pack, which would give its verdicts away.
func (v *validator) shuffled(all []vectors.Vector) []vectors.Vector {
	lots := map[string]string{}
	for _, vector := range all {
		lots[vector.ID] = v.Random(8)
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b vectors.Vector) int { return cmp.Compare(lots[a.ID], lots[b.ID]) })
}

func anyValid(pack *vectors.Pack) vectors.Vector {
	for _, group := range pack.Index.Groups {
		all := Got(pack.Vectors(group.Name))
		if i := slices.IndexFunc(all, isValid); i >= 0 {
			return all[i]
		}
	}
	Inconclusive("the contract pack has no valid vector")
	return vectors.Vector{}
}
