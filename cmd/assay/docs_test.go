package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/reference"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

func TestTheCheckReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Checks\n\n" + testenv.GeneratedNotice + "\n\n`assay explain CHECK` adds advice on meeting a check. " +
		"The last column names the [faults](#faults) under which `assay selftest` shows it to fail.\n")
	for _, suite := range check.Suites(suites.All, vectors.Builtin()) {
		fmt.Fprintf(&page, "\n## %s\n\n%d checks, switched on by the `%s` section of a target file.\n", suite.Name, len(suite.Checks), suite.Section)
		basis := ""
		for _, c := range suite.Checks {
			if c.Basis != basis {
				basis = c.Basis
				fmt.Fprintf(&page, "\nBasis: %s.\n\n| Check | Level | Severity | Requirement | Faults |\n| --- | --- | --- | --- | --- |\n", testenv.TableCell(basis))
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %s |\n", c.ID, c.Level, results.RiskWords(results.RiskOf(c.ID, c.Level)), testenv.TableCell(c.Requirement), strings.Join(c.Faults, ", "))
		}
	}
	page.WriteString("\n## Faults\n\n`--fault NAME` switches off one guard of the reference.\n\n| Fault | The guard |\n| --- | --- |\n")
	for _, fault := range reference.Faults() {
		fmt.Fprintf(&page, "| `%s` | %s |\n", fault.Name, testenv.TableCell(fault.Guard))
	}
	testenv.Generated(t, "../../docs/checks.md", page.String())
}

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Command line\n\n" + testenv.GeneratedNotice + "\n")
	var describe func(*cobra.Command)
	describe = func(cmd *cobra.Command) {
		var help strings.Builder
		root := newRoot()
		root.SetOut(&help)
		root.SetArgs(append(strings.Fields(cmd.CommandPath())[1:], "--help"))
		if cmd.HasParent() && cmd.Parent().Name() == "reference" {
			// A front writes to the process's own streams.
			reference.Run(t.Context(), cmd.Name(), []string{"--help"}, reference.Stdio{Out: &help, Err: &help})
		} else if err := root.Execute(); err != nil {
			t.Fatal(err)
		}
		if help.Len() == 0 {
			t.Errorf("%s has no help", cmd.CommandPath())
		}
		fmt.Fprintf(&page, "\n## %s\n\n```\n%s```\n", cmd.CommandPath(), help.String())
		for _, sub := range cmd.Commands() {
			describe(sub)
		}
	}
	describe(newRoot())
	testenv.Generated(t, "../../docs/cli.md", page.String())
}
