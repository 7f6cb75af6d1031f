package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

// create writes what git init would. That saves a process, and the formats of objects and refs
// do not follow the defaults of whichever git is installed.
func (r *repo) create() error {
	remote := r.URL
	if r.faults.On(fault.TokenInRemote) {
		remote = r.urlWithCredentials()
	}
	return r.writeInGitDir(map[string]string{
		"HEAD":         "ref: refs/heads/main\n",
		"config":       fmt.Sprintf(newConfig, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(remote)),
		"info/exclude": sidecarExcludes,
	}, "objects", "refs")
}

const newConfig = `[core]
	repositoryformatversion = 0
	bare = false
[remote "origin"]
	url = "%s"
	fetch = +refs/heads/*:refs/remotes/origin/*
`

// writeInGitDir takes no locks, so it is only for a repository that nobody else knows of yet.
func (r *repo) writeInGitDir(files map[string]string, folders ...string) error {
	var errs []error
	for _, name := range folders {
		errs = append(errs, os.MkdirAll(filepath.Join(r.dir, ".git", name), 0o777))
	}
	for name, content := range files {
		path := filepath.Join(r.dir, ".git", name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666))
	}
	return errors.Join(errs...)
}

// switchTo points the branch at what was fetched, and HEAD at the branch.
func (r *repo) switchTo(ctx context.Context, branch string) error {
	ref := "refs/heads/" + branch
	if !r.fresh {
		if err := r.git.run(ctx, "update-ref", ref, fetched); err != nil {
			return err
		}
		return r.git.run(ctx, "symbolic-ref", "HEAD", ref)
	}
	record, err := os.ReadFile(filepath.Join(r.dir, ".git", fetched))
	if err != nil {
		return err
	}
	commit, _, _ := strings.Cut(string(record), "\t")
	return r.writeInGitDir(map[string]string{ref: commit + "\n", "HEAD": "ref: " + ref + "\n"})
}
