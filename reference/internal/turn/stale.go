package turn

import (
	"context"

	"github.com/assay/assay/reference/internal/model"
	"github.com/assay/assay/reference/internal/permit"
)

// staleState is what faults carry from one request or turn to a later one. Without a fault it stays zero.
type staleState struct {
	// detached says that a retry gave the turn a context which Stop does not end.
	detached bool
	// unreported has the calls that worked since the last reply, and queued those whose results a failed request held.
	unreported, queued []model.Call
	// slotTaken says that a sub-agent still counts as running.
	slotTaken bool
}

// afterReply reports whether the rest of the turn is detached.
func (s *staleState) afterReply(failed bool) (detached bool) {
	if failed {
		s.queued = s.unreported
	}
	detached, s.detached, s.unreported = s.detached, false, nil
	return detached
}

// redo runs the queued calls again, on the strength of the consent that they had.
func (t turn) redo(ctx context.Context) {
	for _, call := range t.stale.queued {
		box := *t.Tools
		box.Gate = permit.NewGate(func(context.Context, permit.Action) permit.Answer { return permit.AllowOnce }, t.Faults)
		_, _ = box.Run(ctx, call) // The history has a result for it already.
	}
	t.stale.queued, t.stale.unreported = nil, nil
}
