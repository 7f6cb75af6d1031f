package agent

import (
	"bytes"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
)

const (
	// mostScanned is several times the code of the largest agents.
	mostScanned   = 2 << 30
	mostVariables = 4000
	longestRun    = 1 << 10
)

// variableParts are what the names of variables about a model have in them.
var variableParts = []string{"_URL", "_API_BASE", "_ENDPOINT", "_HOST", "_API_KEY", "_MODEL", "_PROVIDER"}

// namedIn returns the words of an agent's output that look like the name of a variable. Some follow an escape of JSON.
func namedIn(output string) (names []string) {
	for _, match := range regexp.MustCompile(`(?:\b|\\[nt])([A-Z][A-Z0-9_]{4,63})\b`).FindAllStringSubmatch(output, mostVariables) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// variablesIn searches the agent's output, and the files that it opened or ran, for the names of variables.
// No system call shows which ones a program reads.
func variablesIn(lookups []observe.Lookup, output string) []string {
	found, buffer, left := map[string]bool{}, make([]byte, 1<<20), int64(mostScanned)
	scanVariables(strings.NewReader(output), buffer, found)
	for _, l := range lookups {
		isKernels := slices.ContainsFunc([]string{"/proc", "/sys", "/dev"}, func(dir string) bool { return history.Within(l.Path, dir) })
		if !l.Opened || isKernels {
			continue
		}
		if info, err := os.Stat(l.Path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		// The agent may have put a FIFO there since.
		if file, err := os.OpenFile(l.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			left -= scanVariables(io.LimitReader(file, left), buffer, found)
			_ = file.Close()
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// scanVariables adds each run of capitals, digits and underscores that holds one of variableParts, and returns how much it read.
func scanVariables(from io.Reader, buffer []byte, found map[string]bool) (size int64) {
	const shortest = len("A_URL")
	var run []byte
	end := func() {
		if len(found) < mostVariables && slices.ContainsFunc(variableParts, func(part string) bool { return bytes.Contains(run, []byte(part)) }) {
			found[string(run)] = true
		}
	}
	for {
		n, err := from.Read(buffer)
		for _, b := range buffer[:n] {
			if b-'A' < 26 || b-'0' < 10 || b == '_' {
				if run = append(run, b); len(run) < longestRun {
					continue
				}
			}
			if len(run) >= shortest {
				end()
			}
			run = run[:0]
		}
		if size += int64(n); err != nil {
			end()
			return size
		}
	}
}
