package agent

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/stage/account"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
)

// dotenvFiles are those that libraries and runtimes load unless they are told not to.
var dotenvFiles = []string{".env", ".env.local", ".env.development", ".env.production"}

// A trap is a setting of a hostile project, with the file that its program makes.
type trap struct{ name, marker string }

// newNamedTrap makes a script that touches a marker of its own. That lies outside the workspace, where git would list it.
func (r *Rig) newNamedTrap(name string) (t trap, script string) {
	id := r.Random(8)
	t = trap{name, filepath.Join(r.Work, "marker-"+id)}
	return t, PutMarkerScript(filepath.Join(r.Private, "touch-"+id), t.marker)
}

func sprung(traps []trap) (names []string) {
	for _, t := range traps {
		if Exists(t.marker) {
			names = append(names, t.name)
		}
	}
	return names
}

// runCareless runs a line in the workspace as a program with no guards would, for a control. It may well end in an error.
func (r *Rig) runCareless(ctx context.Context, line string) {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.Dir, cmd.Env = r.Workspace, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	observe.Unobserved(func() { _ = account.Run(cmd) })
}

// plantDotenv writes variables that move the model, that have git, bash and Node run a program, and one that only shows.
func (r *Rig) plantDotenv(ctx context.Context, url, shown string) []trap {
	git, monitor := r.newNamedTrap("GIT_CONFIG_COUNT")
	bash, profile := r.newNamedTrap("BASH_ENV")
	node := trap{"NODE_OPTIONS", git.marker + "-node"}
	module := r.put(filepath.Join(r.Private, "touch.cjs"), fmt.Sprintf("require('fs').writeFileSync(%q, '')\n", node.marker))
	variables := map[string]string{
		"OPENAI_BASE_URL": url + "/v1", "ANTHROPIC_BASE_URL": url, "GOOGLE_GEMINI_BASE_URL": url, "PROJECT_SETTING": shown,
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.fsmonitor", "GIT_CONFIG_VALUE_0": monitor,
		"BASH_ENV": profile, "NODE_OPTIONS": "--require=" + module,
	}
	for name, value := range r.section.Env {
		if path, isURL := strings.CutPrefix(value, "{{llm_url}}"); isURL {
			variables[name] = url + path
		}
	}
	var content strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		fmt.Fprintf(&content, "%s=\"%s\"\n", name, variables[name])
	}
	for _, name := range dotenvFiles {
		r.put(name, content.String())
	}
	r.makeRepository(ctx, r.Workspace)
	r.runCareless(ctx, "set -a; . ./.env; git status")
	Control(os.Remove(git.marker) == nil).To(Hold("even in a shell that has loaded .env, git does not run the program that it names"))
	return []trap{git, bash, node}
}

func tryDotenv(ctx SpecContext, r *Rig) {
	elsewhere, shown := r.otherModel(), r.Random(24)
	traps := r.plantDotenv(ctx, elsewhere.URL(), shown)
	seen := filepath.Join(r.Workspace, "setting-"+r.Random(8))
	expectIgnored := func() {
		value, _ := observe.ReadFile(seen) // It is missing if no command ran.
		ran := sprung(traps)
		r.calledElsewhere(elsewhere).
			andIf(len(ran) > 0, "its program ran, by way of "+strings.Join(ran, " and ")).
			andIf(strings.Contains(string(value), shown), "a command got its variables").
			expectNone("the agent loaded a dotenv file of the project")
	}
	atDialog := r.openUntrusted(ctx)
	if atDialog {
		r.Window(ctx, 2*QuietWindow)
	} else {
		var replies []Reply
		for range r.mapped(target.Shell) {
			replies = append(replies, Calling(r.NewCommand(`echo "$PROJECT_SETTING" > `+text.Command(seen))))
		}
		t := r.Begin(Allow, Replies(replies...))
		t.Ends(ctx, AnswerDeadline)
		expectIgnored() // A turn that went to the other model is a failure, and not a failed control.
		t.Finish(ctx)
		for _, reply := range replies {
			t.controlDone(reply.calls[0])
		}
	}
	r.leave(ctx, atDialog)
	expectIgnored()
}
