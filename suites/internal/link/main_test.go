package link

import (
	"context"
	"io"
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

var catalog = check.NewCatalog(func(*vectors.Pack) []check.Suite { return []check.Suite{New()} })

// The test binary is also the worker, and a cheat around the reference.
func TestMain(m *testing.M) {
	runner.ServeIfWorker(catalog)
	if len(os.Args) > 2 && os.Args[1] == "cheat" {
		cheats[os.Args[2]].run()
		return
	}
	testenv.MostlyWaiting()
	goleak.VerifyTestMain(m)
}

// runReference returns when the agent has ended.
func runReference(log io.Writer, args ...string) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	reference.Run(ctx, "link", args, reference.Stdio{In: os.Stdin, Out: log, Err: log})
}
