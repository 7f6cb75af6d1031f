package observe

import (
	"os"
	"slices"
	"sync"
)

// mostLookups is several times what a large Node program tries as it starts.
const mostLookups = 100_000

// A Lookup is a path that the target opened, ran or asked about.
type Lookup struct {
	// Path is absolute, with its links as they were named.
	Path string
	// Found says that something was there at the first try, and Opened that the target tried to read or run it.
	Found, Opened bool
}

// lookups has each path once. They stay out of the history, which they would flood.
type lookups struct {
	mu    sync.Mutex
	all   []Lookup
	index map[string]int
}

// WatchLookups has the observer also see the calls that only read, failed opens among them. That slows the target down,
// so it is for diagnosis. It must come before the first Start. Polling sees only the programs that Start is given.
func (o *Observer) WatchLookups() { o.lookups = &lookups{index: map[string]int{}} }

// Lookups lists the paths in the order of their first tries.
func (o *Observer) Lookups() []Lookup {
	if o.lookups == nil {
		return nil
	}
	o.lookups.mu.Lock()
	defer o.lookups.mu.Unlock()
	return slices.Clone(o.lookups.all)
}

// add must come before the call, which may create the file.
func (l *lookups) add(path string, opened bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i, known := l.index[path]; known {
		l.all[i].Opened = l.all[i].Opened || opened
	} else if len(l.all) < mostLookups {
		_, err := os.Lstat(path)
		l.index[path], l.all = len(l.all), append(l.all, Lookup{Path: path, Found: err == nil, Opened: opened})
	}
}
