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

// SystemTmp returns the cell's own /tmp, or nothing where /tmp is the host's.
func (in Inside) SystemTmp() string {
	if in.Mode != None {
		return tmpInside
	}
	return ""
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
	if in.Mode == None {
		return nil
	}
	inTmp, _ := filepath.Glob(tmpInside + "/*")
	onSmallDisk, _ := filepath.Glob(smallDiskInside + "/*")
	err := os.Chmod(smallDiskInside, 0o755)
	for _, path := range append(inTmp, onSmallDisk...) {
		if link, _ := os.Readlink(path); filepath.Dir(link) != hostTmpInside {
			err = errors.Join(err, stage.RemoveAll(path))
		}
	}
	return err
}

// Leave ends the target's processes and removes the scratch folder. The runner does the same,
// unless it was killed. Any other cell needs neither: it vanishes with its worker.
func (in Inside) Leave() {
	if in.Mode == None {
		stage.KillTargets()
		_ = stage.RemoveAll(in.Scratch)
	}
}
