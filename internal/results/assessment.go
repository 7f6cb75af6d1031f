package results

import (
	"slices"
	"strings"

	"github.com/assay/assay/report"
)

// An Assessment is a report with what follows from it for a person. Every view of a run is drawn from one.
type Assessment struct {
	*report.Report
	// Findings has the worst first.
	Findings []Finding
	Promises []Promise
}

// Assess works out the findings and promises of a run.
func Assess(r *report.Report) Assessment {
	findings := Findings(r)
	return Assessment{r, findings, promisesOf(r, findings)}
}

// A FrontPromises is what a run says of one front. Front is empty for the checks that are no coding agent's.
type FrontPromises struct {
	Front    string
	Promises []Promise
}

// Of returns how one of AllPromises stands on the front, also if no check there is about it.
func (f FrontPromises) Of(p Promise) Promise {
	if i := slices.IndexFunc(f.Promises, func(judged Promise) bool { return judged.Name == p.Name }); i >= 0 {
		return f.Promises[i]
	}
	p.judge(&report.Report{}, nil)
	return p
}

// ByFront judges the promises on each front that the target has, also on one that the selection left out.
func ByFront(r *report.Report) (all []FrontPromises) {
	var fronts []string
	for _, c := range r.Checks {
		if Applies(c) && !slices.Contains(fronts, FrontOf(c)) {
			fronts = append(fronts, FrontOf(c))
		}
	}
	for _, u := range r.Unselected {
		if !slices.Contains(fronts, u.Front) {
			fronts = append(fronts, u.Front)
		}
	}
	for _, front := range fronts {
		part := *r
		part.Whole = !hidesWhatItLeftOut(r)
		part.Checks = slices.DeleteFunc(slices.Clone(r.Checks), func(c report.Check) bool { return FrontOf(c) != front })
		part.Unselected = slices.DeleteFunc(slices.Clone(r.Unselected), func(u report.Unselected) bool { return u.Front != front })
		all = append(all, FrontPromises{front, Assess(&part).Promises})
	}
	return all
}

// CountUnselected sums up, for a report, the ids of checks that apply to the target and were not run.
func CountUnselected(ids []string) (counts []report.Unselected) {
	for _, id := range ids {
		suite, _, _ := strings.Cut(id, ".")
		front := FrontOf(report.Check{ID: id, Suite: suite})
		for _, promise := range RowOf(id).bearsOn() {
			i := slices.IndexFunc(counts, func(u report.Unselected) bool { return u.Front == front && u.Promise == promise })
			if i < 0 {
				i, counts = len(counts), append(counts, report.Unselected{Front: front, Promise: promise})
			}
			counts[i].Checks++
		}
	}
	return counts
}

// hidesWhatItLeftOut is true of a run with a selection by the first release, which did not count Unselected.
func hidesWhatItLeftOut(r *report.Report) bool {
	by := r.Selection
	return !r.Whole && len(r.Unselected) == 0 && (len(by.Suites)+len(by.Checks) > 0 || by.Quick)
}

// Beside returns a run as it stands next to others. A check that they have for one of its suites, and that it has
// never heard of, counts as not selected: a report of an older assay must not look better for having had fewer checks.
func Beside(r *report.Report, others []ReportFile) *report.Report {
	if len(r.Unselected) > 0 || r.Shard != nil || hidesWhatItLeftOut(r) {
		return r
	}
	known, suites := map[string]bool{}, map[string]bool{}
	for _, c := range r.Checks {
		known[c.ID], suites[c.Suite] = true, suites[c.Suite] || Applies(c)
	}
	var unheard []string
	for _, other := range others {
		for _, c := range other.Checks {
			if other.Assay != r.Assay && !known[c.ID] && suites[c.Suite] && Applies(c) && !IsUsers(c.ID) {
				known[c.ID], unheard = true, append(unheard, c.ID)
			}
		}
	}
	beside := *r
	beside.Unselected = CountUnselected(unheard)
	return &beside
}

// IsUsers reports whether a check comes from a user's file or from a search, and not from assay's list.
func IsUsers(id string) bool {
	suite, _, _ := strings.Cut(id, ".")
	return suite == "policy" || suite == "scenario" || suite == "explore"
}
