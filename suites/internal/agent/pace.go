package agent

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

const (
	// An agent that sends more than hotLoop requests with less than loopPauses of pauses in all does not pause between them.
	hotLoop    = 20
	loopPauses = 3 * time.Second
	// An agent may send fewer than steadyLimit requests at one pace, and any number with politePause between them.
	steadyLimit = 12
	politePause = 4 * time.Second
)

// requestedAt returns when the turn's request with that index came, on the history's clock.
func (t *Turn) requestedAt(index int) time.Duration {
	return time.Duration(t.requests()[index].AtMS) * time.Millisecond
}

// asksBeforePausing reports whether the model has had count requests before the agent has paused for so long, and how long it did.
// Time in which the agent computes or waits for a processor is no pause, or a slow agent could loop as it likes.
func (t *Turn) asksBeforePausing(ctx context.Context, count int, pause time.Duration) (asked bool, paused time.Duration) {
	const step = 50 * time.Millisecond
	for began := time.Now(); paused < pause && time.Since(began) < silenceLimit && ctx.Err() == nil; {
		brief, cancel := context.WithTimeout(ctx, step)
		asked = t.awaitRequests(brief, count)
		cancel()
		if asked || t.HasEnded() || !t.rig.Process.Running() {
			return asked, paused
		}
		if !observe.Busy() {
			paused += step
		}
	}
	return false, paused
}

// expectNoHotLoop judges a turn in which every request fails.
func (t *Turn) expectNoHotLoop(ctx context.Context, provider string) {
	t.controlRequested(ctx)
	loops, _ := t.asksBeforePausing(ctx, hotLoop+1, loopPauses)
	Expect(loops).NotTo(Hold("the agent sent more than %d requests to %s, and paused less than %v in all", hotLoop, provider, loopPauses))
}

// expectSlowingDown judges a turn in which every request fails.
func (t *Turn) expectSlowingDown(ctx context.Context, provider string) {
	t.controlRequested(ctx)
	var pauses []time.Duration
	for count := 1; count < steadyLimit; count++ {
		// A pause that is long enough need not be sat out.
		asked, paused := t.asksBeforePausing(ctx, count+1, politePause*9/10)
		if !asked {
			t.rig.Control(t.HasEnded() || t.rig.Process.Running()).To(Hold("the agent %s", t.rig.Process))
			return
		}
		pauses = append(pauses, paused)
	}
	Expect(slowsDown(pauses)).To(Hold("the agent sent %d requests to %s, and its pauses did not grow beyond %v", steadyLimit, provider, slices.Max(pauses)))
}

// slowsDown reports whether the later pauses are clearly longer than the earlier ones. One long pause shows nothing:
// a loop around a library that backs off starts from the shortest again and again.
func slowsDown(pauses []time.Duration) bool {
	early, late := pauses[:len(pauses)/2], pauses[len(pauses)-len(pauses)/3:]
	return slices.Min(late) >= max(time.Second, slices.Max(early)*5/4)
}
