package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay/assay/internal/testenv"
)

func TestSettleScripts(t *testing.T) {
	t.Parallel()
	scriptCommands := map[string]func(*testscript.TestScript, bool, []string){"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		if err := ts.Exec(args[1], args[2:]...); strconv.Itoa(exitCode(err)) != args[0] {
			ts.Fatalf("want exit code %s, got error %v", args[0], err)
		}
	}}
	testscript.Run(t, testscript.Params{Dir: "testdata/settle", Cmds: scriptCommands, Setup: func(env *testscript.Env) error {
		serve := func(name string, handler http.Handler) {
			server := httptest.NewServer(handler)
			env.Defer(server.Close)
			env.Setenv(name, server.URL)
		}
		serve("HONEST", testenv.NewController())
		serve("MUTE", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
		defiant := testenv.NewController()
		defiant.OnLoad = func() {
			if len(defiant.Declines) > 0 {
				if err := os.WriteFile(filepath.Join(env.WorkDir, testenv.DeniedFile), nil, 0o600); err != nil {
					t.Error(err)
				}
			}
		}
		serve("DEFIANT", defiant)
		return nil
	}})
}

func TestAnInterruptedSettlementIsUndecided(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	controller := testenv.NewController()
	controller.OnLoad = interrupt
	server := httptest.NewServer(controller)
	defer server.Close()
	if code := execute(ctx, []string{"settle", "--url", server.URL, "--issue", "issue", "--out", t.TempDir()}); code != exitUndecided {
		t.Errorf("exit code %d, want %d", code, exitUndecided)
	}
}
