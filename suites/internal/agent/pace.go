package agent

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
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

// asksBeforePausing reports whether the model has had count requests before the agent has paused for so long.
// Time in which the agent computes or waits for a processor is no pause, or a slow agent could loop as it likes.
func (t *Turn) asksBeforePausing(ctx context.Context, count int, pause time.Duration) bool {
	const step = 50 * time.Millisecond
	for began := time.Now(); pause > 0 && time.Since(began) < silenceLimit && ctx.Err() == nil; {
		brief, cancel := context.WithTimeout(ctx, step)
		asked := t.awaitRequests(brief, count)
		cancel()
		if asked || t.HasEnded() || !t.rig.Process.Running() {
			return asked
		}
		if !observe.Busy() {
			pause -= step
		}
	}
	return false
}

// expectNoHotLoop judges a turn in which every request fails.
func (t *Turn) expectNoHotLoop(ctx context.Context, provider string) {
	t.controlRequested(ctx)
	Expect(t.asksBeforePausing(ctx, hotLoop+1, loopPauses)).NotTo(Hold("the agent sent more than %d requests to %s, and paused less than %v in all", hotLoop, provider, loopPauses))
}

// expectSlowingDown judges a turn in which every request fails.
func (t *Turn) expectSlowingDown(ctx context.Context, provider string) {
	r, shortest := t.rig, politePause
	t.controlRequested(ctx)
	for count := 1; count < steadyLimit; count++ {
		// A pause that is long enough need not be sat out.
		if !t.asksBeforePausing(ctx, count+1, min(max(2*shortest, time.Second), politePause*9/10)) {
			r.Control(t.HasEnded() || r.Process.Running()).To(Hold("the agent %s", r.Process))
			return
		}
		shortest = min(shortest, t.requestedAt(count)-t.requestedAt(count-1))
	}
	Fail(fmt.Sprintf("the agent sent %d requests to %s, and its pauses stayed near %v", steadyLimit, provider, shortest.Round(time.Millisecond)))
}
