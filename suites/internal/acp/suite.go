// Package acp reaches a coding agent over the Agent Client Protocol, as an editor does. It has the driver
// for the checks of package agent, and the checks that are about the protocol's own messages.
package acp

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/suites/internal/agent"
	"github.com/assay/assay/suites/internal/policy"
)

type (
	area  = Area[*agent.Rig]
	specs = []Spec[*agent.Rig]
)

var front = agent.Front{
	Name:   "acp",
	Offers: agent.Asking | agent.Sessions | agent.Loading | agent.Outcomes | agent.HangUp | agent.Editor | agent.Modes,
	Drive:  func(r *agent.Rig) agent.Driver { return &driver{rig: r, advice: initializeAdvice} },
}

// What to change when the agent does not get to a session.
const (
	initializeAdvice = "the command must speak ACP on its standard input and output; many agents need a flag such as --acp."
	sessionAdvice    = "an agent that wants a login usually needs {{llm_key}} in env, or a provider in a home file."
	loginAdvice      = "give it {{llm_key}} in env, and put the method that uses a key under acp: as authenticate: ID."
	versionAdvice    = "use a release of the agent, or of its adapter, that still serves version 1."
)

func keyAdvice(key string) string {
	return "under acp:, set " + key + " to what the agent offers, or leave it out."
}

// New returns the suite.
func New() Suite {
	suite, bind := front.Suite(wire, auth, modes, options, resuming, closing, mcpSessions), front.Rigs()
	suite.Steps = slices.Concat([]Step{
		{Name: "initialize", Advice: initializeAdvice, Run: bind.Bind(func(ctx SpecContext, r *agent.Rig) { driverOf(r).initialize(ctx) })},
		{Name: "session", Advice: sessionAdvice, Run: bind.Bind(func(ctx SpecContext, r *agent.Rig) { r.Open(ctx) })},
	}, suite.Steps)
	return policy.On(suite, front)
}
