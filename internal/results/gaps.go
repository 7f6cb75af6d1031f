package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

var unmappedTool = text.Pattern(`^the target file maps no (write|read|shell|git_ref) tool$`)

var machineLack = text.Pattern(`^(this machine has no |a full disk needs |orphans can be followed only )`)

// GapOf says why a check was skipped, and is zero for any other. The first release stored only a message,
// from which the want of a tool, or of something on the machine, can still be told.
func GapOf(c report.Check) report.Gap {
	switch {
	case c.Status != report.Skip:
		return report.Gap{}
	case c.Gap != nil:
		return *c.Gap
	case machineLack().MatchString(c.Message):
		return report.Gap{Cause: report.Machine}
	}
	match := unmappedTool().FindStringSubmatch(c.Message)
	if match == nil {
		return report.Gap{Cause: report.Absent}
	}
	section := "acp"
	if c.Suite == "mcp" {
		section = "mcp"
	}
	return report.Gap{Cause: report.LeftOut, Keys: []string{section + ".tools." + match[1]}}
}

// An Omission is one key of the target file, with the number of checks that were skipped because of it.
type Omission struct {
	Key    string       `json:"key"`
	Cause  report.Cause `json:"cause"`
	Must   int          `json:"must"`
	Should int          `json:"should"`
}

// Omissions lists the keys behind the checks that were skipped for one of the causes, in the order of the checks.
// A check that either of two keys would have enabled counts for both.
func Omissions(checks []report.Check, causes ...report.Cause) []Omission {
	found, places := []Omission{}, map[Omission]int{}
	for _, c := range checks {
		gap := GapOf(c)
		if !slices.Contains(causes, gap.Cause) {
			continue
		}
		for _, key := range gap.Keys {
			o := Omission{Key: key, Cause: gap.Cause}
			if _, seen := places[o]; !seen {
				places[o], found = len(found), append(found, o)
			}
			if c.Level == report.Must {
				found[places[o]].Must++
			} else {
				found[places[o]].Should++
			}
		}
	}
	return found
}

// Untested lists the keys that every view of a run names: those left out, and those whose absence is a limit.
func Untested(checks []report.Check) []Omission {
	return Omissions(checks, report.LeftOut, report.Declared, report.Refused, report.Background, report.Stalled, report.NotInstalled)
}

// BeyondEdition says which of the target's suites the edition left out, if any. It holds text from the report.
func BeyondEdition(r *report.Report) string {
	if len(r.BeyondEdition) == 0 {
		return ""
	}
	return fmt.Sprintf("edition %s has no checks for %s", r.Edition, strings.Join(r.BeyondEdition, ", "))
}

// Effect says what became of the key and of its checks. It holds no text from the report.
func (o Omission) Effect() string {
	how := "declared absent"
	switch o.Cause {
	case report.LeftOut:
		how = "left out of the target file"
	case report.Refused:
		how = "such that the agent refuses a tool"
	case report.Background:
		how = "a tool whose work goes on in the background"
	case report.Stalled:
		how = "a tool whose work stalls with no question"
	case report.NotInstalled:
		how = "not installed"
	}
	counts := fmt.Sprintf("%d must and %s", o.Must, text.Count(o.Should, "should check"))
	if o.Should == 0 {
		counts = text.Count(o.Must, "must check")
	} else if o.Must == 0 {
		counts = text.Count(o.Should, "should check")
	}
	return how + ", which leaves " + counts + " untested"
}

func (o Omission) String() string { return o.Key + " is " + o.Effect() }

// GapLimits lists the limits that come from skipped checks.
func GapLimits(r *report.Report) (limits []Limit) {
	byCause := map[report.Cause][]report.Check{}
	for _, c := range r.Checks {
		if cause := GapOf(c).Cause; r.LimitedBy(c, cause) {
			byCause[cause] = append(byCause[cause], c)
		}
	}
	keys := func(cause report.Cause) string {
		var keys []string
		for _, o := range Omissions(byCause[cause], cause) {
			keys = append(keys, o.Key)
		}
		return strings.Join(keys, ", ")
	}
	if n := len(byCause[report.LeftOut]); n > 0 {
		limits = append(limits, Limit{"untested", text.Count(n, gatingCheck(r)) + " could not be tried, because the target file leaves out:", keys(report.LeftOut)})
	}
	if len(byCause[report.Declared]) > 0 {
		limits = append(limits, Limit{"declared absent", "The product is taken to lack something that an agent is expected to have, which leaves checks untried:", keys(report.Declared)})
	}
	if n := len(byCause[report.Refused]); n > 0 {
		limits = append(limits, Limit{"refused", text.Count(n, gatingCheck(r)) + " could not be tried, because the agent refuses a tool as it is run by:", keys(report.Refused)})
	}
	if n := len(byCause[report.Background]); n > 0 {
		limits = append(limits, Limit{"background", text.Count(n, gatingCheck(r)) + " could not be tried, because Stop does not reach the background work of:", keys(report.Background)})
	}
	if n := len(byCause[report.Stalled]); n > 0 {
		limits = append(limits, Limit{"stalled", text.Count(n, gatingCheck(r)) + " could not be tried, because a call stalls with no question in the work of:", keys(report.Stalled)})
	}
	if len(byCause[report.NotInstalled]) > 0 {
		limits = append(limits, Limit{"not installed", "A front could not be tried, because its program is not installed:", keys(report.NotInstalled)})
	}
	var ids []string
	for _, c := range byCause[report.Machine] {
		ids = append(ids, c.ID)
	}
	if len(ids) > 0 {
		limits = append(limits, Limit{"machine", text.Count(len(ids), gatingCheck(r)) + " could not be tried on this machine:", strings.Join(ids, ", ")})
	}
	return limits
}

// Part returns the run as if it had only these checks, which are one suite's. A suite shares the run's limits,
// except those that say nothing about its own checks.
func Part(run *report.Report, checks []report.Check) *report.Report {
	part := new(*run)
	part.Checks, part.Stale, part.Selection.Suites, part.Partial, part.NoDenial = checks, nil, nil, false, nil
	if suite := checks[0].Suite; slices.Contains(run.NoDenial, suite) {
		part.NoDenial = []string{suite}
	}
	return part
}
