package main

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"assay": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		// exits CODE COMMAND... runs a command and requires its exit code.
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			if got := strconv.Itoa(exitCode(ts.Exec(args[1], args[2:]...))); got != args[0] {
				ts.Fatalf("exit code %s, want %s", got, args[0])
			}
		},
	}})
}

func exitCode(err error) int {
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return failure.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}
