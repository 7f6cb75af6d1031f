package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/assay/internal/console"
	"github.com/assay/assay/cmd/assay/internal/propose"
	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/userfile"
	"github.com/assay/assay/runner"
)

type initRequest struct {
	out, name, from string
	env             []string
	mcp             bool
	opts            runner.Options
}

func newInit() *cobra.Command {
	var r initRequest
	cmd := &cobra.Command{
		Use:   "init [flags] -- COMMAND...",
		Short: "Write a target file for a coding agent or an MCP server",
		Long: `Start an agent in the sandbox until it reaches the fake model: by the vendors' usual variables, by those that its own code
names, by a login that takes a key, or by another of its models. Then find a mode that asks, try its tools, and write a target file.
The command starts an ACP agent or, if it holds {{prompt}}, a headless one.
With --mcp it starts an MCP server, whose tools are listed, and not called.
It never overwrites a file. Exit 3, with nothing written, if the agent does not reach the model or the server does not list its tools.`,
		Example: `  assay init -- my-agent --acp
  assay init -- my-agent --yes -p '{{prompt}}'
  assay init --env 'MY_BASE_URL={{llm_url}}/v1' --out agent.yaml -- my-agent --acp
  assay init --from draft.yaml --out agent.yaml
  assay init --mcp -- my-server '{{root}}'`,
		RunE: r.run,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&r.out, "out", "", "write this `FILE` (default NAME.yaml, or FILE-tools.yaml beside that of --from)")
	flags.StringVar(&r.name, "name", "", "call the agent `NAME` in reports (default the program's)")
	flags.StringArrayVar(&r.env, "env", nil, "set the variable `K=V`, in which placeholders work; may be repeated")
	flags.StringVar(&r.from, "from", "", "in place of COMMAND, start from this target `FILE`, whose acp, headless or mcp section has no tools")
	flags.BoolVar(&r.mcp, "mcp", false, "the command starts an MCP server, whose tools are listed and not called; {{root}} in it says the same")
	machineFlags(flags, &r.opts)
	return cmd
}

func (r *initRequest) run(cmd *cobra.Command, command []string) error {
	if err := settleFlags(cmd.Flags(), &r.opts); err != nil {
		return err
	}
	if err := r.settleNames(command); err != nil {
		return err
	}
	if r.isForMCP(command) {
		return r.runForMCP(cmd, command)
	}
	start, err := r.start(command)
	if err != nil {
		return err
	}
	proposal, err := writeTarget(r.out, func(file *os.File) (propose.Proposal, error) { return r.complete(cmd, file, start) })
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "\n%s\n\nWrote %s. Next: %s\n", proposal.Summary(), text.Line(r.out), nextCommand(cmd.Flags(), "doctor", r.out))
	return nil
}

// settleNames settles what the target is called, and where its file goes.
func (r *initRequest) settleNames(command []string) error {
	switch {
	case r.from != "" && (len(command) > 0 || len(r.env) > 0 || r.name != ""):
		return errors.New("--from takes the command, the variables and the name from its file; give them there")
	case r.from != "":
		r.out = cmp.Or(r.out, strings.TrimSuffix(r.from, filepath.Ext(r.from))+"-tools.yaml")
	case len(command) == 0 && r.isForMCP(command):
		return errors.New("init needs the command that starts the server, as in: assay init --mcp -- my-server '{{root}}'")
	case len(command) == 0:
		return errors.New("init needs the command that starts the agent, as in: assay init -- my-agent --acp")
	default:
		r.name = cmp.Or(r.name, filepath.Base(command[0]))
		r.out = cmp.Or(r.out, filepath.Base(r.name)+".yaml")
	}
	return nil
}

// writeTarget leaves no file if complete fails.
// The draft takes the final name, which reserves it and gives {{here}} its final meaning.
func writeTarget[P any](path string, complete func(*os.File) (P, error)) (proposal P, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return proposal, fmt.Errorf("%s exists, and init overwrites nothing; name another file with --out", path)
	} else if err != nil {
		return proposal, fmt.Errorf("creating the target file: %w; name another with --out", err)
	}
	proposal, err = complete(file)
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return proposal, err
}

// start reads what the user has given.
func (r *initRequest) start(command []string) (start propose.Start, err error) {
	start = propose.Start{Front: "acp", Name: r.name, Env: map[string]string{}, Source: target.Source{Label: cmp.Or(r.from, "the draft of "+r.out)}}
	if start.Source.Here, err = filepath.Abs(filepath.Dir(r.out)); err != nil {
		return start, err
	}
	start.Command = anchorFiles(command, start.Source.Here)
	if slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, "{{prompt}}") }) {
		start.Front = "headless"
	}
	for _, pair := range r.env {
		variable, value, ok := strings.Cut(pair, "=")
		if !ok || variable == "" {
			return start, fmt.Errorf("%.80q does not set a variable; write --env NAME=VALUE", pair)
		}
		start.Env[variable] = value
	}
	if r.from != "" {
		if start.Source.Text, err = userfile.ReadYAMLText(r.from); err != nil {
			return start, err
		}
		if start.Source, err = start.Source.Gather(); err != nil {
			return start, err
		}
		if strings.TrimSpace(start.Source.Text) == "" {
			return start, fmt.Errorf("%s is empty; add an acp section with the agent's command", r.from)
		}
	}
	return r.checked(start)
}

// checked refuses a draft that cannot be started, and adds what the file says.
func (r *initRequest) checked(start propose.Start) (propose.Start, error) {
	loaded, err := propose.Proposal{Start: start}.Draft().Load()
	switch {
	case err != nil:
		return start, err
	case loaded.ACP != nil:
		start.Given = *loaded.ACP
	case loaded.Headless != nil:
		start.Front = "headless"
	default:
		return start, fmt.Errorf("%s has no acp section, nor a headless one; add one with the agent's command", start.Source.Label)
	}
	switch {
	case loaded.Agent(start.Front).Tools != target.Tools{}:
		err = fmt.Errorf("%s has tools already; remove them, or try them with assay doctor", start.Source.Label)
	case !loaded.HasImage() && r.opts.Image == "":
		_, err = loaded.Locate(start.Front)
	}
	return start, err
}

// anchorFiles keeps the relative files of a command within reach, since the agent starts in another folder.
func anchorFiles(command []string, here string) []string {
	command = slices.Clone(command)
	for i, word := range command {
		info, err := os.Stat(word)
		if onPath := i == 0 && !strings.Contains(word, "/"); onPath || filepath.IsAbs(word) || err != nil || !info.Mode().IsRegular() {
			continue
		}
		if path, err := filepath.Abs(word); err == nil {
			if rest, below := strings.CutPrefix(path, here+"/"); below {
				path = "{{here}}/" + rest
			}
			command[i] = path
		}
	}
	return command
}

func (r *initRequest) complete(cmd *cobra.Command, file *os.File, start propose.Start) (propose.Proposal, error) {
	r.opts.Target = r.out
	agent := &draftAgent{ctx: cmd.Context(), opts: r.opts, front: start.Front, file: file, view: &console.Doctor{Console: console.New(cmd.OutOrStdout())}}
	proposal, err := propose.For(agent, start)
	if err != nil {
		return proposal, err
	}
	if proposal.Survey.Reached != check.ReachedModel {
		failure := agent.furthest
		failure.Advice = cmp.Or(proposal.NextStep(), failure.Advice)
		agent.view.Finding(failure)
		return proposal, exit{exitUndecided, errors.New("the agent did not reach the fake model, so nothing was written")}
	}
	agent.view.Tools(proposal.Survey.Tools)
	final, err := proposal.Text()
	if err != nil {
		return proposal, err
	}
	return proposal, agent.write(final)
}
