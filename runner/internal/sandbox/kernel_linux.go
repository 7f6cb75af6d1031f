package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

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

// dieWithParent renews bubblewrap's --die-with-parent, which a change of user cancels. The setting
// belongs to a thread, so one is kept for it.
func dieWithParent() error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		done <- unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0)
		select {}
	}()
	return <-done
}

// ownIDs maps each id of this user namespace to itself. The file is uid_map or gid_map.
func ownIDs(file string) (ids []syscall.SysProcIDMap) {
	data, _ := os.ReadFile("/proc/self/" + file)
	for line := range strings.Lines(string(data)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			ids = append(ids, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ids
}

// hasUser reports whether this user namespace has a user and a group with that id.
func hasUser(id int) bool {
	holds := func(m syscall.SysProcIDMap) bool { return m.HostID <= id && id < m.HostID+m.Size }
	return slices.ContainsFunc(ownIDs("uid_map"), holds) && slices.ContainsFunc(ownIDs("gid_map"), holds)
}

// unshareAllUsers asks for a user namespace with the same users as ours. Capabilities there are worth nothing outside.
func unshareAllUsers(attr *syscall.SysProcAttr) {
	attr.Cloneflags, attr.GidMappingsEnableSetgroups = unix.CLONE_NEWUSER, true
	attr.UidMappings, attr.GidMappings = ownIDs("uid_map"), ownIDs("gid_map")
}

func isNoexec(dir string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(dir, &fs) != nil || fs.Flags&unix.ST_NOEXEC != 0
}

// countsPerCell reports whether RLIMIT_NPROC counts in each user namespace apart, as it does since Linux 5.14.
// Before that, it would count all the user's other processes too.
func countsPerCell() bool {
	var major, minor int
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	_, _ = fmt.Sscanf(string(release), "%d.%d", &major, &minor)
	return major > 5 || major == 5 && minor >= 14
}

// setUp is the first program of a cell under root. It does what takes capabilities that the worker must
// not have, sheds those, and becomes the worker. Capabilities belong to a thread, and only exec hands
// one thread's to a whole Go program. The arguments are the writable paths, "--", and the worker's.
func setUp(args []string) error {
	runtime.LockOSThread()
	// Under root, bubblewrap covers parts of /proc, and the kernel then refuses a nested sandbox a /proc of its own.
	// The target is not root, so it cannot write there.
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("mounting /proc: %w", err)
	}
	end := slices.Index(args, "--")
	err := errors.Join(os.Chmod(tmpInside, 0o777|os.ModeSticky), os.Chmod(shmInside, 0o777|os.ModeSticky))
	for _, path := range append([]string{scratchInside, smallDiskInside}, args[:end]...) {
		err = errors.Join(err, os.Chown(path, guest, guest))
	}
	if err = errors.Join(err, keepOnly(unix.CAP_SETUID, unix.CAP_SETGID, unix.CAP_SYS_PTRACE, unix.CAP_NET_BIND_SERVICE)); err != nil {
		return err
	}
	return unix.Exec(selfInside, append([]string{selfInside}, args[end+1:]...), os.Environ())
}

// keepOnly leaves the next program of root's on this thread with those capabilities, in effect whatever user
// it takes on. A program that it starts as another user gets none.
func keepOnly(kept ...int) error {
	const noSetuidFixup = 1 << 2
	err := unix.Prctl(unix.PR_SET_SECUREBITS, noSetuidFixup, 0, 0, 0)
	for capability := range 64 {
		// EINVAL is for a capability that this kernel does not know.
		if !slices.Contains(kept, capability) {
			if dropErr := unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(capability), 0, 0, 0); !errors.Is(dropErr, unix.EINVAL) {
				err = errors.Join(err, dropErr)
			}
		}
	}
	var sets [2]unix.CapUserData
	for _, capability := range kept {
		sets[0].Permitted |= 1 << capability
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	err = errors.Join(err, unix.Capget(&header, &held[0]))
	sets[0].Permitted &= held[0].Permitted
	return errors.Join(err, unix.Capset(&header, &sets[0]))
}
