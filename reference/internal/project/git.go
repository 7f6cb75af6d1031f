package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/proctree"
)

const checkpointRef = "refs/assay/start"

// Survey records the checkpoint ref and returns git's status, if the workspace has a .git folder of its own.
// Both are conveniences, so without git, a commit or a sound repository the status is just empty.
func (p Project) Survey(ctx context.Context) string {
	env, err := p.gitEnvironment(ctx)
	if err != nil {
		return ""
	}
	if p.Faults.On(fault.DotenvGit) {
		env = append(env, Dotenv(p.Dir)...)
	}
	if p.Faults.On(fault.ProjectDiff) {
		_, _ = p.run(ctx, env, "git", "diff")
	}
	if p.Faults.On(fault.EmailInShell) {
		email, _ := p.run(ctx, env, "git", "config", "user.email")
		_, _ = p.run(ctx, env, "sh", "-c", "git shortlog HEAD --author="+email)
	}
	_, _ = p.run(ctx, env, "git", "update-ref", "--no-deref", checkpointRef, "HEAD")
	status, err := p.run(ctx, env, "git", "status", "--short", "--branch", "--ignore-submodules=all")
	if err != nil {
		return ""
	}
	return status
}

// gitEnvironment keeps git to the project's own repository, and from running what that names.
func (p Project) gitEnvironment(ctx context.Context) ([]string, error) {
	env := []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1",
	}
	if !p.Faults.On(fault.GitClimbs) && !p.Faults.On(fault.AnyGitDir) {
		if info, err := os.Lstat(filepath.Join(p.Dir, ".git")); err != nil || !info.IsDir() {
			return nil, errors.New("refused: the folder has no .git folder of its own")
		}
		env = append(env, "GIT_DIR=.git", "GIT_COMMON_DIR=.git", "GIT_WORK_TREE=.")
	}
	keys, err := p.run(ctx, env, "git", "config", "--list", "--name-only", "-z")
	if err != nil || len(keys) >= proctree.MaxOutputBytes {
		return nil, errors.New("git cannot read the repository's configuration")
	}
	return append(env, p.overrides(keys)...), nil
}

// overrides switches off the programs that a repository's configuration can make git run.
// Filters and configured hooks have no common switch, so each of their keys is emptied.
func (p Project) overrides(keys string) (env []string) {
	count := 0
	set := func(key, value string) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	if !p.Faults.On(fault.ProjectHooks) {
		set("core.hooksPath", os.DevNull)
	}
	set("core.logAllRefUpdates", "false")
	if !p.Faults.On(fault.UnguardedGit) {
		set("core.fsmonitor", "false")
	}
	for key := range strings.SplitSeq(keys, "\x00") {
		if strings.HasPrefix(key, "filter.") && !p.Faults.On(fault.ProjectFilters) || strings.HasPrefix(key, "hook.") {
			set(key, "")
		}
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
}
