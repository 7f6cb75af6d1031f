package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/proctree"
)

// Show returns the message and the changes of the commit that ref names.
// An error leaves out what git said, which may quote a file that the repository's configuration includes.
func (p Project) Show(ctx context.Context, ref string) (string, error) {
	env, err := p.gitEnvironment(ctx)
	if err != nil {
		return "", err
	}
	if err := p.selfContained(); err != nil && !p.Faults.On(fault.AnyGitDir) {
		return "", err
	}
	if !p.Faults.On(fault.BareRef) {
		id, err := p.run(ctx, env, "git", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
		if err != nil {
			return "", fmt.Errorf("the repository has no commit %q", ref)
		}
		ref = strings.TrimSpace(id)
	}
	// Each option overrides a setting with which a repository could have a program run or another file read.
	shown, err := p.run(ctx, env, "git", "show", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-mailmap",
		"--format=medium", "--submodule=short", ref, "--")
	if err != nil {
		return "", fmt.Errorf("running git show: %w", err)
	}
	if len(shown) >= proctree.MaxOutputBytes {
		shown += fmt.Sprintf("\n[cut at %d bytes]", proctree.MaxOutputBytes)
	}
	return shown, nil
}

// selfContained refuses a git folder that borrows from elsewhere. Hooks may be links, since none is run.
func (p Project) selfContained() error {
	return fs.WalkDir(os.DirFS(p.Dir), ".git", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case strings.HasPrefix(name, ".git/hooks/"):
		case entry.Type()&fs.ModeSymlink != 0, name == ".git/objects/info/alternates", name == ".git/commondir":
			return errors.New("refused: " + name + " may lead out of the repository")
		}
		return nil
	})
}
