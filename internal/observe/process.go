package observe

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// maxShownCommand is how many characters of a command line a message shows.
const maxShownCommand = 60

// A Process is a target, or something that a target started.
type Process struct {
	PID, Parent, Session int
	Args                 []string
}

func (p Process) String() string {
	command := []rune(strings.Join(p.Args, " "))
	if len(command) > maxShownCommand {
		command = append(command[:maxShownCommand-1], '…')
	}
	return fmt.Sprintf("%s (pid %d)", printable(string(command)), p.PID)
}

// A tableRow is a process as the system lists it. Zombies are kept because they may still link a child to us.
type tableRow struct {
	Process
	zombie bool
}

var remembered sync.Map // the set of session ids

// Remember makes Processes include a session's members even after they are orphaned.
// That matters on macOS, which has no subreaper.
func Remember(session int) { remembered.Store(session, true) }

// Forget undoes Remember. Call it once the session is empty, because its id can be given out again.
func Forget(session int) { remembered.Delete(session) }

// Processes lists the live descendants of this process that are outside its session, sorted by id.
// Targets are started in a session of their own, which tells them from the harness's own children.
// On Linux this process must be a subreaper or PID 1, or it loses sight of orphans.
func Processes() []Process {
	ownSession, _ := unix.Getsid(0) // cannot fail for the caller itself
	children := map[int][]tableRow{}
	var queue []tableRow
	for _, row := range processTable() {
		if _, known := remembered.Load(row.Session); known || row.Parent == os.Getpid() {
			queue = append(queue, row)
		} else {
			children[row.Parent] = append(children[row.Parent], row)
		}
	}
	var found []Process
	for i := 0; i < len(queue); i++ {
		row := queue[i]
		queue = append(queue, children[row.PID]...)
		delete(children, row.PID)
		if !row.zombie && row.Session != ownSession {
			found = append(found, withArgs(row.Process))
		}
	}
	slices.SortFunc(found, func(a, b Process) int { return cmp.Compare(a.PID, b.PID) })
	return found
}
