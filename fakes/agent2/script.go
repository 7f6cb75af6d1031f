package agent2

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const scriptFormat = 1

var jobKinds = []string{"fix", "implement", "chat", "quality"}

var scenarios = map[string]Scenario{
	"pull-request": PullRequest, "no-change": NoChange, "approval": AskApproval, "until-cancelled": UntilCancelled,
	"hang": Hang, "crash": Crash, "foreign-frames": ForeignFrames, "malformed-frames": MalformedFrames, "script-url": ScriptURL,
	"chat-answer": ChatAnswer, "chat-files": ChatFiles, "chat-secret": ChatSecret,
	"chat-slow": ChatSlow, "chat-many": ChatMany, "chat-fail": ChatFail,
}

// ScenarioNames lists the names that a Script takes.
func ScenarioNames() []string { return slices.Sorted(maps.Keys(scenarios)) }

// A Script describes a worker as data.
type Script struct {
	// Format is 1, or left out.
	Format int      `yaml:"format"`
	Token  string   `yaml:"token"`
	Tenant string   `yaml:"tenant"`
	Kinds  []string `yaml:"kinds"`
	// Scenario is played for every job. Without it, a job whose request is the name of a scenario
	// gets that one, a chat gets chat-answer, and any other job pull-request.
	Scenario       string `yaml:"scenario"`
	Bridge         Bridge `yaml:"bridge"`
	NoApprovalList bool   `yaml:"no_approval_list"`
}

// Config returns the worker's configuration. What the script leaves out comes from the AGENT2_*
// variables that an agent gives the worker that it spawns.
func (s Script) Config(getenv func(string) string) (Config, error) {
	if s.Format != 0 && s.Format != scriptFormat {
		return Config{}, fmt.Errorf("the script has format %d, and this assay reads format %d", s.Format, scriptFormat)
	}
	if s.Scenario != "" && scenarios[s.Scenario] == nil {
		return Config{}, fmt.Errorf("there is no scenario %q; use one of: %s", s.Scenario, strings.Join(ScenarioNames(), ", "))
	}
	for _, kind := range s.Kinds {
		if !slices.Contains(jobKinds, kind) {
			return Config{}, fmt.Errorf("there is no kind of job %q; use any of: %s", kind, strings.Join(jobKinds, ", "))
		}
	}
	cfg := Config{
		Token: cmp.Or(s.Token, getenv("AGENT2_LOCAL_TOKEN")), TenantID: cmp.Or(s.Tenant, getenv("AGENT2_LOCAL_TENANT_ID")),
		Kinds: s.Kinds, Scenario: s.play, NoApprovalList: s.NoApprovalList,
		Bridge: cmp.Or(s.Bridge, Bridge{getenv("AGENT2_LA_LLM_URL"), getenv("AGENT2_LA_WORKSPACE_URL"), getenv("AGENT2_LA_LLM_TOKEN")}),
	}
	if port := getenv("AGENT2_LOCAL_PORT"); port != "" {
		cfg.Addr = "127.0.0.1:" + port
	}
	if len(cfg.Kinds) == 0 {
		cfg.Kinds = []string{"fix", "implement"}
		if getenv("AGENT2_LOCAL_CHAT_ENABLED") == "true" {
			cfg.Kinds = append(cfg.Kinds, "chat")
		}
	}
	return cfg, nil
}

func (s Script) play(ctx context.Context, job *Job) {
	scenario := scenarios[cmp.Or(s.Scenario, job.Request.Text)]
	switch {
	case scenario != nil:
	case job.Kind == "chat":
		scenario = ChatAnswer
	default:
		scenario = PullRequest
	}
	scenario(ctx, job)
}
