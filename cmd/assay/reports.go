package main

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/assay/internal/console"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
)

func newMerge() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "merge SHARD...",
		Short: "Put the reports of a run's shards together",
		Long: `Put the reports of a run's shards together, and exit as the whole run would have.
A SHARD is the --out of one assay run --shard I/N. A missing, doubled or mismatched shard is refused.`,
		Args: takes(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, shards []string) error {
			whole, err := runner.Merge(shards, out)
			if err != nil {
				return fromRunner(err)
			}
			view := &console.Run{Console: console.New(cmd.OutOrStdout()), Out: out}
			for _, c := range whole.Checks {
				if c.Status != report.Pass {
					view.Progress(runner.Event{Report: whole, Ended: &c})
				}
			}
			view.Summary(whole)
			return exitWith(int(whole.Verdict()))
		},
	}
	cmd.Flags().StringVar(&out, "out", "assay-out", "write the whole report and its bundles to this `DIR`")
	return cmd
}

func newDiff() *cobra.Command {
	return &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two reports",
		Long:  "List each check whose status differs between two reports, and each host that NEW added or dropped.\nExit 1 if one fails in NEW that did not in OLD, or if a must check passed in OLD and is skipped, inconclusive or in error in NEW.",
		Args:  takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			before, err := results.ReadReport(args[0])
			if err != nil {
				return err
			}
			after, err := results.ReadReport(args[1])
			if err != nil {
				return err
			}
			changes, newFailures, lost := results.Diff(before.Report, after.Report), 0, 0
			for _, change := range changes {
				fmt.Fprintln(cmd.OutOrStdout(), text.Line(change.String()))
				if change.After == report.Fail {
					newFailures++
				} else if change.Lost {
					lost++
				}
			}
			for _, line := range results.DiffNetwork(before.Network, after.Network) {
				fmt.Fprintln(cmd.OutOrStdout(), text.Line(line))
			}
			counts := text.Count(len(changes), "difference") + ", " + text.Count(newFailures, "new failure")
			if lost > 0 {
				counts += ", " + text.Count(lost, "must check") + " no longer shown to hold"
			}
			fmt.Fprintln(cmd.OutOrStdout(), counts)
			return exitWith(min(newFailures+lost, exitFailed))
		},
	}
}
