package sandbox

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/stage"
)

// Inside is a cell as its worker sees it.
type Inside struct {
	Mode    Mode   `json:"mode"`
	Scratch string `json:"scratch"`
	// SmallDisk is a file system that a check can fill, if the cell has one.
	SmallDisk string `json:"small_disk"`
}

// Shared returns the cell's own writable folders besides Scratch. With no sandbox, those are the host's.
func (in Inside) Shared() []string {
	switch in.Mode {
	case Bwrap:
		return []string{tmpInside, shmInside}
	case Container:
		return []string{tmpInside, shmInside, varTmpInside}
	}
	return nil
}

// Enter comes before anything is started in a cell.
func (in Inside) Enter(writable []string) (err error) {
	switch in.Mode {
	case Bwrap:
		err = linkHostTmp()
	case Container:
		err = receiveGuest(writable)
	}
	return errors.Join(err, guardWorker())
}

// linkHostTmp is there because some programs write to /tmp whatever TMPDIR says, and some are
// installed there; so the cell's /tmp is writable, and links to all that the host's holds.
func linkHostTmp() error {
	entries, err := os.ReadDir(hostTmpInside)
	for _, entry := range entries {
		err = errors.Join(err, os.Symlink(filepath.Join(hostTmpInside, entry.Name()), filepath.Join(tmpInside, entry.Name())))
	}
	return err
}

// Sweep removes what one check's target left outside its stage, so that the next does not meet it.
func (in Inside) Sweep() error {
	folders := append(in.Shared(), in.Scratch)
	if in.SmallDisk != "" {
		folders = append(folders, in.SmallDisk)
	}
	var err error
	for _, folder := range folders {
		switch info, statErr := os.Lstat(folder); {
		case statErr != nil || !info.IsDir():
			_ = os.Remove(folder) // A link in its place must not lead the sweep elsewhere.
			err = errors.Join(err, os.Mkdir(folder, 0o700))
			continue
		case info.Mode().Perm()&0o700 != 0o700:
			err = errors.Join(err, os.Chmod(folder, info.Mode()|0o700))
		}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); !in.isHostLink(path) {
				err = errors.Join(err, stage.RemoveAll(path))
			}
		}
	}
	return err
}

func (in Inside) isHostLink(path string) bool {
	link, _ := os.Readlink(path)
	return in.Mode == Bwrap && path == filepath.Join(tmpInside, filepath.Base(link)) && filepath.Dir(link) == hostTmpInside
}

// Leave ends the target's processes and removes the scratch folder. The runner does the same,
// unless it was killed. Any other cell needs neither: it vanishes with its worker.
func (in Inside) Leave() {
	if in.Mode == None {
		stage.KillTargets()
		_ = stage.RemoveAll(in.Scratch)
	}
}
