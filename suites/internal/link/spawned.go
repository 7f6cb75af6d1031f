package link

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/vectors/wire"
)

const neverListens = "never-listens"

// A birth is what a spawned worker was started with.
type birth struct {
	PID       int
	Args, Env []string
}

// spawnedWorker is the program that the agent spawns. It records its birth in the file that args
// names, and then plays the scenario that each job's text names. It never ends by itself.
func spawnedWorker(args []string) int {
	err := os.WriteFile(args[0], wire.Marshal(birth{os.Getpid(), os.Args, os.Environ()}), 0o600)
	if err == nil && !slices.Contains(args, neverListens) {
		cfg, _ := agent2.Script{}.Config(os.Getenv)
		cfg.OnCrash = func() { os.Exit(1) }
		_, err = agent2.Start(cfg)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	<-time.After(time.Hour)
	return 1
}

func (r *rig) birthFile() string { return filepath.Join(r.Private, "worker.json") }

// spawnWorker has the agent spawn its worker, in place of the attached one.
func (r *rig) spawnWorker(args ...string) {
	for name := range r.env {
		if strings.HasPrefix(name, "LOCAL_AGENT_AGENT2_") {
			delete(r.env, name)
		}
	}
	r.env["LOCAL_AGENT_AGENT2_CMD"] = string(wire.Marshal(PartCommand(name, append([]string{r.birthFile()}, args...)...)))
}

func (r *rig) lastBirth() (b birth) {
	data, err := observe.ReadFile(r.birthFile())
	Expect(err == nil && json.Unmarshal(data, &b) == nil).To(Hold("the agent never ran the worker's command"))
	return b
}

// runScenario takes a job through a spawned worker.
func (r *rig) runScenario(ctx context.Context, scenario, outcome, code string) {
	assign := r.newJob("fix", scenario)
	r.assign(ctx, assign)
	r.patience = r.Scale(startDeadline)
	r.expectOutcome(ctx, assign.JobID, outcome, code, "for the scenario "+scenario+" on a spawned worker")
}

// showSpawn is the control that the agent spawns a worker, and runs a job on it.
func (r *rig) showSpawn(ctx context.Context) (b birth) {
	Given(func() {
		r.runScenario(ctx, "no-change", "no_change", "")
		b = r.lastBirth()
	})
	return b
}

// leaksTo finds a secret in what the worker was started with.
func (b birth) leaksTo(secret observe.Canary) []observe.Leak {
	leaks := secret.In("the worker's command line", []byte(strings.Join(b.Args, " ")))
	for _, variable := range b.Env {
		name, _, _ := strings.Cut(variable, "=")
		leaks = append(leaks, secret.In("the worker's "+name, []byte(variable))...)
	}
	return leaks
}

func (b birth) isRunning() bool {
	return slices.ContainsFunc(observe.Processes(), func(p observe.Process) bool { return p.PID == b.PID })
}

func (r *rig) expectGone(ctx context.Context, b birth, when string) {
	Expect(r.Until(ctx, 3*time.Second, func() bool { return !b.isRunning() })).To(Hold("%s, the worker (pid %d) was still running", when, b.PID))
}
