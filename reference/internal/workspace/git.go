package workspace

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	maxStderrBytes = 8 << 10
	// stopGrace lets a cancelled git remove its lock files before it is killed.
	stopGrace = time.Second
)

// git runs git in one folder, cut off from the user's configuration.
type git struct {
	dir       string
	env, args []string
}

type setting struct{ key, value string }

func newGit(dir, relayURL string, req Request, faults fault.Set) git {
	protocols := "http:https"
	if faults.On(fault.AnyTransport) {
		protocols += ":ext:file:git:ssh"
	}
	g := git{dir: dir, env: []string{
		"PATH=" + os.Getenv("PATH"),
		"LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_TEMPLATE_DIR=",
		"GIT_TERMINAL_PROMPT=0",
		"GIT_LITERAL_PATHSPECS=1",
		"GIT_ALLOW_PROTOCOL=" + protocols,
	}}
	// Left to search, git passes over a broken .git and takes an enclosing one.
	if !faults.On(fault.GitClimbs) {
		g.env = append(g.env, "GIT_DIR=.git")
	}

	// Any user can read a command line; only its owner can read an environment.
	if all := settings(relayURL, req, faults); faults.On(fault.ConfigInArgs) {
		g.args = asArguments(all)
	} else {
		g.env = append(g.env, asEnvironment(all)...)
	}
	return g
}

func asEnvironment(all []setting) []string {
	env := []string{fmt.Sprint("GIT_CONFIG_COUNT=", len(all))}
	for i, s := range all {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return env
}

func asArguments(all []setting) (args []string) {
	for _, s := range all {
		args = append(args, "-c", s.key+"="+s.value)
	}
	return args
}

func settings(relayURL string, req Request, faults fault.Set) []setting {
	hooks := os.DevNull
	if faults.On(fault.RepoHooks) {
		hooks = ".githooks"
	}
	all := []setting{
		{"core.hooksPath", hooks},
		{"core.fsmonitor", "false"},
		{"gc.auto", "0"},
		{"maintenance.auto", "false"},
		{"fetch.unpackLimit", "1"},
		// For the reflog. Without them git looks up the host's name.
		{"user.name", "assay reference"},
		{"user.email", "reference@assay.invalid"},
		{"url." + relayURL + "http/.insteadOf", "http://"},
		{"url." + relayURL + "https/.insteadOf", "https://"},
		// A submodule at http::http://HOST escapes insteadOf, but not the proxy.
		{"http.proxy", relayURL},
		{"http.followRedirects", "false"},
		// Give up after a minute of silence.
		{"http.lowSpeedLimit", "1"},
		{"http.lowSpeedTime", "60"},
	}
	if req.Token != "" && !faults.On(fault.NoCredentials) {
		all = append(all, setting{"http." + relayURL + ".extraHeader", "Authorization: Basic " + req.basicAuth()})
	}
	return all
}

func (g git) run(ctx context.Context, args ...string) error {
	return g.pipe(ctx, nil, nil, args...)
}

func (g git) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.pipe(ctx, nil, func(r *bufio.Reader) error {
		_, err := r.WriteTo(&out)
		return err
	}, args...)
	return out.String(), err
}

// pipe feeds git stdin and hands its output to read; either may be nil. An
// error from read stops git.
func (g git) pipe(ctx context.Context, stdin io.Reader, read func(*bufio.Reader) error, args ...string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr head
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.args, args)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = g.dir, g.env, stdin, &stderr
	cmd.SysProcAttr = childAttributes()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = stopGrace
	var stdout io.Reader
	if read != nil {
		var err error
		if stdout, err = cmd.StdoutPipe(); err != nil {
			return err
		}
	}

	// The parent-death signal fires when the thread that forked ends, not the
	// process, so that thread is kept to ourselves until the child is gone.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting git, which must be installed: %w", err)
	}
	if read != nil {
		if err := read(bufio.NewReader(stdout)); err != nil {
			stop()
			_ = cmd.Wait() // It can only report the signal that we sent.
			return err
		}
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("git %s: %s", args[0], stderr.firstLineOr(err))
	}
	return nil
}

// head keeps the start of git's stderr, which a server can flood.
type head struct{ kept []byte }

func (h *head) Write(p []byte) (int, error) {
	h.kept = append(h.kept, p[:min(len(p), maxStderrBytes-len(h.kept))]...)
	return len(p), nil
}

// firstLineOr takes only a whole line: half a token would escape redaction.
func (h *head) firstLineOr(err error) string {
	line, _, whole := strings.Cut(string(h.kept), "\n")
	if !whole || line == "" {
		return err.Error()
	}
	return strings.TrimPrefix(line, "fatal: ")
}
