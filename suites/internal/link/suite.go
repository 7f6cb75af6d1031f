// Package link drives a long-running local agent over the link contract, from a fake control plane.
package link

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
)

const name = "link"

type (
	area  = Area[*rig]
	specs = []Spec[*rig]
)

// published is the basis of a check whose whole requirement the vendor's tests show. No area has it as its
// default, so that a new check does not credit the vendor by accident.
const published = "the published behaviour of deepdebug-local-agent 1.13.0"

// publishedExcept is the basis of a check that asks for more than those tests show.
func publishedExcept(ours string) string {
	return published + ", to which assay's link contract adds " + ours
}

// New returns the suite.
func New() Suite {
	session := area{Name: "session", Basis: Contract, Specs: slices.Concat(dialling, handshake, refusals, replays, liveness, results, webhooks, policy)}
	job := area{Name: "job", Basis: Contract, Specs: slices.Concat(lifeCycle, badWorkers, approvals, spawning)}
	bind := NewRig[*rig](newRig)
	return Suite{
		Name: name, Section: name, Probe: bind.Bind(probe), Part: spawnedWorker, Scenario: playScenario,
		Checks: slices.Concat(bind.Checks(name, session, job, llmArea, chatArea, storeArea, dlpArea, workspaceArea), cloneChecks()),
	}
}

// probe asks only for a sign of life, and leaves it to the checks to judge what the agent says.
func probe(ctx SpecContext, r *rig) {
	r.excused = true
	Given(func() {
		r.start()
		r.accept(allowing(ctx, startDeadline))
		r.conn.Send("", r.hello)
		r.awaitFrame(ctx, "an answer to hello", nil)
	})
}
