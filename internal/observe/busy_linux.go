package observe

import (
	"fmt"
	"slices"
	"strings"
)

// Busy reports whether any thread of Processes is computing, waiting for a processor or waiting for a disk.
func Busy() bool { return slices.ContainsFunc(Processes(), busy) }

func busy(p Process) bool {
	tasks := fmt.Sprintf("/proc/%d/task/", p.PID)
	return slices.ContainsFunc(namesIn(tasks), func(thread string) bool {
		stat := readStat(tasks + thread)
		afterName := stat[strings.LastIndexByte(stat, ')')+1:]
		return strings.HasPrefix(afterName, " R") || strings.HasPrefix(afterName, " D")
	})
}
