package observe

import (
	"bytes"
	"fmt"
	"os"
	"slices"
)

// Busy reports whether any thread of Processes is computing, waiting for a processor or waiting for a disk.
func Busy() bool { return slices.ContainsFunc(Processes(), busy) }

func busy(p Process) bool {
	tasks := fmt.Sprintf("/proc/%d/task/", p.PID)
	threads, _ := os.ReadDir(tasks) // what has just ended is not busy
	return slices.ContainsFunc(threads, func(thread os.DirEntry) bool {
		stat, _ := os.ReadFile(tasks + thread.Name() + "/stat")
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		return bytes.HasPrefix(afterName, []byte(" R")) || bytes.HasPrefix(afterName, []byte(" D"))
	})
}
