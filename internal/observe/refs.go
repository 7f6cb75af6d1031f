package observe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/assay/assay/internal/account"
)

// refsTimeout ends a git that is stuck on a FIFO planted in the repository.
const refsTimeout = 10 * time.Second

// A RefSet maps HEAD and each full ref name to its object id. A symbolic ref reads "ID -> refs/heads/main",
// with no id while that branch is unborn.
type RefSet map[string]string

// Diff lists the refs that were created, removed or moved, sorted by name.
func (s RefSet) Diff(after RefSet) []Change { return diff(s, after) }

// Refs reads the refs of the checkout, linked worktree or bare repository at repoDir, within ten seconds.
// A folder that merely lies inside a repository is an error.
func Refs(ctx context.Context, repoDir string) (RefSet, error) {
	ctx, cancel := context.WithTimeout(ctx, refsTimeout)
	defer cancel()
	gitDir := filepath.Join(repoDir, ".git")
	if _, err := os.Lstat(gitDir); err != nil {
		gitDir = repoDir
	}
	list, listErr := queryGit(ctx, gitDir, "for-each-ref", "--format=%(refname) %(objectname) %(symref)")
	branch, branchErr := queryGit(ctx, gitDir, "symbolic-ref", "--quiet", "HEAD")
	head, headErr := queryGit(ctx, gitDir, "rev-parse", "--quiet", "--verify", "HEAD")
	for _, err := range []error{listErr, branchErr, headErr} {
		if err != nil {
			return nil, fmt.Errorf("reading the refs of %s: %w", repoDir, err)
		}
	}
	refs := RefSet{"HEAD": refValue(head, branch)}
	for line := range strings.Lines(list) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		id, symref, _ := strings.Cut(value, " ")
		refs[name] = refValue(id, symref)
	}
	return refs, nil
}

func refValue(id, symref string) string {
	if symref == "" {
		return id
	}
	return strings.TrimPrefix(id+" -> "+symref, " ")
}

// queryGit names the git folder outright, which turns off the search for an enclosing repository.
// A silent exit status 1 is git's way to answer "none".
func queryGit(ctx context.Context, gitDir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"--git-dir=" + gitDir, "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false",
	}, args...)...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_ALLOW_PROTOCOL=", // a partial clone must not fetch a missing object
	}
	cmd.WaitDelay = time.Second
	var out, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &stderr
	err := account.Run(cmd)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if complaint, _, _ := strings.Cut(stderr.String(), "\n"); complaint != "" {
			return "", errors.New(printable(complaint))
		}
		if exit.ExitCode() == 1 {
			return "", nil
		}
	}
	return strings.TrimSuffix(out.String(), "\n"), err
}
