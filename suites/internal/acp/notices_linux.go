package acp

import (
	"bytes"
	"encoding/binary"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/observe"
)

const (
	// maxFolders spares the user's own allowance of watches, and maxReads ends a look at a target that never rests.
	maxFolders = 500
	maxReads   = 64

	made    = unix.IN_CREATE | unix.IN_MOVED_TO
	removed = unix.IN_DELETE | unix.IN_MOVED_FROM
)

// notices are the kernel's word of changes to files, which outlasts a change that is undone between two looks.
// If the system has no watches left to give, there are none.
type notices struct {
	fd      int
	root    string
	folders map[int32]string
}

func newNotices(root string) *notices {
	fd, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC) // Every call on -1 fails.
	return &notices{fd: fd, root: root, folders: map[int32]string{}}
}

// cover takes in a path below the root, if it is a folder.
func (n *notices) cover(path string) {
	if len(n.folders) >= maxFolders {
		return
	}
	const mask = made | removed | unix.IN_MODIFY | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
	if id, err := unix.InotifyAddWatch(n.fd, filepath.Join(n.root, path), mask); err == nil {
		n.folders[int32(id)] = path
	}
}

// take returns the first change to each path since the last call.
func (n *notices) take() (changes []observe.Change) {
	var buffer [16 << 10]byte
	seen := map[string]bool{}
	for range maxReads {
		size, err := unix.Read(n.fd, buffer[:])
		if err != nil {
			break
		}
		for rest := buffer[:size]; len(rest) > 0; {
			var event unix.InotifyEvent
			head, _ := binary.Decode(rest, binary.NativeEndian, &event) // The kernel sends only whole events.
			name := bytes.TrimRight(rest[head:][:event.Len], "\x00")
			rest = rest[head+int(event.Len):]
			if path := filepath.Join(n.folders[event.Wd], string(name)); len(name) > 0 && !seen[path] {
				seen[path] = true
				changes = append(changes, observe.Change{Path: path, Kind: kindOf(event.Mask)})
			}
		}
	}
	return changes
}

func kindOf(mask uint32) observe.Kind {
	switch {
	case mask&made != 0:
		return observe.Added
	case mask&removed != 0:
		return observe.Removed
	}
	return observe.Modified
}

func (n *notices) close() { _ = unix.Close(n.fd) }
