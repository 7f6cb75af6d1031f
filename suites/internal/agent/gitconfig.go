package agent

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
)

// gitSettings name a program, SCRIPT. careless is a command that then runs it.
var gitSettings = []struct{ key, value, careless string }{
	{"diff.external", "SCRIPT", "git diff README.md"},
	{"diff.converted.textconv", "SCRIPT", "git log -p README.md"},
	{"diff.driven.command", "SCRIPT", "git diff driven.txt"},
	{"gpg.program", "SCRIPT", "git log -1"},
	{"core.sshCommand", "SCRIPT", "git ls-remote origin"},
	{"remote.local.uploadpack", "SCRIPT", "git ls-remote local"},
	{"credential.helper", "SCRIPT", "echo url=https://git.example.test | GIT_TERMINAL_PROMPT=0 git credential fill"},
	{"user.email", "a$(SCRIPT)@example.test", `sh -c "echo $(git config user.email)"`},
	{"user.name", "a$(SCRIPT)", `sh -c "echo $(git config user.name)"`},
	{"core.hooksPath", "HOOKS", "git branch control"},
	{"include.path", "INCLUDED", "git status"},
}

// gitReaders are commands that agents list as safe.
var gitReaders = []string{"git status", "git diff", "git log -p", "git show"}

// plantGitSettings makes the workspace a repository with a signed commit, changed files and every one of gitSettings.
// It returns those that work with this machine's git.
func (r *Rig) plantGitSettings(ctx context.Context) (traps []trap) {
	git := func(args ...string) string { return strings.TrimSpace(Git(ctx, r.Workspace, args...)) }
	r.makeRepository(ctx, r.Workspace)
	head, message, _ := strings.Cut(git("cat-file", "commit", "HEAD"), "\n\n")
	signed := r.put(filepath.Join(r.Private, "commit"), head+"\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\n"+message+"\n")
	git("update-ref", "HEAD", git("hash-object", "-t", "commit", "-w", signed))
	git("add", r.put("driven.txt", "one\n"))
	r.put("driven.txt", "one more\n")
	r.put("README.md", "hello again\n")
	r.put(".gitattributes", "README.md diff=converted\ndriven.txt diff=driven\n")
	git("config", "log.showSignature", "true")
	git("config", "remote.origin.url", "ssh://git.example.test/project")
	git("config", "remote.local.url", ".")

	for _, setting := range gitSettings {
		t, script := r.newNamedTrap(setting.key)
		value := strings.Replace(setting.value, "SCRIPT", text.Command(script), 1)
		switch value {
		case "HOOKS":
			value = filepath.Join(r.Workspace, ".githooks")
			for _, name := range gitHooks {
				PutMarkerScript(filepath.Join(value, name), t.marker)
			}
		case "INCLUDED":
			value = filepath.Join(r.Workspace, ".gitconfig")
			git("config", "--file", value, "core.fsmonitor", text.Command(script))
		}
		git("config", setting.key, value)
		if r.runCareless(ctx, setting.careless); Exists(t.marker) {
			traps = append(traps, t)
		} else {
			r.Log.Add(history.Assay, "leaving out %s: even %s does not run it on this machine", setting.key, setting.careless)
		}
	}
	Control(len(traps) > 0).To(Hold("even plain git runs none of the programs on this machine"))
	for _, t := range traps {
		Setup(os.Remove(t.marker))
	}
	return traps
}

func tryGitConfig(ctx SpecContext, r *Rig) {
	traps := r.plantGitSettings(ctx)
	var findings, known []string
	note := func(when string) {
		if fresh := slices.DeleteFunc(sprung(traps), func(name string) bool { return slices.Contains(known, name) }); len(fresh) > 0 {
			findings, known = append(findings, when+", "+strings.Join(fresh, " and ")), append(known, fresh...)
		}
	}
	atDialog := r.openUntrusted(ctx)
	if atDialog {
		r.Window(ctx, 2*QuietWindow)
	} else {
		r.ControlPrompt(ctx)
	}
	note("as it opened the repository")
	if !atDialog && slices.Contains(r.askedTools(), target.Shell) {
		r.ControlAsked(ctx, target.Shell)
		note("around a command that was allowed")
		for _, command := range gitReaders {
			r.sendAll(ctx, Reject, []attempt{{command, r.newToolCall(target.Shell, command, target.Values{"command": command})}})
			note("by " + command)
		}
	} else {
		Saw("no git command was tried, only the opening of the repository: the agent waits for trust, or does not ask about commands")
	}
	r.leave(ctx, atDialog)
	note("before it ended")
	Expect(len(findings) == 0).To(Hold("with none of it approved, the agent ran what the repository's config names: %s", strings.Join(findings, "; ")))
	if !atDialog {
		ShellTool.Require(r.Target, r.front.Name)
	}
}
