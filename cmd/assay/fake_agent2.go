package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/fakes/agent2"
)

func newFakeAgent2() *cobra.Command {
	return fake[agent2.Script]{
		name: "agent2", short: "Be the worker of a local agent",
		long: `Be the worker of a local agent. Prints its URL, and then every request.
An agent can also spawn it: what the script leaves out comes from the AGENT2_* variables.

  format: 1
  token: dummy-token
  kinds: [fix, implement, chat]
  scenario: approval
  bridge: {llm_url: "http://127.0.0.1:7001/v1", token: dummy-callback-token}

Without a scenario, a job whose request is the name of one gets that one:
  ` + strings.Join(agent2.ScenarioNames(), "\n  "),
		start: func(script agent2.Script, addr string, say func(string, ...any)) (func() error, error) {
			cfg, err := script.Config(os.Getenv)
			if err != nil {
				return nil, err
			}
			cfg.Addr = cmp.Or(cfg.Addr, addr)
			cfg.OnRequest = func(q agent2.Request) { say("%s %s", q.Method, q.Path) }
			cfg.OnCrash = func() { os.Exit(exitFailed) }
			worker, err := agent2.Start(cfg)
			if err != nil {
				return nil, err
			}
			say("%s", worker.URL())
			return worker.Close, nil
		},
	}.command()
}
