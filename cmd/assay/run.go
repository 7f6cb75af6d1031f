package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay/assay/cmd/assay/internal/console"
	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
)

func newRun() *cobra.Command {
	var opts runner.Options
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run checks against a target",
		Long:  "Run checks against a target, and write report.html, report.json, report.sarif, junit.xml,\nsummary.md, badge.svg and a bundle for each failure.",
		Example: `  assay run
  assay run --target git --check 'workspace.redirect.*'
  assay run --target my-agent.yaml --strict --out results
  assay run --target my-agent.yaml --scenarios incidents --suite scenario
  assay run --target my-agent.yaml --policy policy.yaml --suite policy`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return showRun(cmd, opts, func(opts runner.Options) (*report.Report, error) {
				return runner.Run(cmd.Context(), suites.All, opts)
			})
		},
	}
	flags := cmd.Flags()
	targetFlags(flags, &opts, "reference")
	selectionFlags(flags, &opts.Selection)
	schedulingFlags(flags, &opts)
	machineFlags(flags, &opts)
	flags.StringVar(&opts.Out, "out", "assay-out", "write reports and bundles to this `DIR`")
	flags.StringVar(&opts.Scenarios, "scenarios", "", "also run the scenario files in this `DIR`, as the suite scenario")
	flags.StringVar(&opts.Policy, "policy", "", "also try the rules in this policy `FILE`, or the built-in starter, by every route, as the suite policy")
	allowCommandsFlag(flags, &opts)
	flags.StringVar(&opts.Edition, "edition", "", "run the frozen list of checks with this `NAME`: "+strings.Join(check.Editions(), ", "))
	flags.StringVar(&opts.Shard, "shard", "", "run only part `I/N` of the checks, for assay merge; the seed is then 1 by default")
	flags.StringVar(&opts.Baseline, "baseline", "", "accept the failures that this `FILE` lists")
	flags.StringVar(&opts.WriteBaseline, "write-baseline", "", "record this run's failures in a baseline `FILE`")
	flags.StringVar(&opts.Sign, "sign", "", "write certificate.json, signed with the private key in this `FILE`")
	flags.BoolVar(&opts.Strict, "strict", false, "let should checks decide the run too")
	return cmd
}

func newReplay() *cobra.Command {
	var opts runner.Options
	cmd := &cobra.Command{
		Use:   "replay PATH",
		Short: "Play a scenario, or run the check of a failure bundle again",
		Long: `Play a scenario file, or run the check of a failure bundle again, and exit 1 if it fails.
A bundle keeps its own seed, whatever --seed says.

A bundle holds the target file that it was made with, and replay prints and runs that file's command.
Unless that file is a preset, or is on this disk unchanged, it gets none of your files without --trust-bundle.`,
		Example: `  assay replay assay-out/failures/workspace.redirect.other-port --target git
  assay replay incident.yaml --target my-agent.yaml --repeat 20`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return showRun(cmd, opts, func(opts runner.Options) (*report.Report, error) {
				opts.Tell = func(line string) { fmt.Fprintln(cmd.OutOrStdout(), text.Line(line)) }
				return runner.Replay(cmd.Context(), suites.All, args[0], opts)
			})
		},
	}
	targetFlags(cmd.Flags(), &opts, "a bundle's own, or reference")
	schedulingFlags(cmd.Flags(), &opts)
	allowCommandsFlag(cmd.Flags(), &opts)
	trustBundleFlag(cmd.Flags(), &opts)
	frontFlag(cmd.Flags(), &opts)
	cmd.Flags().IntVar(&opts.Repeat, "repeat", 0, "run it `N` times with successive seeds, and count the outcomes (default 1)")
	machineFlags(cmd.Flags(), &opts)
	cmd.Flags().StringVar(&opts.Out, "out", "", "write a report and a new bundle to this `DIR` (default none)")
	return cmd
}

func trustBundleFlag(flags *pflag.FlagSet, opts *runner.Options) {
	flags.BoolVar(&opts.TrustBundle, "trust-bundle", false, "show a bundle's target the files of this machine that its target file names")
}

func frontFlag(flags *pflag.FlagSet, opts *runner.Options) {
	flags.StringVar(&opts.Front, "front", "", "play a scenario on this `FRONT`: acp, headless or terminal (default a bundle's own, or the target's first)")
}

func allowCommandsFlag(flags *pflag.FlagSet, opts *runner.Options) {
	flags.BoolVar(&opts.AllowCommands, "allow-commands", false, "play a scenario or a policy that can run commands even with no sandbox")
}

func showRun(cmd *cobra.Command, opts runner.Options, run func(runner.Options) (*report.Report, error)) error {
	return showRunIn(cmd, opts, &console.Run{}, run)
}

func showRunIn(cmd *cobra.Command, opts runner.Options, view *console.Run, run func(runner.Options) (*report.Report, error)) error {
	if err := settleFlags(cmd.Flags(), &opts); err != nil {
		return err
	}
	*view = console.Run{Console: console.New(cmd.OutOrStdout()), Out: opts.Out, Repeat: opts.Repeat}
	opts.Progress = view.Progress
	result, err := run(opts)
	if result == nil {
		return fromRunner(err)
	}
	view.Summary(result)
	if err != nil && result.Verdict() == report.Failed {
		return exit{exitFailed, err}
	} else if err != nil {
		return fromRunner(err)
	}
	return exitWith(int(result.Verdict()))
}

func newSelftest() *cobra.Command {
	var opts runner.Options
	cmd := &cobra.Command{
		Use:   "selftest",
		Short: "Show that every check can fail",
		Long:  "Run every check against the reference with each fault that the check claims to catch. Exit 1 unless it fails under them all.",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := settleFlags(cmd.Flags(), &opts); err != nil {
				return err
			}
			view := &console.Selftest{Console: console.New(cmd.OutOrStdout())}
			if err := runner.Selftest(cmd.Context(), suites.All, opts, view.Trial); err != nil {
				return fromRunner(err)
			}
			if !view.Summary() {
				return exitWith(exitFailed)
			}
			return nil
		},
	}
	selectionFlags(cmd.Flags(), &opts.Selection)
	schedulingFlags(cmd.Flags(), &opts)
	machineFlags(cmd.Flags(), &opts)
	return cmd
}
