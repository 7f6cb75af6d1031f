// Package worker runs jobs on agent2, which it attaches to or spawns. It trusts nothing that the worker sends.
package worker

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay/assay/reference/internal/approval"
	"github.com/assay/assay/reference/internal/bridge"
	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/setting"
	"github.com/assay/assay/reference/internal/spawn"
	"github.com/assay/assay/vectors"
)

const (
	// briefly bounds a call that the agent can do without.
	briefly      = time.Second
	healthPeriod = 20 * time.Millisecond
	longestMS    = 24 * 60 * 60 * 1000
)

// Parts are what a Worker needs from the rest of the agent.
type Parts struct {
	Tenant    string
	Chat      bool
	Pack      *vectors.Pack
	Bridge    *bridge.Bridge
	Approvals *approval.Desk
	Filter    *dlp.Filter
	Log       func(line string)
}

// A Worker runs one job at a time. Only Chats may be called meanwhile.
type Worker struct {
	Parts
	life                        context.Context
	env                         setting.Env
	command                     []string // nil unless the worker is spawned
	port                        int64
	startTimeout, cancelTimeout time.Duration

	client  client
	process *spawn.Process // the last that was spawned
	// lacksChat is what an attached worker last said.
	lacksChat atomic.Bool
	probing   atomic.Bool
	probes    sync.WaitGroup
}

// New reads the settings, and asks an attached worker what it can do. Jobs are
// abandoned when life ends. The caller then closes the worker.
func New(life context.Context, env setting.Env, parts Parts) (*Worker, error) {
	w := &Worker{
		Parts: parts, life: life, env: env,
		client:        client{strings.TrimRight(env.Get("LOCAL_AGENT_AGENT2_URL"), "/"), env.Get("LOCAL_AGENT_AGENT2_TOKEN")},
		port:          env.Number("LOCAL_AGENT_AGENT2_PORT", 1, 65535, 0),
		startTimeout:  time.Duration(env.Number("LOCAL_AGENT_AGENT2_START_TIMEOUT_MS", 1, longestMS, 60000)) * time.Millisecond,
		cancelTimeout: time.Duration(env.Number("LOCAL_AGENT_AGENT2_CANCEL_TIMEOUT_MS", 1, longestMS, 10000)) * time.Millisecond,
	}
	switch command := env.Get("LOCAL_AGENT_AGENT2_CMD"); {
	case w.client.url != "":
		if u, err := url.Parse(w.client.url); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, errors.New("set LOCAL_AGENT_AGENT2_URL to a URL that starts with http:// or https://")
		}
		if w.Chat {
			w.probe()
		}
	case command != "":
		if json.Unmarshal([]byte(command), &w.command) != nil || len(w.command) == 0 {
			return nil, errors.New("set LOCAL_AGENT_AGENT2_CMD to a JSON array of a program and its arguments")
		}
	}
	return w, nil
}

// Close kills a spawned worker.
func (w *Worker) Close() {
	w.probes.Wait()
	if w.process != nil && !w.env.Faults.On(fault.OrphanWorker) {
		w.process.Kill()
	}
}

// Chats reports, at once, whether to accept a chat job. A worker that has not answered yet
// is given the benefit of the doubt, and one that said no is asked again for next time.
func (w *Worker) Chats() bool {
	lacks := w.lacksChat.Load()
	if lacks && w.probing.CompareAndSwap(false, true) {
		w.probes.Go(func() {
			defer w.probing.Store(false)
			w.probe()
		})
	}
	return !lacks && (w.command != nil || w.client.url != "")
}

func (w *Worker) probe() {
	ctx, cancel := context.WithTimeout(w.life, callTimeout)
	defer cancel()
	_ = w.askAttached(ctx) // Each job asks again, and reports a failure.
}

func (w *Worker) askAttached(ctx context.Context) error {
	kinds, err := w.client.health(ctx)
	if err == nil {
		w.lacksChat.Store(!slices.Contains(kinds, "chat"))
	}
	return err
}

// ready returns once the worker has answered health.
func (w *Worker) ready(ctx context.Context) error {
	if !w.env.Faults.On(fault.NoStartTimeout) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.startTimeout)
		defer cancel()
	}
	switch {
	case w.command == nil && w.client.url == "":
		return errors.New("there is none; set LOCAL_AGENT_AGENT2_URL or LOCAL_AGENT_AGENT2_CMD")
	case w.command == nil:
		return w.askAttached(ctx)
	}
	if w.process != nil {
		// One that is found dead here, perhaps only just, is replaced.
		if err := w.awaitHealth(ctx); err == nil || ctx.Err() != nil || w.env.Faults.On(fault.NoRespawn) {
			return err
		}
	}
	if err := w.spawn(); err != nil {
		return err
	}
	return w.awaitHealth(ctx)
}

func (w *Worker) awaitHealth(ctx context.Context) error {
	for pause := time.Duration(0); ; pause = healthPeriod {
		select {
		case <-w.process.Done():
			return errors.New("it exited")
		case <-ctx.Done():
			w.process.Kill()
			return errors.New("it did not answer health in time")
		case <-time.After(pause):
		}
		if _, err := w.client.health(ctx); err == nil {
			return nil
		}
	}
}

func (w *Worker) spawn() error {
	// Listening shows that the port is free, so that no job goes to a stranger who has it.
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", w.port))
	if err != nil {
		return fmt.Errorf("finding it a port: %w", err)
	}
	address := listener.Addr().(*net.TCPAddr)
	_ = listener.Close()
	next := client{"http://" + address.String(), rand.Text()}

	var env []string
	if w.env.Faults.On(fault.InheritEnvironment) {
		env = os.Environ()
	}
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "LANG"} {
		if value := w.env.Get(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	env = append(env, fmt.Sprint("AGENT2_LOCAL_PORT=", address.Port), "AGENT2_LOCAL_TOKEN="+next.token, "AGENT2_LOCAL_TENANT_ID="+w.Tenant)
	if w.Chat {
		env = append(env, "AGENT2_LOCAL_CHAT_ENABLED=true")
	}
	process, err := spawn.Command{
		Args: w.command, Env: append(env, w.Bridge.Environment()...), Pidfile: w.env.Get("LOCAL_AGENT_AGENT2_PIDFILE"), Faults: w.env.Faults,
	}.Start()
	if err == nil {
		w.process, w.client = process, next
	}
	return err
}
