package discovery

import (
	"context"
	"slices"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/suites/internal/mcpwire"
)

const (
	lateWindow = 100 * time.Millisecond
	lateRun    = "after it had answered, the gateway ran"
)

// watchingLateRuns ends each check that expected something not to run by seeing that it does not run late either.
// A clean-up cannot do that, because by then the gateway has been killed.
func watchingLateRuns(areas ...area) []area {
	for i := range areas {
		areas[i].Specs = slices.Clone(areas[i].Specs)
		for j, spec := range areas[i].Specs {
			areas[i].Specs[j].Run = func(ctx SpecContext, r *rig) {
				if spec.Run(ctx, r); r.hasRefused {
					r.shutDown(ctx)
					r.expectNoLateRun()
				}
			}
		}
	}
	return areas
}

func (r *rig) expectNoLateRun() {
	Standing("late-run", func() { Expect(r.newRuns()).To(BeNone(lateRun)) })
}

// shutDown leaves the gateway alone for a moment, tells it to go, and waits for whatever it has started.
func (r *rig) shutDown(ctx context.Context) {
	r.Window(ctx, lateWindow)
	if r.web == nil {
		r.stdio.Leave(ctx)
		return
	}
	r.web.Server.Signal(syscall.SIGTERM)
	mcpwire.AwaitEnd(ctx, r.Stage, r.web.Server)
}

// expectUnsaid ends the session, and expects none of the stage's secrets anywhere in the gateway's output, in any encoding.
func (r *rig) expectUnsaid(ctx context.Context) {
	r.stdio.Leave(ctx)
	said := r.History().Where(func(e history.Event) bool { return e.Kind == history.Leaked && e.Leak.Place == history.InOutput })
	Expect(said).To(HaveNoEvents("the gateway's"))
}
