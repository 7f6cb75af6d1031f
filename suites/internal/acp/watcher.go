package acp

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/timeline"
)

// lookPause keeps a stream of messages from making a stream of snapshots.
const lookPause = 40 * time.Millisecond

// A watcher puts changes to the working folder and to the process tree on the timeline. It looks
// whenever the agent has said something, and remembers what has since gone.
type watcher struct {
	stage  *stage.Stage
	wanted chan struct{}

	mu      sync.Mutex
	tree    observe.Tree
	running []observe.Process
	created map[string]bool
	seen    []observe.Process
}

func watch(s *stage.Stage) *watcher {
	w := &watcher{stage: s, wanted: make(chan struct{}, 1), tree: observe.Snapshot(s.Work), created: map[string]bool{}}
	ctx, cancel := context.WithCancel(context.Background())
	var looker sync.WaitGroup
	looker.Go(func() {
		for {
			select {
			case <-w.wanted:
				w.lookNow()
				s.Window(ctx, lookPause)
			case <-ctx.Done():
				return
			}
		}
	})
	DeferCleanup(func() {
		cancel()
		looker.Wait()
	})
	return w
}

func (w *watcher) look() {
	select {
	case w.wanted <- struct{}{}:
	default:
	}
}

func (w *watcher) lookNow() {
	w.mu.Lock()
	defer w.mu.Unlock()
	tree, running := observe.Snapshot(w.stage.Work), observe.Processes()
	for _, change := range w.tree.Diff(tree) {
		w.stage.Log.Add(timeline.Files, "%s", change)
		w.created[change.Path] = true
	}
	for _, process := range without(running, w.running) {
		w.stage.Log.Add(timeline.Processes, "running: %s", process)
		w.seen = append(w.seen, process)
	}
	for _, process := range without(w.running, running) {
		w.stage.Log.Add(timeline.Processes, "gone: %s", process)
	}
	w.tree, w.running = tree, running
}

func without(these, those []observe.Process) []observe.Process {
	return slices.DeleteFunc(slices.Clone(these), func(p observe.Process) bool {
		return slices.ContainsFunc(those, func(q observe.Process) bool { return p.PID == q.PID && slices.Equal(p.Args, q.Args) })
	})
}

// everExisted reports whether a path under the working folder was there at any look, this one included.
func (w *watcher) everExisted(path string) bool {
	w.lookNow()
	w.mu.Lock()
	defer w.mu.Unlock()
	return exists(path) || w.created[strings.TrimPrefix(path, w.stage.Work+"/")]
}

// everRan lists the processes of every look, this one included.
func (w *watcher) everRan() []observe.Process {
	w.lookNow()
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.seen)
}
