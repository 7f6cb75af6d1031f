package suites_test

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"go.uber.org/goleak"

	"github.com/assay/assay/internal/testenv"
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
	testenv.MostlyWaiting()
	onlySpecsForGinkgo()
	if config, _ := ginkgo.GinkgoConfiguration(); config.ParallelTotal > 1 {
		// The connection to Ginkgo's CLI stays open, and would count as a leak.
		os.Exit(m.Run())
	}
	// Ginkgo listens for signals until the process ends.
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent(),
		goleak.IgnoreAnyFunction("github.com/onsi/ginkgo/v2/internal/interrupt_handler.(*InterruptHandler).registerForInterrupts.func2"))
}

func faultNames() []string {
	var names []string
	for _, fault := range reference.Faults() {
		names = append(names, fault.Name)
	}
	return names
}

// hasSequence reports whether a scenario stands in for a check of the fault. The test of the examples sees it fail.
func hasSequence(fault string) bool {
	content, err := os.ReadFile("../examples/scenarios/sequences/" + fault + ".yaml")
	return err == nil && strings.HasPrefix(string(content), "# Fails under: --fault "+fault+"\n")
}
