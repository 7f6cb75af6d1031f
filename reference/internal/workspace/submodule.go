package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
)

// updateSubmodules takes them one at a time, because git gives up on all of
// them when one cannot be fetched. git checks a submodule out itself, so its
// files count against the size limit only once they are written.
func (r *repo) updateSubmodules(ctx context.Context, t *tree) error {
	for _, e := range t.entries {
		if e.mode != modeSubmodule {
			continue
		}
		// --checkout overrides whatever way of updating .gitmodules asks for.
		err := r.git.run(ctx, "submodule", "--quiet", "update", "--init", "--checkout", "--force", "--", e.path)
		cause := r.relay.TakeFailure()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			if cause != nil {
				err = cause
			}
			r.log(fmt.Sprintf("warning: submodule %q was not checked out: %v", e.path, err))
			continue
		}
		if err := r.chargeFolder(t, filepath.Join(r.dir, e.path)); err != nil {
			return err
		}
	}
	return nil
}

func (r *repo) chargeFolder(t *tree, dir string) error {
	return filepath.WalkDir(dir, func(_ string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		return r.charge(t, info.Size())
	})
}
