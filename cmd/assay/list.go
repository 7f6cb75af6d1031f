package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/reference"
	"github.com/assay/assay/report"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

func checksOf(selected []check.Suite) []check.Check {
	var checks []check.Check
	for _, suite := range selected {
		checks = append(checks, suite.Checks...)
	}
	return checks
}

func newList() *cobra.Command {
	var (
		by       report.Selection
		asJSON   bool
		contract string
	)
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the checks",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			selected, err := check.Select(suites.All, contract, by)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, checksOf(selected))
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, c := range checksOf(selected) {
				fmt.Fprintf(table, "%s\t%s\t%s\n", c.ID, c.Level, c.Requirement)
			}
			return table.Flush()
		},
	}
	selectionFlags(cmd.Flags(), &by)
	contractFlag(cmd.Flags(), &contract)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of {id, suite, level, requirement, basis, faults, fix, slow}")
	return cmd
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func newExplain() *cobra.Command {
	return &cobra.Command{
		Use:     "explain CHECK",
		Short:   "Say what a check requires, on what basis, and how to meet it",
		Example: "  assay explain workspace.redirect.other-port",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			all := check.Suites(suites.All, vectors.Builtin())
			checks := checksOf(all)
			i := slices.IndexFunc(checks, func(c check.Check) bool { return c.ID == args[0] })
			if i < 0 && results.IsUsers(args[0]) {
				return fmt.Errorf("%q comes from a policy, a scenario or a search; \"assay show DIR CHECK\" explains it from its run", args[0])
			} else if i < 0 {
				return fmt.Errorf("there is no check %q; %s", args[0], check.HintID(args[0], check.IDs(all)))
			}
			c, out := checks[i], cmd.OutOrStdout()
			fmt.Fprintf(out, "%s  (%s)\n%s\n\nBasis: %s\nFix:   %s\n", c.ID, c.Level, c.Requirement, c.Basis, c.Fix)
			fmt.Fprintf(out, "Severity: %s\n", results.RiskWords(results.RiskOf(c.ID, c.Level)))
			if needs := c.Needs.String(); needs != "" {
				fmt.Fprintf(out, "Needs: %s, in the target file\n", needs)
			}
			fmt.Fprintln(out, "\nSeen to fail under these faults of the reference:")
			for _, fault := range reference.Faults() {
				if slices.Contains(c.Faults, fault.Name) {
					fmt.Fprintf(out, "  %s, which switches off: %s\n", fault.Name, fault.Guard)
				}
			}
			fmt.Fprintf(out, "\nWatch it fail: assay run --check %s --fault %s\n", c.ID, c.Faults[0])
			return nil
		},
	}
}
