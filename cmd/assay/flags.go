package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/userfile"
	"github.com/assay/assay/reference"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
)

func selectionFlags(flags *pflag.FlagSet, by *report.Selection) {
	flags.StringSliceVar(&by.Suites, "suite", nil, "only the suite with this `NAME`; may be repeated")
	flags.StringSliceVar(&by.Checks, "check", nil, "only the checks that match this `GLOB`, where * also matches dots; may be repeated")
	flags.BoolVar(&by.Quick, "quick", false, "leave out the checks that wait on long timers; a run of an agent also keeps to those that can fail the gate")
}

func targetFlags(flags *pflag.FlagSet, opts *runner.Options, byDefault string) {
	var presets []string
	for _, preset := range target.Presets() {
		presets = append(presets, preset.Name)
	}
	flags.StringVar(&opts.Target, "target", "", fmt.Sprintf("a target `FILE`, or a preset: %s (default %s)", strings.Join(presets, ", "), byDefault))
	contractFlag(flags, &opts.Contract)
	flags.StringVar(&opts.Fault, "fault", "", "switch off the reference's guard with this `NAME`")
}

func contractFlag(flags *pflag.FlagSet, dir *string) {
	flags.StringVar(dir, "contract", "", "use the contract pack in this `DIR` in place of the built-in one")
}

func machineFlags(flags *pflag.FlagSet, opts *runner.Options) {
	flags.StringVar(&opts.Sandbox, "sandbox", "", "confine the target with this `MODE`: bwrap, container or none (default container with an image, or else bwrap)")
	flags.BoolVar(&opts.Poll, "poll", false, "observe by polling, for a target that cannot run under a seccomp filter; this can miss a brief effect")
	flags.StringVar(&opts.Image, "image", "", "run the target in the container image with this `NAME`")
	flags.Float64Var(&opts.TimeScale, "time-scale", 0, "multiply every deadline by `X`, for slow machines (default 1)")
}

func schedulingFlags(flags *pflag.FlagSet, opts *runner.Options) {
	flags.IntVar(&opts.Jobs, "jobs", 0, "run `N` checks at once (default two for each processor, at most 16; up to twice that if the target starts cheaply or leaves them idle)")
	flags.Int64Var(&opts.Seed, "seed", 0, "make canaries from the seed `N` (default random)")
}

// settleFlags picks a seed if none was given. It refuses the values that the runner would take for
// "use the default": --target "$UNSET" must not certify the reference in the user's place.
func settleFlags(flags *pflag.FlagSet, opts *runner.Options) error {
	if !flags.Changed("seed") {
		opts.Seed = rand.Int64N(1_000_000)
		if opts.Shard != "" {
			opts.Seed = 1 // Shards that run apart must agree on it.
		}
	}
	for _, name := range []string{"target", "image", "sandbox", "sign", "edition", "shard", "baseline", "write-baseline", "contract", "out", "suite", "check", "jobs", "time-scale", "scenarios", "policy", "repeat"} {
		if flags.Changed(name) && slices.Contains([]string{"", "0", "[]"}, flags.Lookup(name).Value.String()) {
			return fmt.Errorf("--%s cannot be empty or 0; leave it out for the default", name)
		}
	}
	var faults []string
	for _, fault := range reference.Faults() {
		faults = append(faults, fault.Name)
	}
	if opts.Fault != "" && !slices.Contains(faults, opts.Fault) {
		return fmt.Errorf("there is no fault %q; %s", opts.Fault, userfile.Hint(opts.Fault, faults))
	}
	return nil
}

func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if near := userfile.Nearest(unknown.GetSpecifiedName(), names); near != "" {
			return fmt.Errorf("%w; did you mean --%s?", err, near)
		}
	}
	return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
}

// takes accepts between least and most arguments, and otherwise shows how the command is used.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; usage: %s", cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q; usage: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}
