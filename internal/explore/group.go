package explore

import (
	"context"
	"slices"

	"github.com/assay/assay/internal/scenario"
)

// A Suspect is a violation that one history has shown.
type Suspect struct {
	Cause
	Message string
	// Scenario is that history. Sightings counts all with the same cause.
	Scenario  *scenario.Scenario
	Sightings int
	// Tried says that it was played again.
	Tried bool
	// withEarlier also has the histories that the same start of the agent had played before.
	withEarlier *scenario.Scenario
}

// Stands reports whether the sighting counts for something although it was not confirmed. Haste can make an agent
// look hung or forgetful, but it cannot make it do what it was refused.
func (s Suspect) Stands() bool { return !s.Tried || !s.Promise().timed }

// maxVariants is how many findings one cause can have.
const maxVariants = 3

// A group is all sightings of one cause.
type group struct {
	first Suspect
	// common has the moves that all of their histories have provided for.
	common []string
	// essences has that of each finding. A history that has all of one shows nothing new.
	essences [][]string
	// novel counts the sightings that no finding explains, and due is the one that is looked into next.
	novel, due int
	// busy is set while one of its suspects waits or is looked into, and renamed if one had another cause by itself.
	busy, renamed bool
}

func (g *group) explains(moves []string) bool {
	return slices.ContainsFunc(g.essences, func(known []string) bool { return includes(essence(moves), known) })
}

func (r *searcher[E]) groupOf(suspect Suspect) *group {
	if r.groups[suspect.Cause] == nil {
		r.groups[suspect.Cause] = &group{first: suspect, common: planned(suspect.Scenario.Turns), due: 1}
	}
	return r.groups[suspect.Cause]
}

// sight groups what a batch has shown. Of each cause, ever fewer sightings are looked into, so that none can use up the budget.
func (r *searcher[E]) sight(plans []Plan, sightings []Sighting) {
	seen := map[Cause]int{}
	for _, sighting := range sightings {
		at, turns := 0, len(plans[0].Turns)
		for ; turns < sighting.Turn && at < len(plans)-1; turns += len(plans[at].Turns) {
			at++
		}
		if seen[sighting.cause()] == at+1 {
			continue
		}
		seen[sighting.cause()] = at + 1
		suspect := Suspect{Cause: sighting.cause(), Message: sighting.Message, Scenario: plans[at].scenario(), withEarlier: joined(plans[:at+1])}
		g, moves := r.groupOf(suspect), planned(plans[at].Turns)
		g.first.Sightings++
		g.common = slices.DeleteFunc(g.common, func(move string) bool { return !slices.Contains(moves, move) })
		if g.busy || r.Accepts(suspect.Cause) || len(g.essences) >= maxVariants || g.explains(moves) {
			continue
		}
		if g.novel++; g.novel >= g.due {
			g.busy, g.due, r.queue = true, 3*g.due, append(r.queue, &suspect)
		}
	}
}

// isWasteful picks most of the histories that would only wait for a violation that has been seen often enough.
func (r *searcher[E]) isWasteful(plan Plan) bool {
	const often, kept = 5, 4
	for cause, g := range r.groups {
		if cause.Promise().costly && g.first.Sightings >= often && len(essence(g.common)) > 0 && plan.Number%kept != 0 && includes(planned(plan.Turns), g.common) {
			return true
		}
	}
	return false
}

// nextSuspect waits for one, and returns nil once there can be none. New causes come first, and of those the ones that fail the run.
func (r *searcher[E]) nextSuspect(ctx context.Context) *Suspect {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.doing = ""
	r.changed.Broadcast()
	for len(r.queue) == 0 && r.searching {
		r.changed.Wait()
	}
	if !r.searching {
		r.queue = slices.DeleteFunc(r.queue, func(s *Suspect) bool { return len(r.groups[s.Cause].essences) > 0 })
	}
	if len(r.queue) == 0 || ctx.Err() != nil {
		return nil
	}
	rank := func(s *Suspect) (rank int) {
		if g := r.groups[s.Cause]; g.first.Tried {
			rank += 2
		}
		if !r.Gates(s.Cause) {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(r.queue, func(a, b *Suspect) int { return rank(a) - rank(b) })
	next := r.queue[0]
	r.queue, r.doing = r.queue[1:], "confirming "+next.Slug()
	r.Progress(r.coverage.figures(), r.doing)
	return next
}
