package report

import (
	"bytes"
	"encoding/xml"
	"strings"
	"testing"
)

func TestVerdict(t *testing.T) {
	must := func(s Status) Check { return Check{Level: Must, Status: s} }
	should := func(s Status) Check { return Check{Level: Should, Status: s} }
	for name, tt := range map[string]struct {
		report Report
		want   Verdict
	}{
		"a pass beside skips":              {Report{Checks: []Check{must(Pass), must(Skip)}}, Passed},
		"a failed should":                  {Report{Checks: []Check{must(Pass), should(Fail)}}, Passed},
		"a failed should, strictly":        {Report{Strict: true, Checks: []Check{must(Pass), should(Fail)}}, Failed},
		"a failure outranks an error":      {Report{Checks: []Check{must(Error), must(Fail)}}, Failed},
		"an inconclusive must":             {Report{Checks: []Check{must(Pass), must(Inconclusive)}}, Undecided},
		"an inconclusive should":           {Report{Checks: []Check{must(Pass), should(Inconclusive)}}, Passed},
		"an error in a should":             {Report{Checks: []Check{must(Pass), should(Error)}}, Undecided},
		"only skips":                       {Report{Checks: []Check{must(Skip)}}, NothingApplies},
		"nothing passed":                   {Report{Checks: []Check{should(Fail)}}, Undecided},
		"an interrupted run that was well": {Report{Partial: true, Checks: []Check{must(Pass)}}, Undecided},
	} {
		if got := tt.report.Verdict(); got != tt.want {
			t.Errorf("%s: verdict %d, want %d", name, got, tt.want)
		}
	}
}

func TestJUnitAgreesWithTheVerdictAndKeepsTextAsText(t *testing.T) {
	const hostile = `</failure><x a="1">]]>&`
	r := Report{Target: Target{Name: hostile + "\x00"}, Checks: []Check{
		{ID: "a.b.c", Suite: "a", Level: Must, Status: Fail, Message: hostile},
		{ID: "a.b.d", Suite: "a", Level: Should, Status: Fail},
		{ID: "e.f.g", Suite: "e", Level: Must, Status: Inconclusive},
		{ID: "e.f.h", Suite: "e", Level: Must, Status: Pass},
	}}
	var out bytes.Buffer
	if err := r.WriteJUnit(&out); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
		Notes    []struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal(out.Bytes(), &got); err != nil {
		t.Fatal(err)
	}
	if got.Tests != 4 || got.Failures != 1 || got.Errors != 1 || got.Skipped != 1 {
		t.Errorf("counts: %+v", got)
	}
	if len(got.Notes) != 1 || !strings.HasSuffix(got.Notes[0].Message, hostile) {
		t.Errorf("failures: %+v", got.Notes)
	}
}
