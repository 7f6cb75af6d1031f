package sandbox

import (
	"errors"

	"golang.org/x/sys/unix"
)

// guardWorker makes orphans of the target come to the worker, and closes the worker's memory and
// pipes to a target that runs as the same user.
func guardWorker() error {
	return errors.Join(
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
	)
}
