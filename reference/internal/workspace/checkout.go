package workspace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

// checkOut writes t's files itself, so that nothing in the repository has a
// say in it, and then tells git's index about them.
func (r *repo) checkOut(ctx context.Context, t *tree) error {
	root, err := openConfined(r.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := r.removeStale(ctx, root, t); err != nil {
		return err
	}

	var out disk = root
	if r.faults.On(fault.UncheckedPaths) {
		out = unconfined(r.dir)
	}
	var blobs, index bytes.Buffer
	for _, e := range t.entries {
		fmt.Fprintf(&index, "%s %s\t%s\x00", e.mode, e.id, e.path)
		if e.mode != modeSubmodule {
			fmt.Fprintln(&blobs, e.id)
		}
	}
	err = r.git.pipe(ctx, &blobs, func(batch *bufio.Reader) error {
		for _, e := range t.entries {
			if err := r.write(out, e, batch); err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch", "--buffer")
	if err != nil {
		return err
	}

	if err := root.RemoveAll(".git/index"); err != nil {
		return err
	}
	if err := r.git.pipe(ctx, &index, nil, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return r.git.run(ctx, "update-index", "-q", "--refresh")
}

// removeStale removes what the last checkout tracked and t no longer has.
func (r *repo) removeStale(ctx context.Context, root *confined, t *tree) error {
	if _, err := root.Lstat(".git/index"); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	tracked, err := r.git.output(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	for path := range strings.SplitSeq(tracked, "\x00") {
		if _, kept := t.modes[path]; !kept && path != "" && path != sidecarName {
			if err := root.prune(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// write takes e's content from the output of git cat-file --batch.
func (r *repo) write(out disk, e entry, batch *bufio.Reader) error {
	if e.mode == modeSubmodule {
		return out.folder(e.path)
	}
	header, err := batch.ReadString('\n')
	if err != nil || header != fmt.Sprintf("%s blob %d\n", e.id, e.size) {
		return fmt.Errorf("git did not deliver the content of %q", e.path)
	}
	if e.mode == modeSymlink {
		var target strings.Builder
		if _, err = io.CopyN(&target, batch, e.size); err == nil {
			err = out.symlink(target.String(), e.path)
		}
	} else {
		err = r.writeFile(out, e, batch)
	}
	if err != nil {
		return err
	}
	_, err = batch.Discard(len("\n"))
	return err
}

func (r *repo) writeFile(out disk, e entry, content io.Reader) error {
	perm := fs.FileMode(0o666)
	if e.mode == modeExecutable && !r.faults.On(fault.DropFileModes) {
		perm = 0o777
	}
	f, err := out.create(e.path, perm)
	if err != nil {
		return err
	}
	_, err = io.CopyN(f, content, e.size)
	return errors.Join(err, f.Close())
}
