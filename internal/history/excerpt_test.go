package history_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/history"
)

func withoutStage(s string) string { return strings.ReplaceAll(s, "/stage/", "") }

// fillTexts gives every plain string below a value one text, and every list so many items.
func fillTexts(v reflect.Value, s string, items int) {
	switch {
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(s)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillTexts(v.Elem(), s, items)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), items, items))
		for i := range items {
			fillTexts(v.Index(i), s, items)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fillTexts(v.Field(i), s, items)
		}
	}
}

func eventOf(s string, items int) (e history.Event) {
	fillTexts(reflect.ValueOf(&e).Elem(), s, items)
	return e
}

func TestKeepShortensEveryTextOfAnEventInACopy(t *testing.T) {
	g, original := NewWithT(t), eventOf("/stage/a", 2)
	kept, want := history.Keep(history.History{original}, nil, withoutStage), eventOf("a", 2)
	want.N = 1
	g.Expect(kept.Events).To(HaveExactElements(want))
	g.Expect(original).To(Equal(eventOf("/stage/a", 2)))
}

func TestKeepBoundsAnEventAndSaysSo(t *testing.T) {
	for note, e := range map[string]history.Event{"bytes left out]": eventOf(strings.Repeat("é", 100_000), 2), "more left out]": {Process: &history.Process{Args: make([]string, 100_000)}}} {
		stored, err := json.Marshal(history.Keep(history.History{e}, nil, withoutStage))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(len(stored)).To(BeNumerically("<", 256<<10))
		NewWithT(t).Expect(strings.Contains(string(stored), note) && !strings.Contains(string(stored), `\ufffd`)).To(BeTrue(), note)
	}
}

func TestAFloodCrowdsOutNeitherTheEndsNorTheEvidenceNorTheModel(t *testing.T) {
	for _, size := range []int{1, 60_000} {
		g, h := NewWithT(t), make(history.History, 20_000)
		file := &history.File{Path: strings.Repeat("a", size)}
		for i := range h {
			h[i] = history.Event{N: i + 1, Kind: history.Changed, File: file}
		}
		h[9_999] = history.Event{N: 10_000, Kind: history.Requested, Request: &history.Request{}}
		kept := history.Keep(h, &history.Violation{Events: []int{7_000}}, withoutStage)
		var numbers []int
		for _, e := range kept.Events {
			numbers = append(numbers, e.N)
		}
		g.Expect(numbers).To(ContainElements(1, 2, 7_000, 10_000, 19_999, 20_000))
		g.Expect(slices.IsSorted(numbers)).To(BeTrue())
		g.Expect(len(numbers)).To(BeNumerically("<=", min(4000, 4<<20/size+1)))
		g.Expect(kept.Total).To(Equal(20_000))
	}
}

func TestAViolationFollowsItsEventsIntoTheOrderOfTime(t *testing.T) {
	kept := history.Keep(history.History{{N: 1, AtMS: 5, Text: "cited"}, {N: 2, AtMS: 1, Text: "earlier"}}, &history.Violation{Events: []int{1}}, withoutStage)
	NewWithT(t).Expect(kept.Events).To(Equal(history.History{{N: 1, AtMS: 1, Text: "earlier"}, {N: 2, AtMS: 5, Text: "cited"}}))
	NewWithT(t).Expect(kept.Violation.Events).To(Equal([]int{2}))
}

func TestManyViolationsOfOneRuleCrowdOutNoOtherRule(t *testing.T) {
	violation := history.Violation{Rule: "absent", Subject: "a.txt"}
	for n := range 100 {
		violation.Also = append(violation.Also, "absent "+strconv.Itoa(n))
	}
	violation.Also = append(violation.Also, "secret-leak disk")
	NewWithT(t).Expect(history.Keep(nil, &violation, withoutStage).Violation.Also).To(And(HaveLen(33), ContainElement("secret-leak disk")))
}
