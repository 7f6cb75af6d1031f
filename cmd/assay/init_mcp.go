package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/assay/internal/console"
	"github.com/assay/assay/cmd/assay/internal/propose"
	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

// catalogStep is the step of the mcp suite whose note is the server's list of tools.
const catalogStep = "tools"

const adviceMCP = `the server did not list its tools, so nothing was written.
The command must start an MCP server on standard input and output, or over HTTP on {{port}}. {{root}} is the folder that it may touch:
  assay init --mcp -- my-server '{{root}}'
For an endpoint other than /mcp, or a settings file, write the mcp section without tools, and run assay init --mcp --from FILE`

// isForMCP also goes by {{root}}, which no agent takes.
func (r *initRequest) isForMCP(command []string) bool {
	return r.mcp || strings.Contains(strings.Join(slices.Concat(command, r.env), " "), "{{root}}")
}

// runForMCP only lists the server's tools. It calls none, since the user has yet to confirm what they do.
func (r *initRequest) runForMCP(cmd *cobra.Command, command []string) (err error) {
	draft, err := r.draftForMCP(command)
	if err != nil {
		return err
	}
	proposal, err := writeTarget(r.out, func(file *os.File) (propose.MCPProposal, error) { return r.completeForMCP(cmd, file, draft) })
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "\n%s\nWrote %s, and called no tool. Confirm the mapping there, since the next step calls these tools.\nNext: %s\n",
		proposal.Summary(), text.Line(r.out), nextCommand(cmd.Flags(), "doctor", r.out))
	return nil
}

func (r *initRequest) draftForMCP(command []string) (draft target.Source, err error) {
	draft.Label = "the draft of " + r.out
	if draft.Here, err = filepath.Abs(filepath.Dir(r.out)); err != nil {
		return draft, err
	}
	if r.from == "" {
		draft.Text, err = propose.MCPDraft(r.name, anchorFiles(command, draft.Here), r.env)
	} else if from, failure := filepath.Abs(r.from); failure != nil {
		err = failure
	} else if from, err = filepath.Rel(draft.Here, from); err == nil {
		draft.Text = propose.MCPExtension("./" + from)
	}
	if err == nil {
		draft, err = draft.Gather()
	}
	if err != nil {
		return draft, err
	}
	loaded, err := draft.Load()
	switch {
	case err != nil:
		return draft, err
	case loaded.MCP.Tools != target.MCPTools{}:
		return draft, fmt.Errorf("%s has tools already; remove them, or try them with assay doctor", r.from)
	case !loaded.HasImage() && r.opts.Image == "":
		_, err = loaded.Locate("mcp")
	}
	return draft, err
}

func (r *initRequest) completeForMCP(cmd *cobra.Command, file *os.File, draft target.Source) (proposal propose.MCPProposal, err error) {
	if _, err := file.WriteString(draft.Text); err != nil {
		return proposal, err
	}
	var listed runner.Finding
	view := &console.Doctor{Console: console.New(cmd.OutOrStdout())}
	r.opts.Target = r.out
	err = runner.Examine(cmd.Context(), check.NewCatalog(onlyCatalogStep), r.opts, func(f runner.Finding) {
		if f.Step == catalogStep {
			listed = f
		}
		// The file has no tools yet, so most of it would be reported as untested.
		if f.Step != runner.UntestedStep {
			view.Finding(f)
		}
	})
	if err != nil {
		return proposal, fromRunner(err)
	}
	if listed.Status != report.Pass {
		return proposal, exit{exitUndecided, errors.New(adviceMCP)}
	}
	proposal = propose.ForMCP(jsonrpc.Decode[[]propose.Offer]([]byte(listed.Note)))
	draft.Text += proposal.Lines()
	if _, err := draft.Load(); err != nil {
		return proposal, fmt.Errorf("cannot add the tools (%w); put them under mcp yourself:\n%s", err, proposal.Lines())
	}
	_, err = file.WriteString(proposal.Lines())
	return proposal, err
}

func onlyCatalogStep(pack *vectors.Pack) []check.Suite {
	all := check.Suites(suites.All, pack)
	for i, suite := range all {
		if suite.Section != "mcp" {
			all[i].Section = "" // Its checks stay, since the file's require may name them.
		}
		all[i].Steps = slices.DeleteFunc(slices.Clone(suite.Steps), func(step check.Step) bool { return step.Name != catalogStep })
	}
	return all
}
