//go:build linux && (amd64 || arm64)

package observe

import (
	"fmt"
	"maps"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// noArgument stands for one that a call does not have.
const noArgument = -1

// A lookupCall has the numbers of the arguments of a call that takes a path.
type lookupCall struct {
	dir, path int
	opens     bool
}

// lookupCalls are trapped whatever their flags, but only after WatchLookups.
var lookupCalls = func() map[int32]lookupCall {
	opens, asks := lookupCall{0, 1, true}, lookupCall{0, 1, false}
	all := map[int32]lookupCall{
		unix.SYS_OPENAT: opens, unix.SYS_OPENAT2: opens, unix.SYS_EXECVEAT: opens, unix.SYS_EXECVE: {noArgument, 0, true},
		unix.SYS_NEWFSTATAT: asks, unix.SYS_STATX: asks, unix.SYS_FACCESSAT: asks, unix.SYS_FACCESSAT2: asks,
	}
	maps.Copy(all, legacyLookupCalls)
	return all
}()

func (c *call) lookUp() {
	shape, is := lookupCalls[c.number]
	if !is || c.args[shape.path] == 0 {
		return
	}
	path, ok := c.text(c.args[shape.path], unix.PathMax)
	if !ok || path == "" {
		return
	}
	if !filepath.IsAbs(path) {
		from := "cwd"
		if shape.dir != noArgument && int32(c.args[shape.dir]) != unix.AT_FDCWD {
			from = fmt.Sprint("fd/", int32(c.args[shape.dir]))
		}
		path = filepath.Join(readLink(unix.AT_FDCWD, fmt.Sprintf("/proc/%d/%s", c.tid, from)), path)
	}
	if filepath.IsAbs(path) {
		c.lookups.add(filepath.Clean(path), shape.opens)
	}
}

// isOnlyLookup reports whether the filter sent us the call for no other reason.
func (c *call) isOnlyLookup() bool {
	if _, is := lookupCalls[c.number]; !is {
		return false
	}
	trap, known := traps[c.number]
	for _, t := range trap.when {
		// The tests of these calls are on the low word of their flags.
		if (uint32(c.args[(t.word-lowWord(0))/8])&t.mask == t.value) != t.negate {
			return false
		}
	}
	return !known || len(trap.when) > 0
}
