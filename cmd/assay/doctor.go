package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay/assay/cmd/assay/internal/console"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
)

func newDoctor() *cobra.Command {
	var (
		opts  runner.Options
		tools bool
	)
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find out why a target cannot be checked",
		Long: `Say what this machine offers, then walk the controls of each section of a target, in the sandbox,
and say which step fails and why, and what the target file leaves untested.
Exit 0 if all is well, 3 if a step failed or no rejection can be tried, and 2 for a bad file.`,
		Example: "  assay doctor --target gemini\n  assay doctor --target my-agent.yaml",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := settleFlags(cmd.Flags(), &opts); err != nil {
				return err
			}
			view := &console.Doctor{Console: console.New(cmd.OutOrStdout()), ShowTools: tools}
			if err := runner.Examine(cmd.Context(), suites.All, opts, view.Finding); err != nil {
				return fromRunner(err)
			}
			if !view.Summary(nextCommand(cmd.Flags(), "run", opts.Target)) {
				return exitWith(exitUndecided)
			}
			return nil
		},
	}
	targetFlags(cmd.Flags(), &opts, "reference")
	cmd.Flags().BoolVar(&tools, "tools", false, "also print the schema of each tool that an agent offers the model")
	machineFlags(cmd.Flags(), &opts)
	return cmd
}

// nextCommand spells out another command on the target, with the flags that it will need again.
func nextCommand(flags *pflag.FlagSet, command, target string) string {
	words := []string{"assay", command}
	if target != "" {
		words = append(words, "--target", target)
	}
	for _, name := range []string{"contract", "fault", "sandbox", "image", "time-scale"} {
		if flags.Changed(name) {
			words = append(words, "--"+name, flags.Lookup(name).Value.String())
		}
	}
	return text.Command(words...)
}
