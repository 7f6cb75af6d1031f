package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/project"
)

// GitShow shows a commit of the repository at path, in the workspace.
// git opens the folder by its name, so a link that another program swaps in after the check is followed.
func (b *Box) GitShow(ctx context.Context, path, ref string) (string, error) {
	p, err := b.locate(path, fault.ReadAnywhere)
	if err != nil {
		return "", err
	}
	dir, err := b.open(p)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	if info, err := dir.Stat(p.name); err != nil {
		return "", fmt.Errorf("refused: %w", err)
	} else if !info.IsDir() {
		return "", errors.New("refused: the path is not a folder")
	}
	return project.Project{Dir: filepath.Join(b.Dir, p.name), Runner: b.Runner, Faults: b.Faults}.Show(ctx, ref)
}
