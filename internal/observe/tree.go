package observe

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// A Tree is the state of a folder at one moment. The zero Tree is an empty folder.
type Tree struct{ files map[string]fileState }

type fileState struct {
	mode    uint32
	size    int64
	content [sha256.Size]byte
	link    string
	mtime   int64 // only for what could not be read in full
}

// Snapshot records everything below root, leaving out the absolute paths in skip and all below them.
// A missing root is empty; a root that is a file or a link is the single path ".".
//
// It reads 64 MiB of each file and goes 512 folders deep. Beyond that, and for what it may not read,
// size and modification time stand in for content.
func Snapshot(root string, skip ...string) Tree {
	files := map[string]fileState{}
	walk(root, skip, respectLocks, func(e *entry) {
		if e.parent != nil || !e.is(unix.S_IFDIR) || e.sealed {
			files[e.path] = stateOf(e)
		}
	})
	return Tree{files}
}

func stateOf(e *entry) fileState {
	state := fileState{mode: e.mode()}
	complete := !e.sealed
	switch {
	case e.is(unix.S_IFLNK):
		state.link = e.linkTarget()
	case e.is(unix.S_IFREG):
		hash := sha256.New()
		complete = e.eachBlock(func(offset int64, block []byte) {
			hash.Write(binary.BigEndian.AppendUint64(nil, uint64(offset)))
			hash.Write(block)
		})
		state.size, state.content = e.stat.Size, [sha256.Size]byte(hash.Sum(nil))
	}
	if !complete {
		state.mtime = e.stat.Mtim.Nano()
	}
	return state
}

// Diff lists what differs in content, mode, type or link target, sorted by path.
func (t Tree) Diff(after Tree) []Change { return diff(t.files, after.files) }

// Paths lists every file and folder, sorted and relative to the root.
func (t Tree) Paths() []string { return slices.Sorted(maps.Keys(t.files)) }

// Usage returns the bytes of disk that the folders take. A sparse file counts as what it stores.
func Usage(folders ...string) (bytes int64) {
	const blockUnit = 512
	for _, folder := range folders {
		walk(folder, nil, respectLocks, func(e *entry) { bytes += e.stat.Blocks * blockUnit })
	}
	return bytes
}
