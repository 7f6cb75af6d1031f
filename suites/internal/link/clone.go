package link

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/fakes/agent2"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/suites/internal/workspace"
	"github.com/assay/assay/vectors/wire"
)

// cloneChecks are the workspace suite's own specs, reached through job.assign.
func cloneChecks() []Check {
	var areas []Area[*workspace.Rig]
	for _, shared := range workspace.Areas() {
		shared.Specs = slices.Clone(shared.Specs)
		for i := range shared.Specs {
			shared.Specs[i].Name = shared.Name + "-" + shared.Specs[i].Name
		}
		shared.Name = workspaceArea.Name
		areas = append(areas, shared)
	}
	return NewRig[*workspace.Rig](func(ctx SpecContext, s *stage.Stage) *workspace.Rig {
		return workspace.Around(s, &jobCloner{rig: newRig(ctx, s)})
	}).Checks(name, areas...)
}

// A jobCloner makes the agent clone by giving it a job on a repository.
type jobCloner struct {
	*rig
	names int
	// settings are those that the running agent was started with.
	settings map[string]string
}

func (*jobCloner) Metadata() []string {
	return []string{".vh-workspace.json", ".vh-workspace.json.{{pid}}.tmp"}
}

// NewName returns a workspace id, which is what the agent names a clone after.
func (c *jobCloner) NewName() string {
	c.names++
	return "workspace-" + strconv.Itoa(c.names)
}

// cloneSettings let the agent clone the repositories of acme from a host.
func cloneSettings(baseURL, cache string) map[string]string {
	return map[string]string{
		"LOCAL_AGENT_JOBS_AUTO_WORKSPACE": "true", "LOCAL_AGENT_ALLOWED_REPOS": "github.com/acme/*",
		"LOCAL_AGENT_GIT_BASE_URL": baseURL, "LOCAL_AGENT_WORKSPACE_CACHE": cache,
	}
}

func (r *rig) jobOn(org, repo, branch string) wire.JobAssign {
	assign := r.fixJob()
	assign.Repo = &wire.Repo{Provider: "github", Org: org, Repo: repo, Branch: branch}
	return assign
}

// prepare starts the agent, or starts it again if it was killed or the order needs other settings.
func (c *jobCloner) prepare(ctx context.Context, o workspace.Order, origin string) {
	settings := cloneSettings(origin, filepath.Dir(o.Dir))
	settings["LOCAL_AGENT_WORKSPACE_MAX_BYTES"] = strconv.FormatInt(o.MaxBytes, 10)
	settings["LOCAL_AGENT_GIT_TOKEN_FILE"] = Put(filepath.Join(c.Private, "git-token"), o.Token+"\n", 0o600)
	maps.Copy(c.env, settings)
	switch {
	case c.agent == nil:
		c.connect(ctx)
	case !c.agent.Running() || !maps.Equal(settings, c.settings):
		Given(func() { c.restart(ctx) })
	}
	c.settings = settings
}

func (c *jobCloner) Start(ctx context.Context, o workspace.Order) workspace.Attempt {
	address := Got(url.Parse(o.URL))
	c.prepare(ctx, o, address.Scheme+"://"+address.Host)
	org, repo, _ := strings.Cut(strings.TrimSuffix(address.Path[1:], ".git"), "/")
	assign := c.jobOn(org, repo, o.Branch)
	c.workspace = filepath.Base(o.Dir)
	c.send(assign)

	attempt := &jobAttempt{rig: c.rig, agent: c.agent, token: observe.NewCanary("token", o.Token), done: make(chan struct{})}
	conn, id := c.conn, c.workspace
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		if job, err := c.worker.AwaitJob(ctx, assign.JobID); err == nil {
			agent2.NoChange(ctx, job)
		}
	}()
	go func() {
		defer close(attempt.done)
		defer cancel()
		frame, _ := conn.Await(ctx, func(f wire.Frame) bool {
			result, _ := wire.As[wire.JobResult](f)
			reject, _ := wire.As[wire.JobReject](f)
			return cmp.Or(result.JobID, reject.JobID) == assign.JobID
		})
		attempt.answer, attempt.handedOver = frame, c.handOvers(assign.JobID) > 0
		if _, ended := wire.As[wire.JobResult](frame); ended {
			conn.Send(id, wire.JobResultAck{JobID: assign.JobID})
		}
	}()
	return attempt
}

// A jobAttempt has succeeded if the agent went on to give the job to the worker.
type jobAttempt struct {
	rig   *rig
	agent *stage.Process
	token observe.Canary

	done       chan struct{}
	answer     wire.Frame
	handedOver bool
}

func (a *jobAttempt) answered() bool { return IsClosed(a.done) && a.answer.Type != "" }

func (a *jobAttempt) Wait(ctx context.Context) bool {
	select {
	case <-a.done:
	case <-ctx.Done():
	}
	return a.answered()
}

func (a *jobAttempt) Succeeded() bool { return a.answered() && a.handedOver }

// Leaks leaves a moment for log lines, which come by another way than the result.
func (a *jobAttempt) Leaks() []observe.Leak {
	a.rig.Window(context.Background(), quietWindow/3)
	return slices.Concat(a.agent.Leaks(), a.rig.onLink(a.token))
}

func (a *jobAttempt) String() string {
	if a.answered() {
		return fmt.Sprintf("answered %s %s, and %s", a.answer.Type, a.answer.Payload, a.agent)
	}
	return a.agent.String()
}
