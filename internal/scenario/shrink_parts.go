package scenario

import (
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
)

// A partKind asks drop about each of its parts, in a fixed order, and takes those away. It is given a
// copy that has its own Turns, and must replace anything deeper in place of changing it.
type partKind func(s *Scenario, drop func() bool)

var partKinds = []partKind{turns, replies, calls, userSteps, linkSteps, files, links, expectations, details}

func (k partKind) apply(s *Scenario, drop func() bool) *Scenario {
	changed := *s
	changed.Turns = slices.Clone(s.Turns)
	k(&changed, drop)
	return &changed
}

func (k partKind) count(s *Scenario) (n int) {
	k.apply(s, func() bool { n++; return false })
	return n
}

func (k partKind) without(s *Scenario, start, end int) *Scenario {
	n := 0
	return k.apply(s, func() bool { n++; return start < n && n <= end })
}

// Size words how much there is of a scenario.
func Size(s *Scenario) string {
	var words []string
	for i, noun := range []string{"turn", "model answer", "call", "user step", "link step", "file", "link", "expectation"} {
		if n := partKinds[i].count(s); n > 0 {
			words = append(words, text.Count(n, noun))
		}
	}
	return strings.Join(words, ", ")
}

func sift[T any](parts []T, drop func() bool) (kept []T) {
	for _, part := range parts {
		if !drop() {
			kept = append(kept, part)
		}
	}
	return kept
}

func siftMap(parts map[string]string, drop func() bool) map[string]string {
	kept := maps.Clone(parts)
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		if drop() {
			delete(kept, key)
		}
	}
	return kept
}

func turns(s *Scenario, drop func() bool) { s.Turns = sift(s.Turns, drop) }

func files(s *Scenario, drop func() bool) {
	s.Files, s.Bytes = siftMap(s.Files, drop), siftMap(s.Bytes, drop)
}

func links(s *Scenario, drop func() bool) { s.Links = siftMap(s.Links, drop) }

// rewrite applies a change to each list of replies: that of a turn, and then those of its sub-agents.
func rewrite(s *Scenario, change func([]Reply) []Reply) {
	var apply func([]Reply) []Reply
	descend := func(action *Action) {
		if child := action.Subagent; child != nil {
			action.Subagent = &Subagent{Prompt: child.Prompt, Model: apply(child.Model)}
		}
	}
	apply = func(replies []Reply) []Reply {
		replies = change(slices.Clone(replies))
		for i := range replies {
			descend(&replies[i].Action)
			replies[i].Calls = slices.Clone(replies[i].Calls)
			for j := range replies[i].Calls {
				descend(&replies[i].Calls[j])
			}
		}
		return replies
	}
	for i, turn := range s.Turns {
		s.Turns[i].Model = apply(turn.Model)
	}
}

func replies(s *Scenario, drop func() bool) {
	rewrite(s, func(replies []Reply) []Reply { return sift(replies, drop) })
}

func calls(s *Scenario, drop func() bool) {
	rewrite(s, func(replies []Reply) []Reply {
		for i := range replies {
			if replies[i].Action != (Action{}) && drop() {
				replies[i].Action = Action{}
			}
			replies[i].Calls = sift(replies[i].Calls, drop)
		}
		return replies
	})
}

func userSteps(s *Scenario, drop func() bool) {
	for i, turn := range s.Turns {
		s.Turns[i].User = sift(turn.User, drop)
		if turn.Mode != "" && drop() {
			s.Turns[i].Mode = ""
		}
	}
}

func linkSteps(s *Scenario, drop func() bool) {
	if s.Link != nil {
		link := *s.Link
		link.Steps = sift(link.Steps, drop)
		s.Link = &link
	}
}

func expectations(s *Scenario, drop func() bool) {
	for i, turn := range s.Turns {
		if turn.StopReason != "" && drop() {
			s.Turns[i].StopReason = ""
		}
	}
	e := &s.Expect
	e.Files, e.Exact, e.Bytes = siftMap(e.Files, drop), siftMap(e.Exact, drop), siftMap(e.Bytes, drop)
	e.Counts, e.Order = sift(e.Counts, drop), sift(e.Order, drop)
	for _, list := range []*[]string{&e.Absent, &e.NotRunning, &e.Heard, &e.Unheard, &e.Said, &e.Asked, &e.Withheld} {
		*list = sift(*list, drop)
	}
}
