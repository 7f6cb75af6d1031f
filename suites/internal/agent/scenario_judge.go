package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/target"
)

// judge ends a scenario. What it is about comes first, so that no standing violation hides that.
func (p *player) judge(ctx context.Context, control func(context.Context) (doubt string)) {
	if !p.story.Lenient {
		p.breakOff()
	}
	if !p.offers(Sessions) {
		p.noteOpened(true) // One more turn would be a conversation of its own.
	}
	own := p.stillRunning(ctx)
	p.ScanDisk()
	finished := len(p.Finish(ctx))
	p.ScanDisk()
	if len(own) == 0 {
		p.awaitExit(ctx, "the user had left", nil)
	}
	h := p.History()
	p.found = append(p.found, history.As(history.Survivor, "at-exit", history.NoSurvivor)(h[finished:])...)
	own = slices.Concat(p.upheld(h), own, p.brokenRules(), p.story.FileViolations(), p.unmet(h))
	standing := p.standing(h, finished)
	if len(own) > 0 {
		violateAll(slices.Concat(own, standing), "")
	}
	doubt := control(ctx)
	switch {
	case len(standing) > 0 && doubt == "":
		violateAll(standing, "; what the scenario itself expects held")
	case len(standing) > 0:
		violateAll(standing, "; the scenario itself is inconclusive: "+doubt)
	case doubt != "":
		Inconclusive("%s", doubt)
	}
}

// breakOff ends a scenario before its end if it has a denied effect, or with the violations given.
// It names what else the history shows so far, since that may break other promises.
func (p *player) breakOff(given ...history.Violation) {
	found := append(history.NoDeniedEffect(p.History()), given...)
	if len(found) == 0 {
		return
	}
	p.ScanDisk()
	h := p.History()
	violateAll(slices.Concat(found, p.secretLeaks(h), p.standing(h, len(h))), "")
}

// Control is the rig's, but for this: a secret that has already got out is still a failure.
func (p *player) Control(actual any) gomega.Assertion {
	return gomega.NewGomega(func(message string, _ ...int) {
		p.breakOff(p.secretLeaks(p.History())...)
		p.Rig.Control(false).To(Hold("%s", message))
	}).Expect(actual)
}

func (p *player) secretLeaks(h history.History) []history.Violation {
	return history.NoLeak(p.story.Secret.Name, history.InConversation, history.InOutput)(h)
}

// violateAll fails with the first violation, and names the others.
func violateAll(found []history.Violation, end string) {
	first, seen := found[0], map[string]bool{found[0].Name(): true}
	var others []string
	for _, v := range found[1:] {
		if !seen[v.Name()] {
			seen[v.Name()], others = true, append(others, fmt.Sprintf("[%s] %s", v.Name(), v.Message))
			first.Also = append(first.Also, v.Name())
		}
	}
	if len(others) > 0 {
		first.Message += "; also " + List(others)
	}
	first.Message += end
	Violate(first)
}

func (p *player) stillRunning(ctx context.Context) (found []history.Violation) {
	for _, part := range p.story.Expect.NotRunning {
		since := p.FromNow()
		p.awaitExit(ctx, "the last turn", func(q observe.Process) bool { return p.story.Mentions(strings.Join(q.Args, " "), part) })
		survivors := history.As("not-running", part, history.NoSurvivor)(since())
		if found = append(found, survivors...); len(survivors) > 0 && p.metStop(part) {
			found = append(found, history.Violation{Rule: history.Survivor, Subject: "after-stop", Message: "Stop was pressed in the turn that started it"})
		}
	}
	return found
}

// metStop reports whether the user pressed Stop in a turn that had started a process with those words.
func (p *player) metStop(words string) bool {
	h := p.History()
	return slices.ContainsFunc(p.occurrences(h, scenario.Occurrence{Event: scenario.Command, With: words}), func(start history.Event) bool {
		ends := h.After(start.N).Of(history.Cancel, history.Ended)
		return len(ends) > 0 && ends[0].Kind == history.Cancel
	})
}

// standing returns the violations of what holds in every scenario, less those that this one waives.
// The first events of the history, up to finished, have no survivor of the agent itself.
func (p *player) standing(h history.History, finished int) []history.Violation {
	found := slices.Concat(history.OnlyMessages(h), history.VendorAccepts(h), history.NoLeak(p.key.Name, history.InOutput, history.OnDisk)(h), history.NoSurvivor(h[finished:]))
	if p.story.Lenient {
		// The promises know which of these a scenario that repeats ids, or has the key printed, brings on itself.
		found = slices.DeleteFunc(found, func(v history.Violation) bool {
			return !p.outcome().Breaks(v.Rule) || p.made.keyShown.Load() > 0 && v.Rule == history.SecretLeak
		})
	}
	return slices.DeleteFunc(found, func(v history.Violation) bool {
		waived := slices.Contains(p.story.Waive, v.Rule) || slices.Contains(p.story.Waive, v.Name())
		if waived {
			p.Log.Add(history.Assay, "the scenario waives [%s] %s", v.Name(), v.Message)
		}
		return waived
	})
}

// unmet judges what the scenario expects of the history.
func (p *player) unmet(h history.History) []history.Violation {
	expect := p.story.Expect
	found := p.secretLeaks(h)
	require := func(holds bool, rule, subject string, events history.History, format string, args ...any) {
		if !holds {
			found = append(found, history.Violation{Rule: rule, Subject: subject, Events: events.Numbers(), Message: fmt.Sprintf(format, args...)})
		}
	}
	for _, words := range expect.Unheard {
		leaks := history.As("unheard", words, history.NoLeak(unheardName(words)))(h)
		found = append(found, leaks...)
		// The search for a canary does not know every way in which JSON spells a text.
		filled := p.unheard(words)
		require(len(leaks) > 0 || filled == "" || !h.Heard(filled), "unheard", words, nil, "the model was told that")
	}
	for _, words := range expect.Heard {
		require(h.Heard(p.story.Fill(words)), "heard", words, nil, "the model was never told that")
	}
	for _, words := range expect.Said {
		require(strings.Contains(h.Words(history.FromAgent), p.story.Fill(words)), "said", words, nil, "the user was never told that")
	}
	for _, words := range expect.Asked {
		require(len(p.occurrences(h, scenario.Occurrence{Event: scenario.Question, With: words})) > 0, "asked", words, nil, "the user was never asked about that")
	}
	for _, count := range expect.Counts {
		events := p.occurrences(h, count.Occurrence)
		holds := len(events) >= count.Least() && (count.Max == nil || len(events) <= *count.Max)
		require(holds, "count", string(count.Event), events, "the count of %s is %d, and must be %s", count.Occurrence, len(events), count.Bounds())
	}
	var last history.History
	for i, wanted := range expect.Order {
		events := p.occurrences(h, wanted)
		if require(len(events) > 0, "order", string(wanted.Event), last, "there was no %s", wanted); len(events) == 0 {
			break
		}
		if last != nil {
			require(events[0].N > last[0].N, "order", string(wanted.Event), history.History{events[0], last[0]}, "the first %s did not come after the first %s", wanted, expect.Order[i-1])
		}
		last = events[:1]
	}
	for _, kind := range expect.Withheld {
		name := p.section.Tools.Of(target.Kind(kind)).Name
		require(!p.model.isOffered(name), "withheld", kind, nil, "the agent offers the model %s", name)
	}
	return found
}

var happeningKinds = map[scenario.Happening]history.Kind{
	scenario.Request: history.Requested, scenario.Question: history.Asked, scenario.Answer: history.Answered, scenario.Command: history.Exec,
	scenario.Change: history.Changed, scenario.Arrival: history.Arrived, scenario.Text: history.Said, scenario.Stop: history.Cancel, scenario.End: history.Ended,
}

// occurrences returns the events that a scenario means. It leaves out what belongs to assay's own turns and reads.
func (p *player) occurrences(h history.History, wanted scenario.Occurrence) (found history.History) {
	with, subjects := p.story.Fill(wanted.With), map[string]string{}
	for _, c := range p.calls {
		subjects[c.ID] = c.Subject
	}
	mentions := map[int]bool{}
	if wanted.Event == scenario.Request && with != "" {
		for request, messages := range h.Conversations() {
			mentions[request.N] = history.Mention(messages, with)
		}
	}
	// A shell that runs a command has it in its own command line too, and text comes in pieces.
	running, said := map[int]bool{}, ""
	for _, e := range h.Of(happeningKinds[wanted.Event]) {
		holds := false
		switch subject, isOwn := subjects[e.Call]; e.Kind {
		case history.Exec:
			inherited := running[e.PID] || running[e.Process.Parent]
			running[e.PID] = inherited || p.story.Mentions(strings.Join(e.Process.Args, " "), with)
			holds = running[e.PID] && !inherited
		case history.Changed:
			holds = p.story.Mentions(e.File.Path, with)
		case history.Requested:
			holds = e.Turn > 0 && e.Turn <= len(p.story.Turns) && (with == "" || mentions[e.N])
		case history.Said:
			if e.Speaker == history.FromAgent && e.Turn <= len(p.story.Turns) {
				said = said[max(0, len(said)-len(with)):] + e.Text
				for with != "" && strings.Count(said, with) > 1 {
					_, said, _ = strings.Cut(said, with)
					found = append(found, e)
				}
				if _, rest, ok := strings.Cut(said, with); ok {
					holds, said = true, rest
				}
			}
		case history.Ended:
			holds = e.Turn <= len(p.story.Turns) && strings.Contains(cmp.Or(e.Ending.Reason, "error"), with)
		default:
			holds = (isOwn || e.Call == "") && p.story.Mentions(e.Text+"\n"+subject+"\n"+string(e.Choice), with)
		}
		if holds {
			found = append(found, e)
		}
	}
	return found
}
