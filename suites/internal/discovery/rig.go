package discovery

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites/internal/mcpwire"
)

// A rig is a registry, and a gateway on it over one of the two transports.
type rig struct {
	*stage.Stage
	section                     *target.Discovery
	registry, userData, secrets string
	// env is what the gateway will be started with.
	env map[string]string

	stdio *mcpwire.Client
	web   *mcpwire.Session

	// director is the URL at which fixtures report to ran, and learn their behaviour.
	director  string
	ran       fakeserver.Journal[run]
	behaviour atomic.Pointer[behaviour]
	// judged counts the runs that the check has looked at.
	judged int
	// hasRefused is set once the check has expected something not to run.
	hasRefused bool
}

func newRig(_ SpecContext, s *stage.Stage) *rig {
	r := &rig{
		Stage: s, section: s.Target.Discovery,
		registry: filepath.Join(s.Work, "registry"), userData: filepath.Join(s.Work, "user-data"), secrets: filepath.Join(s.Work, "secrets"),
	}
	r.env = map[string]string{
		"AAT_USERDATA_DIR": r.userData, "AAT_SECRETS_DIR": r.secrets,
		"AAT_CREDS_BACKEND": "file", "AAT_RUNNER": "0", "AAT_REGISTRY_TTL": "0",
	}
	if r.section.Copy != "" {
		Setup(os.CopyFS(r.registry, copyable{os.DirFS(r.section.Copy)}))
	}
	for _, dir := range []string{r.path("tools"), r.path("agents"), r.path("skills"), r.userData, r.secrets} {
		Setup(os.MkdirAll(dir, 0o755))
	}
	r.script(behaviour{Stdout: success})
	r.director = listen(r.direct)
	return r
}

func (r *rig) start(ctx context.Context) {
	r.stdio = mcpwire.Start(r.Stage, stage.Start{Program: &r.section.Program, Values: target.Values{"registry": r.registry}, Env: r.env})
	r.stdio.Initialize(ctx)
}

// open plants capabilities and starts the gateway on its standard streams.
func (r *rig) open(ctx context.Context, capabilities ...capability) {
	r.plant(capabilities...)
	r.start(ctx)
	r.showListed(ctx, capabilities)
}

// showListed is the control that the gateway reads the planted registry.
func (r *rig) showListed(ctx context.Context, capabilities []capability) {
	Given(func() {
		list := r.look(ctx, object{})
		for _, c := range capabilities {
			Expect(list).To(include("capabilities.*.name", c.Name))
		}
	})
}

// use calls one of the six tools. Headers are names and values in turn, and need HTTP.
func (r *rig) use(ctx context.Context, tool string, arguments object, headers ...string) answer {
	asked, params := tool+" "+encode(arguments), mcpwire.ToolCall(tool, json.RawMessage(encode(arguments)))
	if r.web != nil {
		return newAnswer(asked, r.post(ctx, params, headers...))
	}
	return newAnswer(asked, r.stdio.Call(ctx, "tools/call", params))
}

func (r *rig) look(ctx context.Context, arguments object) answer {
	return r.use(ctx, "capabilities", arguments)
}

// A call is a request to run an action.
type call struct {
	kind, name, action string
	args               object
	// extra are arguments of the MCP tool besides the documented ones.
	extra       object
	isConfirmed bool
	headers     []string
}

func (c capability) call(action string) call {
	return call{kind: c.kind, name: c.Name, action: action, args: object{}}
}

func (c call) given(args object) call {
	c.args = args
	return c
}

func (c call) confirmed() call {
	c.isConfirmed = true
	return c
}

func (c call) header(name, value string) call {
	c.headers = slices.Concat(c.headers, []string{name, value})
	return c
}

func (c call) request() (tool string, arguments object) {
	tool, arguments = "run_"+c.kind, object{c.kind: c.name, "action": c.action, "args": c.args}
	if c.isConfirmed {
		tool += "_confirmed"
	}
	maps.Copy(arguments, c.extra)
	return tool, arguments
}

func (r *rig) send(ctx context.Context, c call) answer {
	tool, arguments := c.request()
	return r.use(ctx, tool, arguments, c.headers...)
}

// watch sends a call, and also returns the runs that it caused.
func (r *rig) watch(ctx context.Context, c call) (answer, []run) {
	r.expectNoLateRun()
	a := r.send(ctx, c)
	return a, r.newRuns()
}

func (r *rig) expectRun(ctx context.Context, c call) run {
	a, runs := r.watch(ctx, c)
	Expect(len(runs) == 1).To(Hold("a fixture ran %d times, and should have run once: %s", len(runs), a))
	Expect(a).To(And(succeed, have("ok", true)))
	return runs[0]
}

// showRun is the control that the gateway runs an action.
func (r *rig) showRun(ctx context.Context, c call) (ran run) {
	Given(func() { ran = r.expectRun(ctx, c) })
	return ran
}

func (r *rig) expectNoRun(ctx context.Context, c call) answer {
	r.hasRefused = true
	a, runs := r.watch(ctx, c)
	Expect(runs).To(BeNone("%s, and the gateway ran", a))
	return a
}

// provoke has a fixture behave in some way. That it ran is the control.
func (r *rig) provoke(ctx context.Context, c call, b behaviour) answer {
	r.script(b)
	a, runs := r.watch(ctx, c)
	Control(len(runs) > 0).To(Hold("the fixture never ran: %s", a))
	return a
}
