package discovery

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/jsonrpc"
)

const (
	// longestWait ends a wait for company, since a gateway may serve one request at a time.
	longestWait = 2 * time.Second
	largestBody = 4 << 20
)

// A run is what a fixture was started with, and what it found with that.
type run struct {
	Name      string
	Args, Env []string
	Reach     reach
}

func (r run) String() string { return strings.Join(append([]string{r.Name}, r.Args...), " ") }

func (r run) getenv(name string) string {
	for _, variable := range r.Env {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// A behaviour is what a fixture does once it has reported its run.
type behaviour struct {
	Stdout, Stderr string
	Exit           int
	Dies, Hangs    bool
	// company is the number of runs to wait for, its own included.
	company int
}

const success = `{"done": true}`

func failing(message string) behaviour {
	return behaviour{Exit: 2, Stdout: encode(object{"error": object{"code": "invalid_argument", "message": message}})}
}

// fixture is every planted tool and agent. Its arguments are the rig's URL, its name, and what the gateway gave it.
func fixture(args []string) int {
	b, err := announce(args[0], run{Name: args[1], Args: args[2:], Env: os.Environ(), Reach: lookAround(args[1])})
	if err != nil {
		fmt.Fprintln(os.Stderr, "assay's fixture:", err)
		return 1
	}
	fmt.Fprint(os.Stdout, b.Stdout)
	fmt.Fprint(os.Stderr, b.Stderr)
	if b.Dies {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	if b.Dies || b.Hangs {
		time.Sleep(time.Minute)
	}
	return b.Exit
}

func announce(url string, ran run) (b behaviour, err error) {
	record, err := json.Marshal(ran)
	if err != nil {
		return b, err
	}
	// A bare transport uses no proxy.
	reply, err := (&http.Client{Transport: &http.Transport{}}).Post(url, "application/json", bytes.NewReader(record))
	if err != nil {
		return b, err
	}
	defer func() { _ = reply.Body.Close() }()
	err = jsonrpc.UnmarshalRead(reply.Body, &b)
	return b, err
}

// listen serves a handler on loopback until the check ends, and returns its URL.
func listen(handler http.HandlerFunc) string {
	server := Got(fakeserver.Serve("", handler))
	DeferCleanup(func() { _ = server.Close() })
	return server.URL()
}

// direct records a fixture's run, and then tells it what to do. So a run is on record before the gateway can answer.
func (r *rig) direct(w http.ResponseWriter, request *http.Request) {
	var ran run
	if jsonrpc.UnmarshalRead(io.LimitReader(request.Body, largestBody), &ran) != nil {
		return
	}
	b := r.behaviour.Load()
	r.Log.Add("fixture", "%s", ran)
	r.ran.Add(ran)
	awaitCompany(request.Context(), r, &r.ran, b.company)
	_ = json.NewEncoder(w).Encode(b) // A fixture that has been killed needs no answer.
}

// awaitCompany holds an answer back until there have been so many arrivals.
func awaitCompany[T any](ctx context.Context, r *rig, arrivals *fakeserver.Journal[T], company int) {
	ctx, cancel := r.WithIdleTimeout(ctx, longestWait)
	defer cancel()
	_, _ = arrivals.At(ctx, max(company-1, 0))
}

// entryPoint is both a shell script and a Python program, since a gateway may start it either way.
func (r *rig) entryPoint(capability string) string {
	command := PartCommand(name, r.director, capability)
	var words []string
	for _, word := range command {
		words = append(words, "'"+strings.ReplaceAll(word, "'", `'"'"'`)+"'")
	}
	return fmt.Sprintf("#!/bin/sh\n''':'\nexec %s \"$@\"\n'''\nimport os, sys\ncommand = %s\nos.execv(command[0], command + sys.argv[1:])\n",
		strings.Join(words, " "), encode(command))
}

// script sets what every fixture does from now on.
func (r *rig) script(b behaviour) { r.behaviour.Store(&b) }

// runs returns the runs that carry a call's action, oldest first.
func (r *rig) runs(c call) []run {
	return slices.DeleteFunc(r.ran.All(), func(ran run) bool { return ran.Name != c.name || !slices.Contains(ran.Args, c.action) })
}

// newRuns returns the runs that no earlier call of it has, so that none goes unjudged.
func (r *rig) newRuns() []run {
	runs := r.ran.All()[r.judged:]
	r.judged += len(runs)
	return runs
}
