// Command assay checks from outside that a coding agent keeps its promises.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/assay/internal/console"
	_ "github.com/assay/assay/cmd/assay/internal/startup" // for its effect on garbage collection
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/version"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
)

// The exit codes, which the verdict of a run shares.
const (
	exitFailed    = 1
	exitBadInput  = 2
	exitUndecided = 3
)

func main() {
	runner.ServeIfWorker(suites.All)
	// Caught, and not ignored, because children would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := execute(ctx, os.Args[1:])
	stop()
	os.Exit(code)
}

// An exit ends the command with a code. Any other error is a mistake in the command's input.
type exit struct {
	code int
	// cause is nil when the command has said all there is to say.
	cause error
}

func (e exit) Error() string { return fmt.Sprint(e.cause) }

func exitWith(code int) error {
	if code == 0 {
		return nil
	}
	return exit{code: code}
}

// fromRunner tells the runner's own failures from the user's mistakes.
func fromRunner(err error) error {
	if _, mistake := errors.AsType[runner.InputError](err); mistake || err == nil {
		return err
	}
	return exit{exitUndecided, err}
}

func execute(ctx context.Context, args []string) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(console.NewStream(os.Stdout))
	root.SetErr(console.NewStream(os.Stderr))
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	e, ok := errors.AsType[exit](err)
	if !ok {
		e = exit{exitBadInput, err}
	}
	if e.cause != nil {
		fmt.Fprintln(root.ErrOrStderr(), "assay:", text.Printable(strings.TrimSpace(e.cause.Error())))
	}
	return e.code
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "assay",
		Short: "Check from outside that a coding agent keeps its promises",
		Long: `assay surrounds a coding agent with fakes, provokes it, and judges what really happened.
It needs no API key and no network.

Exit codes:
  0  every selected must check that applies passed, and at least one check passed
  1  a must check failed (with --strict, any check), the baseline is stale, or a file was rejected
  2  bad flags, a bad or unreadable file, or a selection that matches nothing that applies
  3  no violation, but a must check was inconclusive, the run was interrupted, or assay itself failed`,
		Version: version.Number, SilenceErrors: true, SilenceUsage: true,
	}
	root.SetVersionTemplate("assay {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(newRun(), newInit(), newDoctor(), newKeygen(), newMerge(), newDiff(), newReport(), newList(), newExplain(), newSelftest(), newRecord(), newReplay(), newShrink(), newExplore(), newShow(), newVerify(), newSettle(), newContract(), newFake(), newReference())
	addCompletions(root)
	return root
}
