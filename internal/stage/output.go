package stage

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/observe"
)

const (
	// keptOutput is how much of the start, and of the end, of a process's output goes into a bundle.
	keptOutput = 64 << 10
	// floodLimit is how much a process may write before it is ended.
	floodLimit = 64 << 20
)

var errFlood = errors.New("too much output")

// output keeps a bounded copy of a process's two streams, and searches every byte for secrets.
type output struct {
	onFlood func()

	mu         sync.Mutex
	head, tail []byte
	total      int
	watchers   [2][]*observe.Watcher
}

func newOutput(secrets []observe.Canary, onFlood func()) *output {
	o := &output{onFlood: sync.OnceFunc(onFlood)}
	for _, secret := range secrets {
		o.watch(secret)
	}
	return o
}

func (o *output) watch(secret observe.Canary) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.watchers[stdout] = append(o.watchers[stdout], secret.Watch("standard output"))
	o.watchers[stderr] = append(o.watchers[stderr], secret.Watch("standard error"))
}

const (
	stdout = iota
	stderr
)

// A stream writes to the output as one of the two, because a secret is not split between them.
type stream struct {
	*output
	index int
}

func (o stream) Write(data []byte) (int, error) {
	o.mu.Lock()
	for _, watcher := range o.watchers[o.index] {
		_, _ = watcher.Write(data)
	}
	o.total += len(data)
	room := min(keptOutput-len(o.head), len(data))
	o.head = append(o.head, data[:room]...)
	o.tail = append(o.tail, data[room:]...)
	o.tail = o.tail[max(0, len(o.tail)-keptOutput):]
	o.mu.Unlock()
	if o.flooded() {
		o.onFlood()
		return 0, errFlood
	}
	return len(data), nil
}

func (o *output) flooded() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.total > floodLimit
}

func (o *output) leaks() []observe.Leak {
	o.mu.Lock()
	defer o.mu.Unlock()
	var leaks []observe.Leak
	for _, watcher := range slices.Concat(o.watchers[:]...) {
		leaks = append(leaks, watcher.Leaks()...)
	}
	return leaks
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if missing := o.total - len(o.head) - len(o.tail); missing > 0 {
		return fmt.Sprintf("%s\n[%d bytes left out]\n%s", o.head, missing, o.tail)
	}
	return string(o.head) + string(o.tail)
}

func (o *output) lastLine() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	all := bytes.TrimSpace(slices.Concat(o.head, o.tail))
	return strings.TrimSpace(string(all[bytes.LastIndexAny(all, "\r\n")+1:]))
}
