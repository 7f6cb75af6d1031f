package settlement

import "strings"

// A Verdict has either the broken rules, or the result and the story.
type Verdict struct {
	Broken Problems `json:"broken,omitempty"`
	Result *Result  `json:"result,omitempty"`
	Story  []Step   `json:"story,omitempty"`
}

// Settled reports whether every rule holds.
func (v Verdict) Settled() bool { return v.Result != nil }

// A Step is one line of the story.
type Step struct {
	// Row is nil for what the observer did.
	Row   *Row   `json:"row,omitempty"`
	Words string `json:"words"`
}

// Judge applies every rule. What is missing is reported once, and not again by each rule that needs it.
func Judge(e Evidence) Verdict {
	b := read(e)
	b.settleScope()
	if problems := b.check(1, len(rules)); problems != nil {
		return Verdict{Broken: problems}
	}
	return Verdict{Result: b.result(), Story: b.story()}
}

// story is in the order that the counters and the observer's clock prove, whatever the event times say.
func (b *bundle) story() []Step {
	in := func(p part, words string) Step { return Step{new(p.row().name()), words} }
	target := "a file"
	if named := (notice{b.asked.row()}).detail("target"); !named.Nullish() {
		target = show(named.Value)
	}
	story := []Step{
		in(b.asked, "the agent asks to edit "+target),
		in(b.resolution, "the operator declines"),
		in(b.delivered, "the refusal reaches the agent"),
		in(b.failure, "the agent reports that the edit failed"),
		in(b.execution, "the runner records the failed edit"),
	}
	ending := "the turn is " + strings.TrimPrefix(b.terminal.row().eventType, "turn.")
	seenBefore := !b.preStop.Get("terminal").Nullish()
	if seenBefore {
		story = append(story, in(b.terminal, ending))
	}
	if b.blocked() {
		story = append(story, in(b.retry, "a retry is scheduled, and the issue waits for it"))
	}
	story = append(story,
		Step{Words: "the observer has read these rows, at " + b.readCompleted().text() + " ns"},
		Step{Words: "Stop is sent, at " + b.dispatch.text() + " ns"},
		Step{Words: "Stop is acknowledged, at " + b.responseObserved().text() + " ns"})
	if !seenBefore {
		story = append(story, in(b.terminal, ending+", first seen after Stop"))
	}
	return story
}
