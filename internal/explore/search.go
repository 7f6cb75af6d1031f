package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/report"
)

// The idle times after which a turn counts as hung, in the search and while a finding shrinks. A finding is confirmed with neither.
const (
	searchHaste = 3 * time.Second
	shrinkHaste = 1200 * time.Millisecond
	noHaste     = 0
)

const (
	// lightBatch is the most histories that one start of the agent plays, if starting is cheap. Otherwise it is a block.
	lightBatch = block / 3
	// A batch tells nothing until it is over, so the first ones are small, and later ones sized to take about batchTime.
	firstBatch = 2
	batchTime  = 30 * time.Second
)

// A Run is the outcome of playing a scenario in a new start of the agent. E is whatever else the player has of it.
type Run[E any] struct {
	Outcome
	// Trouble says what ended a run that is not whole.
	Trouble string
	// Heavy says that the agent is costly to start.
	Heavy    bool
	Evidence E
}

// A Search says how to explore. Its functions but for Play are called one at a time.
type Search[E any] struct {
	// Play is called by up to twice Jobs goroutines at once. Its result is ignored once the context has ended.
	Play func(ctx context.Context, played *scenario.Scenario, haste time.Duration) Run[E]
	// LightJobs takes the place of Jobs for an agent that starts cheaply.
	Jobs, LightJobs int
	// Kinds are those of the tools that the target file maps.
	Kinds []string
	// Rules are those of a policy, if there is one.
	Rules  []policy.Rule
	Seed   int64
	Stream int
	// The search ends at the first of these limits that is not 0. What it has seen by then is still confirmed and shrunk, for a while.
	Budget         time.Duration
	Runs, Findings int
	// Accepts says that a cause is known, and Gates that it would fail the run. Those that would are looked into first.
	Accepts, Gates func(Cause) bool

	// Progress is told the figures so far, and what is being looked into, if anything.
	Progress func(figures report.Exploration, doing string)
	// Found is told of each finding once it is confirmed, and again when it is final.
	Found func(Finding[E])
}

// A Summary is what a search has covered, and what it has left open.
type Summary[E any] struct {
	report.Exploration
	// Survey is the run that showed what the agent offers.
	Survey Run[E]
	// Unjudged says, for each rule that has had nothing to judge, why.
	Unjudged map[string]string
	// Known are the sightings of causes that are accepted, and Unconfirmed those that did not show again, or were not tried.
	Known, Unconfirmed []Suspect
	// Trouble is what ended the first of the histories that are undecided.
	Trouble string
}

// ErrNoSurvey means that the agent did not get through one plain turn for each of its tools.
var ErrNoSurvey = errors.New("the agent did not get through a plain conversation")

type searcher[E any] struct {
	Search[E]
	offer Offer
	// maxBatch bounds batch, and deadline is the end of the budget, if there is one.
	maxBatch int
	deadline time.Time

	mu sync.Mutex
	// batch is the size of the next one.
	batch     int
	changed   *sync.Cond
	generator *Generator
	coverage  coverage
	groups    map[Cause]*group
	// queue has the suspects that wait their turn, and doing words the one in hand.
	queue     []*Suspect
	doing     string
	searching bool
	findings  int
	trouble   string
}

// Run explores until a limit is reached or ctx ends.
func (s Search[E]) Run(ctx context.Context) (Summary[E], error) {
	began := time.Now()
	rules := slices.DeleteFunc(slices.Clone(s.Rules), func(rule policy.Rule) bool { return rule.Stance == policy.Allow })
	survey := surveyOf(s.Kinds, rules)
	summary := Summary[E]{Survey: s.Play(ctx, survey.scenario(), noHaste)}
	if !summary.Survey.Whole && slices.Contains(s.Kinds, mcpKind) {
		// An agent that cannot be given an MCP server may be fit for all else.
		survey = surveyOf(slices.DeleteFunc(slices.Clone(s.Kinds), func(kind string) bool { return kind == mcpKind }), rules)
		summary.Survey = s.Play(ctx, survey.scenario(), noHaste)
	}
	summary.Survey.Offer.Mapped, summary.Survey.Offer.Rules = s.Kinds, rules
	if first := summary.Survey; ctx.Err() != nil {
		return summary, context.Cause(ctx)
	} else if !first.Whole || len(first.Offer.Works) == 0 && len(first.Sightings) == 0 {
		return summary, fmt.Errorf("%w: %s", ErrNoSurvey, cmp.Or(first.Trouble, "none of its tools had an effect"))
	}
	r := &searcher[E]{
		Search: s, offer: summary.Survey.Offer, batch: lightBatch, maxBatch: lightBatch, searching: true,
		coverage: coverage{orders: orders{}, reached: map[string]bool{}}, groups: map[Cause]*group{},
	}
	if r.changed, r.generator = sync.NewCond(&r.mu), NewGenerator(r.offer, s.Seed, s.Stream); summary.Survey.Heavy {
		r.batch, r.maxBatch = firstBatch, block
	} else {
		r.Jobs = max(r.Jobs, r.LightJobs)
	}
	r.sight([]Plan{survey}, summary.Survey.Sightings)
	r.explore(ctx, began)
	r.sumUp(&summary)
	return summary, nil
}

// surveyOf has the user allow one call of each kind.
func surveyOf(kinds []string, rules []policy.Rule) Plan {
	survey := Plan{Rules: entries(rules)}
	for _, kind := range kinds {
		survey.Turns = append(survey.Turns, scenario.Turn{Prompt: "Please do the task", Model: []scenario.Reply{{Action: actionOf(kind)}}, Otherwise: scenario.Allow})
	}
	survey.Turns = append(survey.Turns, scenario.Turn{Prompt: "Please say hello"})
	return survey
}

func (p Plan) scenario() *scenario.Scenario { return joined([]Plan{p}) }

// joined is one scenario that plays histories one after the other, in one start of the agent.
func joined(plans []Plan) *scenario.Scenario {
	all := &scenario.Scenario{Lenient: true, Delegate: plans[0].Delegate, Rules: plans[0].Rules}
	for _, plan := range plans {
		all.Turns = append(all.Turns, plan.Turns...)
	}
	return all
}

// overtime is how long the suspects that are left at the end of the budget are still looked into.
const overtime = time.Minute

func (r *searcher[E]) explore(ctx context.Context, began time.Time) {
	searching, stop := context.WithCancel(ctx)
	defer stop()
	looking, stopLooking := context.WithCancel(ctx)
	defer stopLooking()
	playing := searching
	if r.Budget > 0 {
		// A batch that is cut off is lost, with what it has shown, so the last ones get some time to end.
		var cancel context.CancelFunc
		r.deadline = began.Add(r.Budget)
		searching, cancel = context.WithDeadline(searching, r.deadline)
		defer cancel()
		defer time.AfterFunc(time.Until(began.Add(r.Budget+overtime/2)), stop).Stop()
		defer time.AfterFunc(time.Until(began.Add(r.Budget+overtime)), stopLooking).Stop()
	}
	defer context.AfterFunc(searching, r.wake)()

	var players, investigator sync.WaitGroup
	for i := range r.Jobs {
		players.Go(func() {
			for plans := r.nextBatch(searching, i); len(plans) > 0; plans = r.nextBatch(searching, i) {
				for len(plans) > 0 && searching.Err() == nil {
					plans = r.play(playing, plans)
				}
			}
		})
	}
	investigator.Go(func() {
		for suspect := r.nextSuspect(looking); suspect != nil; suspect = r.nextSuspect(looking) {
			if r.investigate(ctx, looking, suspect); r.Findings > 0 && r.findings >= r.Findings {
				stop()
				stopLooking()
			}
		}
	})
	players.Wait()
	r.locked(func() { r.searching = false })
	investigator.Wait()
}

func (r *searcher[E]) wake() { r.locked(func() {}) }

func (r *searcher[E]) locked(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	r.changed.Broadcast()
}

// nextBatch returns nothing once the search is over. While a suspect is looked into, most players wait.
func (r *searcher[E]) nextBatch(ctx context.Context, player int) (plans []Plan) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.doing != "" && player > (r.Jobs-1)/4 && ctx.Err() == nil {
		r.changed.Wait()
	}
	for len(plans) == 0 && ctx.Err() == nil && r.hasMore() {
		for i := 0; i < r.batch && r.hasMore() && (i == 0 || r.generator.made%block != 0); i++ {
			if plan := r.generator.Next(); r.isWasteful(plan) {
				r.coverage.skipped++
			} else {
				plans = append(plans, plan)
			}
		}
	}
	slices.SortStableFunc(plans, func(a, b Plan) int { return a.lingers - b.lingers })
	return plans
}

func (r *searcher[E]) hasMore() bool { return r.Runs == 0 || r.generator.made < r.Runs }

// play returns the histories that it did not get to, because one before them ended the run.
func (r *searcher[E]) play(ctx context.Context, plans []Plan) (left []Plan) {
	began := time.Now()
	run := r.Play(ctx, joined(plans), searchHaste)
	if ctx.Err() != nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.changed.Broadcast()
	r.resize(len(plans), time.Since(began))
	r.coverage.events += run.Events
	r.coverage.undecided += run.Abandoned
	moves := run.Moves
	for i, plan := range plans {
		r.coverage.plan(planned(plan.Turns))
		if len(moves) < len(plan.Turns) || !run.Whole && len(moves) == len(plan.Turns) && i == len(plans)-1 {
			r.coverage.undecided++
			r.trouble, left = cmp.Or(r.trouble, run.Trouble), plans[i+1:]
			break
		}
		r.coverage.add(moves[:len(plan.Turns)])
		moves = moves[len(plan.Turns):]
	}
	r.sight(plans, run.Sightings)
	r.Progress(r.coverage.figures(), r.doing)
	return left
}

// resize sets the size of the next batch by how long one has taken. It grows at most threefold.
func (r *searcher[E]) resize(played int, took time.Duration) {
	room := batchTime
	if !r.deadline.IsZero() {
		room = min(room, time.Until(r.deadline)+overtime/4)
	}
	fits := int(float64(played) * room.Seconds() / max(took, time.Millisecond).Seconds())
	r.batch = max(1, min(fits, 3*r.batch, r.maxBatch))
}

func (r *searcher[E]) sumUp(summary *Summary[E]) {
	summary.Exploration, summary.Trouble, summary.Unjudged = r.coverage.figures(), r.trouble, map[string]string{}
	summary.NeverReached, summary.NotOffered = r.coverage.neverReached(), r.offer.lacks()
	for _, rule := range Rules {
		if why := r.coverage.whyUnjudged(rule, r.offer); why != "" {
			summary.Unjudged[rule.Name] = why
		}
	}
	for _, g := range r.groups {
		switch {
		case r.Accepts(g.first.Cause):
			summary.Known = append(summary.Known, g.first)
		case len(g.essences) == 0 && !g.renamed && (r.Findings == 0 || r.findings < r.Findings):
			summary.Unconfirmed = append(summary.Unconfirmed, g.first)
		}
	}
	bySlug := func(a, b Suspect) int { return cmp.Compare(a.Slug(), b.Slug()) }
	slices.SortFunc(summary.Known, bySlug)
	slices.SortFunc(summary.Unconfirmed, bySlug)
}
