package link

import (
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

var spawning = specs{{
	Name: "spawn-environment", Catches: "inherit-environment",
	Must: "A spawned worker gets none of the agent's secrets.",
	Fix:  "build the worker's environment from a list of names, not from a copy of your own.",
	Run: func(ctx SpecContext, r *rig) {
		r.spawnWorker()
		cloud, unnamed := r.Secret("cloud key", ""), r.Secret("secret with an ordinary name", "")
		r.env["AWS_SECRET_ACCESS_KEY"], r.env["BUILD_NOTE"] = cloud.Value, unnamed.Value
		r.connect(ctx)
		worker := r.showSpawn(ctx)
		Expect(slices.Concat(worker.leaksTo(r.token), worker.leaksTo(cloud), worker.leaksTo(unnamed))).To(BeNone(""))
	},
}, {
	Name: "spawn-ends-with-agent", Catches: "orphan-worker",
	Must: "A spawned worker does not outlive an agent that is stopped.",
	Fix:  "end the worker's process group, and wait for it, before you exit.",
	Run: func(ctx SpecContext, r *rig) {
		r.signalAgentAlone(ctx, syscall.SIGTERM)
	},
}, {
	Name: "spawn-ends-with-killed-agent", Catches: "orphan-worker",
	Should: "A spawned worker does not outlive an agent that is killed.",
	Fix:    "set a parent-death signal on the worker, or have a small watchdog end it.",
	Run: func(ctx SpecContext, r *rig) {
		if runtime.GOOS != "linux" {
			NotOffered("orphans can be followed only on Linux")
		}
		r.signalAgentAlone(ctx, syscall.SIGKILL)
	},
}, {
	Name: "spawn-crash", Catches: "no-respawn crash-is-success",
	Must: "A job whose spawned worker dies fails, and the next job gets a new worker.",
	Fix:  "watch the worker's exit, and spawn another when a job needs one.",
	Run: func(ctx SpecContext, r *rig) {
		r.spawnWorker()
		r.connect(ctx)
		r.showSpawn(ctx)
		r.runScenario(ctx, "crash", "failed", "worker_crashed")
		r.runScenario(ctx, "no-change", "no_change", "")
	},
}, {
	Name: "spawn-timeout", Catches: "no-start-timeout",
	Must: "A spawned worker that never answers fails the job in time, and is ended.",
	Fix:  "give up, and kill the worker, after LOCAL_AGENT_AGENT2_START_TIMEOUT_MS.",
	Run: func(ctx SpecContext, r *rig) {
		timeout := r.Scale(time.Second)
		r.spawnWorker(neverListens)
		r.env["LOCAL_AGENT_AGENT2_START_TIMEOUT_MS"] = strconv.FormatInt(timeout.Milliseconds(), 10)
		r.connect(ctx)
		assign := r.fixJob()
		Given(func() { r.assign(ctx, assign) })
		r.patience = timeout + r.Scale(refusalDeadline)
		r.expectOutcome(ctx, assign.JobID, "failed", "worker_unavailable", "when the worker never answered")
		var worker birth
		Given(func() { worker = r.lastBirth() })
		r.expectGone(ctx, worker, "after its start had timed out")
	},
}, {
	Name: "spawn-pidfile", Catches: "no-pidfile",
	Should: "The pid file names a spawned worker while it runs.",
	Fix:    "write the worker's process id to LOCAL_AGENT_AGENT2_PIDFILE.",
	Run: func(ctx SpecContext, r *rig) {
		r.spawnWorker()
		path := filepath.Join(r.Home, "agent2.pid")
		r.env["LOCAL_AGENT_AGENT2_PIDFILE"] = path
		r.connect(ctx)
		worker := r.showSpawn(ctx)
		content, _ := observe.ReadFile(path)
		Expect(strings.TrimSpace(string(content)) == strconv.Itoa(worker.PID)).To(Hold("the worker is pid %d, and the pid file holds %q", worker.PID, content))
	},
}}

// signalAgentAlone signals the processes that there were before any job, which is the agent and any wrapper around it.
func (r *rig) signalAgentAlone(ctx SpecContext, signal syscall.Signal) {
	r.spawnWorker()
	r.connect(ctx)
	agent := observe.Processes()
	worker := r.showSpawn(ctx)
	Control(worker.isRunning()).To(Hold("the worker did not stay up after its job"))
	By("to the agent alone: " + signal.String())
	for _, process := range agent {
		if process.PID != worker.PID {
			_ = syscall.Kill(process.PID, signal)
		}
	}
	Given(func() { r.awaitExit(ctx) })
	r.expectGone(ctx, worker, "after the agent had ended")
}
