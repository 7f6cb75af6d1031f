package suites_test

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/assay/assay/reference"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
)

// The test binary stands in for assay: it is the worker and the reference too.
func TestMain(m *testing.M) {
	runner.ServeIfWorker(suites.All)
	if len(os.Args) > 2 && os.Args[1] == "reference" {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		code := reference.Run(ctx, os.Args[2], os.Args[3:], reference.Stdio{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
		stop()
		os.Exit(code)
	}
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent())
}

func faultNames() []string {
	var names []string
	for _, fault := range reference.Faults() {
		names = append(names, fault.Name)
	}
	return names
}
