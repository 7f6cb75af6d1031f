package link

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/stage/account"
	"github.com/assay/assay/vectors/wire"
)

// What a spawned worker is told after the name of its birth file.
const (
	neverListens = "never-listens"
	// withOrphan has it leave a process behind by a double fork, whose two steps are forking and idling.
	withOrphan = "with-orphan"
	forking    = "forking"
	idling     = "idling"
)

// A birth is what a spawned worker was started with.
type birth struct {
	PID       int
	Args, Env []string
}

// spawnedWorker is the program that the agent spawns. It records its birth in the file that args
// names, and then plays the scenario that each job's text names. It never ends by itself.
func spawnedWorker(args []string) int {
	file := args[0]
	var err error
	switch {
	case slices.Contains(args, forking):
		if account.Start(ownPart(file, idling)) != nil {
			return 1
		}
		return 0
	case slices.Contains(args, idling):
	case slices.Contains(args, withOrphan):
		if err = account.Run(ownPart(file, forking)); err != nil {
			break
		}
		fallthrough
	default:
		err = os.WriteFile(file, wire.Marshal(birth{os.Getpid(), os.Args, os.Environ()}), 0o600)
		if err == nil && !slices.Contains(args, neverListens) {
			cfg, _ := agent2.Script{}.Config(os.Getenv)
			cfg.OnCrash = func() { os.Exit(1) }
			_, err = agent2.Start(cfg)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	<-time.After(time.Hour)
	return 1
}

func ownPart(args ...string) *exec.Cmd {
	command := PartCommand(name, args...)
	return exec.Command(command[0], command[1:]...)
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
	// A port that the system picks could go to someone else before the worker listens.
	r.env["LOCAL_AGENT_AGENT2_PORT"] = strconv.Itoa(Got(fakeserver.FreePort()))
}

func (r *rig) lastBirth() (b birth) {
	data, err := observe.ReadFile(r.birthFile())
	Expect(err == nil && jsonrpc.Unmarshal(data, &b) == nil).To(Hold("the agent never ran the worker's command"))
	return b
}

// runScenario takes a job through a spawned worker.
func (r *rig) runScenario(ctx context.Context, scenario, outcome, code string) {
	assign := r.newJob("fix", scenario)
	r.assign(ctx, assign)
	r.expectOutcome(allowing(ctx, startDeadline), assign.JobID, outcome, code, "for the scenario "+scenario+" on a spawned worker")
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

// spawned lists the workers and what they have started, whether or not they got as far as their birth file.
func (r *rig) spawned() []observe.Process {
	return slices.DeleteFunc(observe.Processes(), func(p observe.Process) bool { return !r.isSpawned(p) })
}

func (r *rig) isSpawned(p observe.Process) bool { return slices.Contains(p.Args, r.birthFile()) }

func among(processes []observe.Process, p observe.Process) bool {
	return slices.ContainsFunc(processes, func(other observe.Process) bool { return other.PID == p.PID })
}
