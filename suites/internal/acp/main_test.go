package acp

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/reference"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/vectors"
)

var catalog = check.NewCatalog(func(*vectors.Pack) []check.Suite { return []check.Suite{New(), Settlement()} })

// The test binary is also the worker, the reference, and the cheat in front of the reference.
func TestMain(m *testing.M) {
	runner.ServeIfWorker(catalog)
	switch {
	case len(os.Args) > 2 && os.Args[1] == "reference":
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		code := reference.Run(ctx, os.Args[2], os.Args[3:], reference.Stdio{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
		stop()
		os.Exit(code)
	case len(os.Args) > 2 && os.Args[1] == "cheat":
		cheats[os.Args[2]].serve()
	case len(os.Args) > 2 && os.Args[1] == "side":
		sideCallers[os.Args[2]].serve()
	case len(os.Args) > 1 && os.Args[1] == "reports-rejections":
		reportsRejections.serve()
	default:
		testenv.MostlyWaiting()
		goleak.VerifyTestMain(m)
	}
}
