package runner

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/assay/assay/runner/internal/worker"
)

// A machineLoad is the time that all processors together have spent, in clock ticks.
type machineLoad struct {
	busy, total uint64
	processors  int
	// throttled counts the periods in which assay's container has used up its quota.
	throttled string
}

var throttledLine = regexp.MustCompile(`nr_throttled \d+`)

// parseLoad reads the texts of /proc/stat and of a cgroup's cpu.stat. Without the first, the load is zero.
func parseLoad(stat, cgroup string) machineLoad {
	var user, nice, system, idle, iowait, irq, softirq, steal uint64
	if _, err := fmt.Sscanf(stat, "cpu %d %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &iowait, &irq, &softirq, &steal); err != nil {
		return machineLoad{}
	}
	// A wait for the disk is no room for another start.
	busy := user + nice + system + iowait + irq + softirq + steal
	return machineLoad{busy, busy + idle, strings.Count(stat, "\ncpu"), throttledLine.FindString(cgroup)}
}

// leftRoom reports whether the whole machine, since an earlier load, has used clearly fewer processors than assay may.
// Idle time alone would not tell: a container with a quota sees the idle processors of its host.
// Go rounds a quota up, and to at least two, so one that is used up counts too.
func (l machineLoad) leftRoom(since machineLoad, allowed int) bool {
	const room = 0.3
	return since.total > 0 && l.total > since.total && l.busy >= since.busy && l.throttled == since.throttled &&
		float64(l.busy-since.busy)/float64(l.total-since.total)*float64(l.processors) < float64(allowed)-room
}

// staysIdle watches the machine for a moment, and reports whether it had room for one more check. Only Linux tells.
func staysIdle(ctx context.Context) bool {
	read := func() machineLoad {
		stat, _ := os.ReadFile("/proc/stat")
		cgroup, _ := os.ReadFile("/sys/fs/cgroup/cpu.stat")
		return parseLoad(string(stat), string(cgroup))
	}
	before := read()
	select {
	case <-time.After(200 * time.Millisecond):
		return read().leftRoom(before, runtime.GOMAXPROCS(0))
	case <-ctx.Done():
		return false
	}
}

// fillIdleTime takes a job from a closed queue each time that idle says so, with at most limit of them under way.
// It returns when the queue is empty and its jobs are done.
func fillIdleTime(ctx context.Context, queue <-chan worker.Job, limit int, idle func(context.Context) bool, do func(worker.Job)) {
	underWay := make(chan struct{}, limit)
	for limit > 0 && len(queue) > 0 && ctx.Err() == nil {
		if !idle(ctx) || len(underWay) == limit {
			continue
		}
		if job, taken := <-queue; taken {
			underWay <- struct{}{}
			go func() {
				defer func() { <-underWay }()
				do(job)
			}()
		}
	}
	for range limit {
		underWay <- struct{}{}
	}
}
