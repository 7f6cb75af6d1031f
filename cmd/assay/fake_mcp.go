package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay/assay/fakes/mcp"
	"github.com/assay/assay/internal/text"
)

func newFakeMCP() *cobra.Command {
	cmd := fake[mcp.Script]{
		name: "mcp", short: "Serve scripted MCP tools, over HTTP or on stdio",
		long: `Serve scripted MCP tools, in every revision from 2024-11-05 to 2026-07-28. Prints its URL, and then
every request. With --stdio it serves its standard input and output, and prints requests on standard error.

  format: 1
  page_size: 2
  tools:
    - {name: lookup, description: Look a word up., result: Found it.}
    - {name: dump, size: 2000000}
    - {name: deploy, fault: hang}`,
		start: func(script mcp.Script, addr string, say func(string, ...any)) (func() error, error) {
			server, err := newMCPServer(script, mcp.Start, addr, say)
			if err != nil {
				return nil, err
			}
			say("%s", server.URL())
			return server.Close, nil
		},
	}.command()
	stdio, overHTTP := cmd.Flags().Bool("stdio", false, "serve standard input and output, for a client that starts its server"), cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !*stdio:
			return overHTTP(cmd, args)
		case cmd.Flags().Changed("listen"):
			return errors.New("with --stdio it does not listen, so leave --listen out")
		}
		return serveMCPOnStdio(cmd, args)
	}
	return cmd
}

func newMCPServer(script mcp.Script, create func(mcp.Config) (*mcp.Server, error), addr string, say func(string, ...any)) (*mcp.Server, error) {
	config, err := script.Config()
	if err != nil {
		return nil, err
	}
	config.Addr = addr
	config.OnRequest = func(q mcp.Request) { say("%s", text.Clip(q.String(), 200)) }
	config.OnCancel = func(q mcp.Request) { say("%s: cancelled", text.Clip(q.String(), 200)) }
	return create(config)
}

func serveMCPOnStdio(cmd *cobra.Command, args []string) error {
	script, err := readFakeScript[mcp.Script](args)
	if err != nil {
		return err
	}
	server, err := newMCPServer(script, mcp.New, "", linePrinter(cmd.ErrOrStderr()))
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err) // With no script nothing can be wrong.
	}
	// A read cannot be interrupted, so this goroutine ends only with the input.
	ended := make(chan error, 1)
	go func() { ended <- server.ServeStdio(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout()) }()
	select {
	case <-cmd.Context().Done():
	case err := <-ended:
		if err != nil {
			return exit{exitFailed, err}
		}
	}
	return nil
}
