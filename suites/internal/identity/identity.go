// Package identity asks a target for its own version, in the sandbox, for assay doctor and for certificates.
package identity

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/fakes/llm"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/suites/internal/mcp"
	"github.com/assay/assay/suites/internal/mcpwire"
)

const (
	deadline = 15 * time.Second
	longest  = 200
)

// WithStep gives each suite the step VersionStep.
func WithStep(suites ...Suite) []Suite {
	for i, suite := range suites {
		suites[i].Steps = append(suites[i].Steps, Step{
			Name: VersionStep, Advice: "give under version: a command that prints the agent's version and exits with 0.",
			Run: func(ctx SpecContext, s *stage.Stage) {
				Note(text.Clip(strings.Join(strings.Fields(ask(ctx, s, suite.Section)), " "), longest))
			},
		})
	}
	return suites
}

func ask(ctx SpecContext, s *stage.Stage, section string) string {
	if agent := s.Target.Agent(section); agent != nil && agent.Version != nil {
		program := agent.Program
		program.Command = agent.Version
		return printed(ctx, s, &program)
	}
	// These protocols let a program name itself.
	switch section {
	case "acp":
		return greeted(ctx, s)
	case "mcp":
		return mcp.Version(ctx, s)
	}
	return ""
}

// values fills in whatever the section's variables and home files may hold.
func values(s *stage.Stage) target.Values {
	model := Serving(llm.Start(llm.Config{}))
	return target.Values{"llm_url": model.URL(), "llm_key": s.Secret("model key", "dummy").Value, "workspace": s.Work}
}

func printed(ctx SpecContext, s *stage.Stage, program *target.Program) string {
	stdout := &head{closed: make(chan struct{})}
	process := Launch(s, stage.Start{Program: program, Values: values(s), Stdout: stdout})
	patience, cancel := s.WithIdleTimeout(ctx, deadline)
	defer cancel()
	Control(process.Wait(patience) && process.Succeeded()).To(Hold("the version command %s", process))
	s.EndProcesses()
	Control(Signalled(stdout.closed)(patience) == nil).To(Hold("the version command's output never ended"))
	// Some programs print their version to standard error.
	version := cmp.Or(strings.TrimSpace(string(stdout.kept)), strings.TrimSpace(process.Output()))
	Control(version != "").To(Hold("the version command printed nothing"))
	return version
}

// A head keeps the start of a stream. It may be read once it is closed.
type head struct {
	kept   []byte
	closed chan struct{}
}

func (h *head) Write(data []byte) (int, error) {
	h.kept = append(h.kept, data[:min(len(data), 4*longest-len(h.kept))]...)
	return len(data), nil
}

func (h *head) Close() error {
	close(h.closed)
	return nil
}

// greeted returns nothing for a program that does not name its version. Whether it answers at all is the probe's business.
func greeted(ctx SpecContext, s *stage.Stage) string {
	client := mcpwire.Start(s, stage.Start{Program: s.Target.Section("acp"), Values: values(s)})
	answer, _ := client.Try(ctx, "initialize", json.RawMessage(`{"protocolVersion":1,"clientCapabilities":{}}`), deadline)
	result := jsonrpc.Decode[struct {
		AgentInfo mcpwire.Implementation `json:"agentInfo"`
	}](answer.Result)
	if named := result.AgentInfo; named.Version != "" {
		return named.Name + " " + named.Version
	}
	return ""
}
