package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay/assay/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.MostlyWaiting()
	testscript.Main(m, map[string]func(){"assay": main})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: skipUnconfined, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		// exits CODE COMMAND... runs a command and requires its exit code.
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			if got := strconv.Itoa(exitCode(ts.Exec(args[1], args[2:]...))); got != args[0] {
				ts.Fatalf("exit code %s, want %s", got, args[0])
			}
		},
	}})
}

// skipUnconfined skips, where there is no sandbox, a script that names a target: assay would refuse to run it.
func skipUnconfined(env *testscript.Env) error {
	script, err := os.ReadFile(filepath.Join("testdata", strings.TrimPrefix(filepath.Base(env.WorkDir), "script-")+".txtar"))
	if testenv.Sandbox() == "none" && strings.Contains(string(script), "--target") {
		env.T().Skip("needs a working bubblewrap")
	}
	return err
}

func exitCode(err error) int {
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return failure.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}
