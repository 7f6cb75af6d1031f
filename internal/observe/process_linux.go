package observe

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

func processTable() []tableRow {
	entries, _ := os.ReadDir("/proc") // a partial listing is still of use
	var rows []tableRow
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if row, ok := parseStat(pid, string(stat)); err == nil && ok {
			rows = append(rows, row)
		}
	}
	return rows
}

// parseStat reads /proc/PID/stat. A process picks its own name, which may hold blanks and parentheses.
func parseStat(pid int, stat string) (tableRow, bool) {
	const state, parent, session, threads = 0, 1, 3, 17
	from, to := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[to+1:])
	if from < 0 || to < from || len(fields) <= threads {
		return tableRow{}, false
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(fields[field])
		return n
	}
	return tableRow{
		Process: Process{PID: pid, Parent: number(parent), Session: number(session), Args: []string{stat[from+1 : to]}},
		// A process whose first thread has ended reads as a zombie while its other threads run on.
		zombie: (fields[state] == "Z" || fields[state] == "X") && number(threads) <= 1,
	}, true
}

// withArgs keeps the bare name of a process that is exiting, or is in the middle of an exec.
func withArgs(p Process) Process {
	if cmdline, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.PID)); len(cmdline) > 0 {
		p.Args = strings.Split(strings.TrimSuffix(string(cmdline), "\x00"), "\x00")
	}
	return p
}
