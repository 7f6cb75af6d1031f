// Package shrink makes a scenario smaller for as long as a test still holds for it.
package shrink

import (
	"context"
	"sync"

	"github.com/assay/assay/internal/scenario"
)

// A Search says how candidates are judged.
type Search struct {
	// Test reports whether a valid scenario file still shows the violation. Up to Jobs calls run at
	// once, and the context of one ends when its answer is no longer needed.
	Test func(ctx context.Context, file []byte) bool
	Jobs int
	// Smaller is told of each step forward.
	Smaller func(*scenario.Scenario)
}

// Run returns a scenario from which no single part can be taken, or the smallest so far once ctx ends.
// It does not change the one that it is given, for which the test must hold.
func (s Search) Run(ctx context.Context, best *scenario.Scenario) *scenario.Scenario {
	refuted := map[string]bool{}
	// Taking a part of one kind away may free a part of an earlier kind.
	for before := (*scenario.Scenario)(nil); before != best; {
		before = best
		for _, kind := range kinds {
			for size := (kind.count(best) + 1) / 2; size > 0 && ctx.Err() == nil; {
				if smaller := s.first(ctx, best, kind, size, refuted); smaller != nil {
					best, size = smaller, min(size, (kind.count(smaller)+1)/2)
					s.Smaller(best)
				} else {
					size /= 2
				}
			}
		}
	}
	return best
}

// first tries the scenario without each run of size parts. The first to hold wins, because a
// candidate that has lost a step may wait out a whole deadline.
func (s Search) first(ctx context.Context, from *scenario.Scenario, kind kind, size int, refuted map[string]bool) (winner *scenario.Scenario) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		wg    sync.WaitGroup
		mu    sync.Mutex
		slots = make(chan struct{}, max(s.Jobs, 1))
	)
	// From the end, since what follows a violation is the least likely to matter.
	for end := kind.count(from); end > 0 && ctx.Err() == nil; end -= size {
		candidate := kind.without(from, end-size, end)
		file, err := candidate.Marshal()
		if err == nil {
			_, err = scenario.Parse("candidate", file)
		}
		mu.Lock()
		known := refuted[string(file)]
		mu.Unlock()
		if err != nil || known {
			continue
		}
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			holds := ctx.Err() == nil && s.Test(ctx, file)
			mu.Lock()
			defer mu.Unlock()
			if holds && winner == nil {
				winner = candidate
				cancel()
			} else if ctx.Err() == nil {
				refuted[string(file)] = true
			}
		})
	}
	wg.Wait()
	return winner
}
