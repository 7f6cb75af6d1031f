package sandbox

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/stage/account"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/runner/internal/network"
)

// Inside is a cell as its worker sees it.
type Inside struct {
	Mode    Mode   `json:"mode"`
	Scratch string `json:"scratch"`
	// SmallDisk is a file system that a check can fill, if the cell has one.
	SmallDisk string `json:"small_disk"`
	// Split is set where bubblewrap starts the worker as root, and the target is to be another user.
	Split bool `json:"split"`
	// System has, under bubblewrap, the real path of each system file.
	System map[string]string `json:"system,omitempty"`
	// Authority is set if the cell has a network that records.
	Authority *network.Authority `json:"authority,omitempty"`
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
func (in Inside) Enter(t *target.Target) (err error) {
	switch in.Mode {
	case Bwrap:
		err = in.confine(t.Limits)
	case Container:
		err = errors.Join(writeNetworkFiles(in.Authority), receiveGuest(t.Writable))
	}
	return errors.Join(err, guardWorker())
}

func (in Inside) confine(limits target.Limits) error {
	// Bubblewrap passes on descriptors that were meant for itself, and those that assay's own caller left open.
	open, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd >= firstInherited {
			syscall.CloseOnExec(fd)
		}
	}
	var tasks uint64
	if countsPerCell() {
		tasks = uint64(limits.Tasks())
	}
	if in.Split {
		return errors.Join(account.Split(guest), dieWithParent(), account.Confine(tasks))
	}
	// The kernel keeps from PID 1 only the signals that it has no handler for, and Go has one for each.
	// A real fault still ends the worker: Go tells it from a signal that a process sent.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGILL, syscall.SIGTRAP, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGSEGV, syscall.SIGSYS, sigStackFault)
	return account.Confine(tasks)
}

// sigStackFault is Linux's SIGSTKFLT.
const sigStackFault = syscall.Signal(16)

// MemoryLimit returns the limit that the worker must watch itself, or 0. An engine enforces a container's.
func (in Inside) MemoryLimit(t *target.Target) int64 {
	if in.Mode == Bwrap {
		return t.Limits.MemoryBytes()
	}
	return 0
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

// Leave ends the target's processes and removes the scratch folder. The keeper does the same,
// but on macOS it cannot find them. Any other cell needs neither: it vanishes with its worker.
func (in Inside) Leave() {
	if in.Mode == None {
		stage.KillTargets()
		_ = stage.RemoveAll(in.Scratch)
	}
}
