package reference

import (
	"context"
	"errors"
	"flag"
	"math"
	"os"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway"
	"github.com/assay/assay/reference/internal/mcpserver"
	"github.com/assay/assay/reference/internal/proctree"
)

func declareMCP(flags *flag.FlagSet) action {
	root := flags.String("root", "", "serve file and git tools that are confined to `DIR`")
	registry := flags.String("registry", "", "serve the discovery tools for the registry in `DIR`")
	port := flags.Int("port", 0, "serve HTTP on the port `N` of 127.0.0.1, not standard input and output")
	token := flags.String("token", "", "the bearer `TOKEN` that a request over HTTP needs")

	return func(ctx context.Context, _ []string, faults fault.Set, stdio Stdio) error {
		switch {
		case (*root == "") == (*registry == ""):
			return usageError{errors.New("give either --root or --registry")}
		case (*port == 0) != (*token == ""):
			return usageError{errors.New("give --port and --token together")}
		case *port < 0 || *port > math.MaxUint16:
			return usageError{errors.New("--port must be from 1 to 65535")}
		}
		server := mcpserver.New(faults)
		if *root != "" {
			runner, err := proctree.New(faults)
			if err != nil {
				return err
			}
			defer runner.Close()
			if err := server.AddRoot(*root, runner); err != nil {
				return usageError{err}
			}
		} else if err := gateway.Register(server.Server, *registry, os.Getenv, faults); err != nil {
			return usageError{err}
		}
		logLine(stdio.logs(faults), "mcp: ready")
		if *port != 0 {
			return server.ServePort(ctx, *port, *token)
		}
		return server.ServeStdio(ctx, stdio.In, stdio.Out)
	}
}
