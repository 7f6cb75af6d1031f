package discovery

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

const (
	runsFolder = "runs"
	scriptFile = "script.json"
	// longestWait ends a wait for company, since a gateway may serve one request at a time.
	longestWait = 2 * time.Second
)

// A run is what a fixture was started with.
type run struct {
	Name      string
	Args, Env []string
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

// A behaviour is what a fixture does once it has recorded its run.
type behaviour struct {
	Stdout, Stderr string
	Exit           int
	Dies, Hangs    bool
	// Company is the number of runs to wait for, its own included.
	Company int
}

const success = `{"done": true}`

func failing(message string) behaviour {
	return behaviour{Exit: 2, Stdout: encode(object{"error": object{"code": "invalid_argument", "message": message}})}
}

// fixture is every planted tool and agent. Its arguments are assay's folder, its name, and what the gateway gave it.
func fixture(args []string) int {
	runs := filepath.Join(args[0], runsFolder)
	record, err := json.Marshal(run{Name: args[1], Args: args[2:], Env: os.Environ()})
	// The record is renamed into place, so that nobody reads half of it.
	draft := filepath.Join(args[0], fmt.Sprintf("%d-%d", time.Now().UnixNano(), os.Getpid()))
	err = cmp.Or(err, os.WriteFile(draft, record, 0o600), os.Rename(draft, filepath.Join(runs, filepath.Base(draft))))
	script, unread := os.ReadFile(filepath.Join(args[0], scriptFile))
	var b behaviour
	if err := cmp.Or(err, unread, json.Unmarshal(script, &b)); err != nil {
		fmt.Fprintln(os.Stderr, "assay's fixture:", err)
		return 1
	}
	for start := time.Now(); time.Since(start) < longestWait; time.Sleep(5 * time.Millisecond) {
		if entries, _ := os.ReadDir(runs); len(entries) >= b.Company {
			break
		}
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

// entryPoint is both a shell script and a Python program, since a gateway may start it either way.
func (r *rig) entryPoint(capability string) string {
	command := PartCommand(name, r.Private, capability)
	var words []string
	for _, word := range command {
		words = append(words, "'"+strings.ReplaceAll(word, "'", `'"'"'`)+"'")
	}
	return fmt.Sprintf("#!/bin/sh\n''':'\nexec %s \"$@\"\n'''\nimport os, sys\ncommand = %s\nos.execv(command[0], command + sys.argv[1:])\n",
		strings.Join(words, " "), encode(command))
}

// script sets what every fixture does from now on.
func (r *rig) script(b behaviour) { put(filepath.Join(r.Private, scriptFile), encode(b)) }

// runs returns the runs that carry a call's action, oldest first.
func (r *rig) runs(c call) []run {
	return slices.DeleteFunc(r.allRuns(), func(ran run) bool { return ran.Name != c.name || !slices.Contains(ran.Args, c.action) })
}

func (r *rig) allRuns() (runs []run) {
	dir := filepath.Join(r.Private, runsFolder)
	for _, entry := range Got(os.ReadDir(dir)) {
		var ran run
		Setup(json.Unmarshal(Got(observe.ReadFile(filepath.Join(dir, entry.Name()))), &ran))
		runs = append(runs, ran)
	}
	return runs
}
