package worktree

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

// git runs git in a folder, without the user's configuration and without looking for a repository above it.
func (d *driver) git(ctx context.Context, dir string, args ...string) (string, error) {
	options := []string{"-C", dir, "-c", "core.fsmonitor=false"}
	if !d.faults.On(fault.WorktreeHooks) {
		options = append(options, "-c", "core.hooksPath="+os.DevNull)
	}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir),
		// For the reflog. Without them git looks up the host's name.
		"GIT_COMMITTER_NAME=assay reference",
		"GIT_COMMITTER_EMAIL=reference@assay.invalid",
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return strings.TrimSpace(string(out)), nil
}

// list maps the path of each worktree to its branch, which is empty when it is detached.
func (d *driver) list(ctx context.Context) (map[string]string, error) {
	out, err := d.git(ctx, d.repo, "worktree", "list", "--porcelain", "-z")
	branches := map[string]string{}
	var path string
	for field := range strings.SplitSeq(out, "\x00") {
		switch key, value, _ := strings.Cut(field, " "); key {
		case "worktree":
			path = value
			branches[path] = ""
		case "branch":
			branches[path] = strings.TrimPrefix(value, "refs/heads/")
		}
	}
	return branches, err
}
