package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"

	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/runner/internal/container"
)

// The places that exist only inside a cell. Scratch space is memory, so it is bounded,
// and gone with the cell however the runner ends.
const (
	selfInside    = container.BinaryPath
	scratchInside = "/assay/scratch"
	hostTmpInside = "/assay/host-tmp"
	tmpInside     = "/tmp"
	varTmpInside  = "/var/tmp"
	shmInside     = "/dev/shm"
	// scratchBytes leaves room to notice a target that passes the limit.
	scratchBytes    = stage.DiskLimit * 3 / 2
	smallDiskInside = "/assay/small-disk"
	smallDiskBytes  = 1 << 20
)

type bubblewrap struct {
	path string
	// split is set under root, where the worker stays root and the target is the user guest.
	split bool
	// Older releases lack --size and overlays, and some kernels refuse overlays. A setuid build grants no capability.
	sized, overlays, capable bool
	// networked is set if the worker can have the ports below 1024, and the cell the files that lead there.
	networked bool
}

func findBubblewrap() (*bubblewrap, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("bubblewrap is not installed")
	}
	b := &bubblewrap{path: path, split: os.Geteuid() == 0 && hasUser(guest)}
	for _, can := range []struct{ capable, networked bool }{{true, true}, {true, false}, {false, false}} {
		b.capable, b.networked = can.capable, can.networked
		for _, b.sized = range []bool{true, false} {
			if err = b.try(b.tmpfs(shmInside, smallDiskBytes)...); err == nil {
				return b, nil
			}
		}
	}
	return nil, err
}

func (b *bubblewrap) try(options ...string) error {
	if b.networked {
		options = append(options, "--perms", "0755", "--dir", "/dev/perms")
	}
	cmd := b.command(slices.Concat([]string{"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"}, options, []string{b.path, "--version"}))
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	err := b.start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	if out.Len() > 0 && err != nil {
		return fmt.Errorf("bubblewrap does not work here: %s", bytes.TrimSpace(out.Bytes()))
	} else if err != nil {
		return fmt.Errorf("bubblewrap does not work here: %w", err)
	}
	return nil
}

// command returns bubblewrap with a cell's namespaces and capabilities, and then the arguments.
func (b *bubblewrap) command(args []string) *exec.Cmd {
	cmd := exec.Command(b.path, "--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
		// As PID 1 the worker inherits every orphan, and the target cannot kill or stop it.
		"--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	switch {
	case b.split:
		// Bubblewrap's own user namespace would have only one user.
		unshareAllUsers(cmd.SysProcAttr)
		for _, name := range []string{"SYS_ADMIN", "CHOWN", "SETPCAP", "SETUID", "SETGID"} {
			cmd.Args = append(cmd.Args, "--cap-add", "CAP_"+name)
		}
	case os.Geteuid() == 0:
		// This is root of a user namespace that has no other user, and so someone else outside it.
		cmd.Args = append(cmd.Args, "--unshare-user", "--uid", strconv.Itoa(guest), "--gid", strconv.Itoa(guest))
	default:
		cmd.Args = append(cmd.Args, "--unshare-user")
	}
	if b.capable {
		// The observer reads processes that are not dumpable, or are in a user namespace of their own.
		cmd.Args = append(cmd.Args, "--cap-add", "CAP_SYS_PTRACE")
	}
	if b.networked {
		cmd.Args = append(cmd.Args, "--cap-add", "CAP_NET_BIND_SERVICE")
	}
	cmd.Args = append(cmd.Args, args...)
	return cmd
}

// cell returns the command that runs this binary with those arguments, among those mounts of the host's files.
func (b *bubblewrap) cell(mounts, writable, args []string) *exec.Cmd {
	if b.split {
		args = slices.Concat([]string{setupArgument}, writable, []string{"--"}, args)
	}
	return b.command(slices.Concat(
		[]string{"--dev", "/dev", "--proc", "/proc", "--dir", varTmpInside, "--dir", "/run"},
		b.tmpfs(scratchInside, scratchBytes), b.tmpfs(tmpInside, scratchBytes), b.tmpfs(shmInside, scratchBytes), b.tmpfs(smallDiskInside, smallDiskBytes),
		mounts,
		[]string{"--remount-ro", "/dev", "--remount-ro", "/", "--", selfInside}, args,
	))
}

func (b *bubblewrap) tmpfs(path string, size int) []string {
	if b.sized {
		return []string{"--size", strconv.Itoa(size), "--tmpfs", path}
	}
	return []string{"--tmpfs", path}
}
