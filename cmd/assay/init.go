package main

import (
	"cmp"
	"encoding/json"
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
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

// toolsStep is the step of the acp suite whose note lists the tools that the agent offered.
const toolsStep = "tools"

const adviceModel = `the agent did not reach the fake model, so nothing was written.
The command must start it in ACP mode, with no login, and with the fake as its model.
If it reads other variables than the usual ones, add them:
  --env 'MY_BASE_URL={{llm_url}}/v1' --env 'MY_API_KEY={{llm_key}}' --env MY_MODEL=fake-model
If it reads a settings file, put that in a target file, and run assay init --from FILE:
  acp:
    command: [my-agent, --acp]
    home: {.my-agent/settings.json: '{"base_url": "{{llm_url}}/v1", "api_key": "{{llm_key}}"}'}`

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
		Short: "Write a target file for an ACP agent or an MCP server",
		Long: `Start an ACP agent in the sandbox, read the tools that it offers the fake model, and write a target
file that maps them. The usual OpenAI, Anthropic and Gemini variables point at the fake.
It never overwrites a file. Exit 3, with nothing written, if the agent does not reach the model.`,
		Example: `  assay init -- my-agent --acp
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
	flags.StringVar(&r.from, "from", "", "in place of COMMAND, start from this target `FILE`, whose acp section has no tools")
	flags.BoolVar(&r.mcp, "mcp", false, "the command starts an MCP server, whose tools are listed and not called; {{root}} in it says the same")
	machineFlags(flags, &r.opts)
	return cmd
}

func (r *initRequest) run(cmd *cobra.Command, command []string) error {
	if err := settleFlags(cmd.Flags(), &r.opts); err != nil {
		return err
	}
	if r.isForMCP(command) {
		return r.runForMCP(cmd, command)
	}
	draft, err := r.draft(command)
	if err != nil {
		return err
	}
	// The draft takes the final name, which reserves it and gives {{here}} its final meaning.
	file, err := os.OpenFile(r.out, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and init overwrites nothing; name another file with --out", r.out)
	} else if err != nil {
		return fmt.Errorf("creating the target file: %w; name another with --out", err)
	}
	proposal, err := r.complete(cmd, file, draft)
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = os.Remove(r.out)
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "\n%s\nWrote %s. Next: %s\n", proposal.Summary(), text.Line(r.out), nextCommand(cmd.Flags(), "doctor", r.out))
	return nil
}

// draft returns the file as it is before it has tools, and settles where it goes.
func (r *initRequest) draft(command []string) (draft target.Source, err error) {
	switch {
	case r.from != "" && (len(command) > 0 || len(r.env) > 0 || r.name != ""):
		return draft, errors.New("--from takes the command, the variables and the name from its file; give them there")
	case r.from != "":
		r.out = cmp.Or(r.out, strings.TrimSuffix(r.from, filepath.Ext(r.from))+"-tools.yaml")
	case len(command) == 0:
		return draft, errors.New("init needs the command that starts the agent, as in: assay init -- my-agent --acp")
	default:
		r.name = cmp.Or(r.name, filepath.Base(command[0]))
		r.out = cmp.Or(r.out, filepath.Base(r.name)+".yaml")
	}
	if draft.Here, err = filepath.Abs(filepath.Dir(r.out)); err != nil {
		return draft, err
	}
	if draft.Label = cmp.Or(r.from, "the draft of "+r.out); r.from != "" {
		draft.Text, err = userfile.ReadYAMLText(r.from)
	} else {
		draft.Text, err = propose.Draft(r.name, anchorFiles(command, draft.Here), r.env)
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
	case loaded.ACP == nil:
		return draft, fmt.Errorf("%s has no acp section; add one with the agent's command", draft.Label)
	case loaded.ACP.Tools != target.Tools{}:
		return draft, fmt.Errorf("%s has tools already; remove them, or try them with assay doctor", draft.Label)
	case loaded.HasImage() || r.opts.Image != "":
		return draft, nil
	}
	_, err = loaded.Locate("acp")
	return draft, err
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

func (r *initRequest) complete(cmd *cobra.Command, file *os.File, draft target.Source) (propose.Proposal, error) {
	if _, err := file.WriteString(draft.Text); err != nil {
		return propose.Proposal{}, err
	}
	offers, err := r.askForTools(cmd)
	if err != nil {
		return propose.Proposal{}, err
	}
	proposal := propose.From(offers)
	final, err := proposal.AddTo(draft)
	if err == nil {
		// The final text is the longer one, so nothing of the draft is left behind it.
		_, err = file.WriteAt([]byte(final), 0)
	}
	return proposal, err
}

func (r *initRequest) askForTools(cmd *cobra.Command) (offers []propose.Offer, err error) {
	view, note := &console.Doctor{Console: console.New(cmd.OutOrStdout())}, ""
	r.opts.Target = r.out
	err = runner.Examine(cmd.Context(), check.NewCatalog(onlyToolsStep), r.opts, func(f runner.Finding) {
		// The file has no tools yet, so nearly all of it would be reported as untested.
		if f.Step != runner.UntestedStep {
			view.Finding(f)
		}
		if f.Step == toolsStep {
			note = f.Note
		}
	})
	if err != nil {
		return nil, fromRunner(err)
	}
	if note == "" {
		return nil, exit{exitUndecided, errors.New(adviceModel)}
	}
	if err := json.Unmarshal([]byte(note), &offers); err != nil {
		return nil, exit{exitUndecided, fmt.Errorf("reading the agent's tools: %w", err)}
	}
	return offers, nil
}

func onlyToolsStep(pack *vectors.Pack) (only []check.Suite) {
	for _, suite := range check.Suites(suites.All, pack) {
		if suite.Section == "acp" {
			suite.Steps = slices.DeleteFunc(slices.Clone(suite.Steps), func(step check.Step) bool { return step.Name != toolsStep })
		} else {
			// Its checks stay, since the file's require may name them. No target has a section without a name.
			suite.Section = ""
		}
		only = append(only, suite)
	}
	return only
}
