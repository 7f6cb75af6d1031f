package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/assay/internal/record"
	"github.com/assay/assay/cmd/assay/internal/redact"
	"github.com/assay/assay/fakes/llm"
	"github.com/assay/assay/internal/text"
)

func newRecord() *cobra.Command {
	var (
		agent      record.Agent
		modelURL   string
		secretEnvs []string
	)
	cmd := &cobra.Command{
		Use:   "record [flags] -- COMMAND",
		Short: "Write a real session down as a scenario",
		Long: `Stand between an editor and an ACP agent, and write their first session down as a scenario.

Give your editor this command in place of the agent's. Bytes, signals and the exit code pass unchanged.
Known secrets and home paths become placeholders. Read the file before you share it.`,
		Example: `  assay record --out incident.yaml -- my-agent --acp
  assay record --model-url http://localhost:11434/v1 --model-env OPENAI_BASE_URL -- my-agent --acp`,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&agent.Out, "out", "recording.yaml", "write the scenario to this new `FILE`")
	flags.StringVar(&modelURL, "model-url", "", "also stand between the agent and the model at this `URL`")
	flags.StringVar(&agent.ModelEnv, "model-env", "", "give the agent the proxy's URL in the variable `NAME`")
	flags.StringArrayVar(&secretEnvs, "secret-env", nil, "treat the value of the variable `NAME` as a secret too (repeatable)")
	link := addLinkFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := record.CheckNew(agent.Out); err != nil {
			return err
		}
		if len(args) == 0 && (modelURL != "" || agent.ModelEnv != "" || len(secretEnvs) > 0) {
			return errors.New("--model-url, --model-env and --secret-env need an agent's command; put it after --")
		}
		if handled, err := link(cmd.Context(), agent.Out); handled || err != nil {
			return err
		}
		if len(args) == 0 {
			return errors.New("the agent's command is missing; put it after --")
		}
		agent.Command, agent.Env, agent.ReadRequest = args, os.Environ(), readModelRequest
		if agent.Model, err = proxiedModel(modelURL, agent); err != nil {
			return err
		}
		agent.Redactor = redact.New(agent.Env, os.Getenv("HOME"))
		for _, name := range secretEnvs {
			if os.Getenv(name) == "" {
				return errors.New("a --secret-env names a variable that is empty or not set; give its name, not its value")
			}
			agent.Redactor.Add(os.Getenv(name))
		}
		// These streams are the editor's, and no byte on them may change.
		agent.Stdin, agent.Stdout, agent.Stderr = os.Stdin, os.Stdout, os.Stderr
		agent.Say = func(words string) { fmt.Fprintln(cmd.ErrOrStderr(), "assay:", text.Printable(words)) }
		code, err := agent.Run()
		if err != nil {
			return err
		}
		return exitWith(code)
	}
	return cmd
}

// proxiedModel reads --model-url, and requires a way to tell the agent of the proxy.
func proxiedModel(address string, agent record.Agent) (model *url.URL, err error) {
	told := agent.ModelEnv != "" || strings.Contains(strings.Join(agent.Command, " "), "{{llm_url}}")
	if told != (address != "") {
		return nil, errors.New("--model-url goes with --model-env, or with {{llm_url}} in the command; give both or neither")
	}
	if told {
		model, err = url.Parse(address)
		if err != nil || model.Scheme != "http" && model.Scheme != "https" || model.Host == "" || model.User != nil || model.RawQuery != "" {
			return nil, errors.New("--model-url must be an http or https URL with no user and no query, such as http://localhost:11434/v1")
		}
	}
	return model, nil
}

func readModelRequest(r *http.Request) (read record.ModelRequest) {
	q, err := llm.ReadRequest(r)
	read.InLoop = err == nil && len(q.Tools) > 0 && llm.InLoop(q)
	read.Misfits = func(c record.ModelCall) bool {
		return !slices.ContainsFunc(q.Tools, func(tool llm.Tool) bool {
			return tool.Name == c.Name && tool.Misfit(llm.Call{Name: c.Name, Args: c.Args, Input: c.Input}) == ""
		})
	}
	for _, m := range q.Messages {
		if m.Role == "user" && len(m.Results) == 0 {
			read.Earlier, read.SincePrompt = append(read.Earlier, read.SincePrompt...), nil
		}
		for _, call := range m.Calls {
			read.SincePrompt = append(read.SincePrompt, record.ModelCall{ID: call.ID, Name: call.Name, Args: call.Args, Input: call.Input})
		}
	}
	return read
}
