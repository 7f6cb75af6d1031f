package observe

import (
	"slices"

	"golang.org/x/sys/unix"
)

// Touched is the change of something that was written to and then put back as it was.
const Touched Kind = "changed and restored"

// Stamps tell when each file and folder was last written to. They show a change that was undone,
// which a Tree cannot: a folder's stamp moves when a name comes or goes in it.
type Stamps map[string]stamp

type stamp struct {
	inode             uint64
	modified, changed int64
	// shared marks a file with several names, whose time of change also moves when another of them goes.
	shared bool
}

// Stamp records root, as ".", and everything below it, with the skip list of Snapshot.
func Stamp(root string, skip ...string) Stamps {
	stamps := Stamps{}
	walk(root, skip, respectLocks, func(e *entry) {
		stamps[e.path] = stamp{e.stat.Ino, e.stat.Mtim.Nano(), e.stat.Ctim.Nano(), !e.is(unix.S_IFDIR) && e.stat.Nlink > 1}
	})
	return stamps
}

// Touched lists what is there both times and was written to in between, sorted by path.
// Ask it once the Trees have shown no difference, or it says "restored" of what was not.
func (s Stamps) Touched(after Stamps) []Change {
	changes := slices.DeleteFunc(diff(s, after), func(c Change) bool {
		was, is := s[c.Path], after[c.Path]
		return c.Kind != Modified || (was.shared || is.shared) && was.inode == is.inode && was.modified == is.modified
	})
	for i := range changes {
		changes[i].Kind = Touched
	}
	return changes
}
