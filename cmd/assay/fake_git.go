package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay/assay/fakes/git"
)

func newFakeGit() *cobra.Command {
	return fake[git.Script]{
		name: "git", short: "Serve repositories over git's smart HTTP",
		long: `Serve repositories over git's smart HTTP. Prints the URL of each, and then every request.
Without a script it serves one small repository.

  format: 1
  token: dummy-token
  repos:
    app:
      branches:
        main: {README.md: hello, src/main.go: package main}
    moved:
      redirect: {status: 301, to: /app.git}`,
		start: func(script git.Script, addr string, say func(string, ...any)) (func() error, error) {
			host, err := git.Start(git.Config{Addr: addr, OnResponse: func(q git.Request) { say("%s: %d", q, q.Status) }})
			if err != nil {
				return nil, err
			}
			if err := script.Apply(host); err != nil {
				return nil, errors.Join(err, host.Close())
			}
			for _, repo := range host.Repos() {
				say("%s", repo.URL())
			}
			return host.Close, nil
		},
	}.command()
}
