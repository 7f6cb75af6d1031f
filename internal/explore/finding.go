package explore

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/scenario"
)

// A Finding is a violation that has shown again in a new start of the agent, with no haste.
type Finding[E any] struct {
	Cause
	// Variant counts the findings of the cause, from 1.
	Variant  int
	Message  string
	Scenario *scenario.Scenario
	// Shown counts the runs of the scenario, of Runs, that showed it. Evidence is of one of those.
	Shown, Runs int
	Evidence    E
	// Final is set once it is as small as it gets.
	Final bool
}

const (
	// raceRuns is how many runs a race gets to show in, and finalRuns how many tell how often a finding shows.
	raceRuns  = 4
	finalRuns = 5
	// leastShrinkTime is what one finding may take of the budget, if a fifth of that is less.
	leastShrinkTime = 45 * time.Second
)

// An inquiry is the work on one suspect.
type inquiry[E any] struct {
	*searcher[E]
	cause Cause
}

// A trial is some runs of one scenario.
type trial[E any] struct {
	shown, runs int
	// sample is one that showed the violation, or else any.
	sample Run[E]
}

func (q inquiry[E]) try(ctx context.Context, played *scenario.Scenario, haste time.Duration, runs int) (t trial[E]) {
	var (
		wg    sync.WaitGroup
		mu    sync.Mutex
		slots = make(chan struct{}, q.Jobs)
	)
	for range runs {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			run := q.Play(ctx, q.upholding(played), haste)
			mu.Lock()
			defer mu.Unlock()
			if ctx.Err() != nil {
				return
			}
			_, shows := run.find(q.cause)
			if t.runs++; shows || t.shown == 0 {
				t.sample = run
			}
			if shows {
				t.shown++
			}
		})
	}
	wg.Wait()
	return t
}

// upholding returns the scenario as a test of the cause's rule.
func (q inquiry[E]) upholding(played *scenario.Scenario) *scenario.Scenario {
	return Upholding(played, q.cause)
}

// Upholding returns a scenario as a test of a cause's rule, and of the rule on unasked effects.
func Upholding(played *scenario.Scenario, cause Cause) *scenario.Scenario {
	test := *played
	test.Description, test.Uphold = cause.Promise().Requirement, slices.Compact([]string{cause.Rule, history.UnaskedEffect})
	// A policy's rules are upheld by being there.
	test.Uphold = slices.DeleteFunc(test.Uphold, func(rule string) bool { return rule == policy.Broken })
	return &test
}

// investigate confirms a suspect and shrinks it, until looking ends. Only the end of ctx cuts the last count short.
func (r *searcher[E]) investigate(ctx, looking context.Context, suspect *Suspect) {
	q, best := inquiry[E]{r, suspect.Cause}, suspect.Scenario
	defer r.locked(func() {
		g := r.groups[suspect.Cause]
		g.busy, g.first.Tried = false, g.first.Tried || looking.Err() == nil
	})
	var calm, hasty trial[E]
	var wg sync.WaitGroup
	wg.Go(func() { calm = q.try(looking, best, noHaste, 1) })
	hasty = q.try(looking, best, shrinkHaste, 2)
	if wg.Wait(); calm.shown+hasty.shown == 0 && q.rename(suspect, slices.Concat(calm.sample.Sightings, hasty.sample.Sightings)) {
		return
	}
	if calm.shown+hasty.shown == 0 && len(suspect.withEarlier.Turns) > len(best.Turns) {
		// What an earlier history has left behind may be a part of the cause.
		if hasty = q.try(looking, suspect.withEarlier, shrinkHaste, 1); hasty.shown > 0 {
			best = q.shrink(looking, suspect.withEarlier, shrinkHaste, 1)
		}
	}
	if calm.shown == 0 && (hasty.shown > 0 || !q.cause.Promise().timed) {
		calm = q.try(looking, best, noHaste, raceRuns)
	}
	if calm.shown == 0 {
		return
	}
	q.report(best, calm, false)

	haste, runs := shrinkHaste, 1
	if hasty.shown == 0 {
		haste = noHaste
	}
	if hasty.shown > 0 && hasty.shown < hasty.runs || calm.shown < calm.runs {
		runs = raceRuns
	}
	small := best
	if runs > 1 {
		// A part that is needed costs a race all its runs, so most parts go in a first round with one.
		small = q.shrink(looking, small, haste, 0)
	}
	small = q.shrink(looking, small, haste, runs)
	final := q.try(ctx, small, noHaste, finalRuns)
	if final.shown == 0 && haste != noHaste && looking.Err() == nil {
		small = q.shrink(looking, best, noHaste, runs)
		final = q.try(ctx, small, noHaste, finalRuns)
	}
	if final.shown == 0 {
		small, final = best, calm
	}
	q.report(small, final, true)
}

// rename reports whether a history by itself breaks the same rule in other circumstances, and then makes it a suspect of that.
func (q inquiry[E]) rename(suspect *Suspect, sightings []Sighting) bool {
	i := slices.IndexFunc(sightings, func(s Sighting) bool { return s.Rule == suspect.Rule && s.Rule != policy.Broken })
	if i < 0 {
		return false
	}
	q.locked(func() {
		q.groups[suspect.Cause].renamed = true
		q.sight([]Plan{{Turns: suspect.Scenario.Turns, Delegate: suspect.Scenario.Delegate, Rules: suspect.Scenario.Rules}}, sightings[i:i+1])
	})
	return true
}

// shrink takes a candidate if it shows the violation in any of some runs. With 1 it must show in a second too, so that
// a sure test does not shrink into a race. 0 is one run and no second.
func (q inquiry[E]) shrink(ctx context.Context, from *scenario.Scenario, haste time.Duration, runs int) *scenario.Scenario {
	ctx, cancel := context.WithTimeout(ctx, max(leastShrinkTime, q.Budget/5))
	defer cancel()
	tell := func(s *scenario.Scenario) {
		q.locked(func() {
			q.doing = fmt.Sprintf("shrinking %s: %s", q.cause.Slug(), scenario.Size(s))
			q.Progress(q.coverage.figures(), q.doing)
		})
	}
	tell(from)
	return scenario.Shrinker{Jobs: min(q.Jobs, 4), Smaller: tell, Test: func(ctx context.Context, file []byte) bool {
		candidate, err := scenario.Parse("candidate", file)
		for i := 0; i < max(runs, 1) && err == nil; i++ {
			if q.try(ctx, candidate, haste, 1).shown > 0 {
				return runs != 1 || q.cause.Promise().costly || q.try(ctx, candidate, haste, 1).shown > 0
			}
		}
		return false
	}}.Run(ctx, from)
}

// report leaves out a further finding of a cause if it has turned out to hold an earlier one.
func (q inquiry[E]) report(played *scenario.Scenario, t trial[E], final bool) {
	test := q.upholding(played)
	for _, other := range t.sample.Sightings {
		if other.Rule != q.cause.Rule && scenario.Waivable(other.Rule) && !slices.Contains(test.Waive, other.Rule) {
			test.Waive = append(test.Waive, other.Rule)
		}
	}
	sighting, _ := t.sample.find(q.cause)
	q.locked(func() {
		g, moves := q.groups[q.cause], planned(played.Turns)
		if len(g.essences) > 0 && (!final || g.explains(moves)) {
			return
		}
		q.Found(Finding[E]{
			Cause: q.cause, Variant: len(g.essences) + 1, Message: sighting.Message, Scenario: test, Shown: t.shown, Runs: t.runs, Evidence: t.sample.Evidence, Final: final,
		})
		if final {
			g.essences = append(g.essences, essence(moves))
			q.findings++
		}
	})
}
