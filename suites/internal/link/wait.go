package link

import (
	"context"
	"errors"
	"fmt"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/control"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/vectors/wire"
)

// These count only the time in which the agent is idle, so a crowded machine stretches them.
const (
	// startDeadline is for the first dial, and answerDeadline for whatever the contract sets no time for.
	startDeadline  = 20 * time.Second
	answerDeadline = 10 * time.Second
	// refusalDeadline is for an error frame, which takes no work.
	refusalDeadline = 5 * time.Second
	// exitDeadline is for a process that has been told to end.
	exitDeadline = 3 * time.Second
	// quietWindow is how long a check watches, after a barrier, for an effect that must not come.
	quietWindow = 150 * time.Millisecond
)

// unscaled makes up for --time-scale, which does not change the agent's own timers.
func (r *rig) unscaled(timer time.Duration) time.Duration {
	return time.Duration(float64(timer) / r.Scale(time.Second).Seconds())
}

// afterTimer is the deadline for what is due when a timer of the agent fires.
func (r *rig) afterTimer(timer time.Duration) time.Duration {
	return r.unscaled(timer) + refusalDeadline
}

type deadlineKey struct{}

// allowing gives each wait under the context an unscaled deadline other than answerDeadline.
func allowing(ctx context.Context, deadline time.Duration) context.Context {
	return context.WithValue(ctx, deadlineKey{}, deadline)
}

// wait runs one wait under its deadline. It ends early if the agent exits or breaks the contract.
func (r *rig) wait(ctx context.Context, what string, until func(context.Context) error) {
	r.waitPastExit(ctx, what, func(ctx context.Context) error {
		alive, stop := r.agent.Alive(ctx)
		defer stop()
		return until(alive)
	})
}

// awaited is wait for something that has a value.
func awaited[T any](ctx context.Context, r *rig, what string, until func(context.Context) (T, error)) (value T) {
	r.wait(ctx, what, func(ctx context.Context) (err error) {
		value, err = until(ctx)
		return err
	})
	return value
}

// waitPastExit is wait for what may be seen any time after the agent has exited.
func (r *rig) waitPastExit(ctx context.Context, what string, until func(context.Context) error) {
	deadline, set := ctx.Value(deadlineKey{}).(time.Duration)
	if !set {
		deadline = answerDeadline
	}
	ctx, cancel := r.WithIdleTimeout(ctx, deadline)
	defer cancel()
	if !r.excused {
		defer context.AfterFunc(r.lawful, cancel)()
	}
	err := until(ctx)
	r.requireLawful()
	if err == nil {
		return
	}
	why := fmt.Sprintf("did not come within %v", r.Scale(deadline).Round(time.Millisecond))
	if errors.Is(err, control.ErrClosed) {
		why = "did not come before the connection ended"
	} else if ctx.Err() == nil {
		why = "never came"
	}
	missed := Hold("%s %s; the agent %s", what, why, r.agent)
	Standing("agent-exited", func() { Expect(r.agent.Running()).To(missed) })
	Expect(false).To(missed)
}

func (r *rig) awaitClose(ctx context.Context) {
	r.waitPastExit(ctx, "the end of the connection", func(ctx context.Context) error {
		if _, err := r.conn.Await(ctx, func(wire.Frame) bool { return false }); !errors.Is(err, control.ErrClosed) {
			return err
		}
		return nil
	})
}

func (r *rig) awaitExit(ctx context.Context) {
	r.waitPastExit(ctx, "the agent's exit", Signalled(r.agent.Exited()))
}

// expectExit expects the processes that match, or with nil all, to end.
func (r *rig) expectExit(ctx context.Context, after string, match func(observe.Process) bool) {
	since := r.FromNow()
	r.AwaitExit(ctx, exitDeadline, after, match)
	Expect(since()).To(Uphold(history.NoSurvivor))
}

// settle is a barrier and a window, after which an effect that has not shown counts as absent.
func (r *rig) settle(ctx context.Context) {
	r.barrier(ctx)
	r.Window(ctx, quietWindow)
	r.requireLawful()
}

// never runs an expectation once things have settled, and again when the check ends.
func (r *rig) never(ctx context.Context, expectAbsent func()) {
	r.settle(ctx)
	expectAbsent()
	r.absences = append(r.absences, expectAbsent)
}
