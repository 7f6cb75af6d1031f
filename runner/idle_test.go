package runner

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/runner/internal/worker"
)

func TestOnlyUnusedProcessorsAreRoom(t *testing.T) {
	stat := func(processors, user, idle, iowait int) string {
		text := fmt.Sprintf("cpu  %d 0 0 %d %d 0 0 0 0 0\n", 1000+user, 1000+idle, iowait)
		for i := range processors {
			text += fmt.Sprintf("cpu%d 0 0 0 0 0 0 0 0 0 0\n", i)
		}
		return text + "intr 0\n"
	}
	for name, c := range map[string]struct {
		before, after string
		room          bool
	}{
		"one of two is idle":          {stat(2, 0, 0, 0), stat(2, 20, 20, 0), true},
		"both are all but busy":       {stat(2, 0, 0, 0), stat(2, 38, 2, 0), false},
		"one waits for the disk":      {stat(2, 0, 0, 0), stat(2, 20, 0, 20), false},
		"a quota of two is used up":   {stat(64, 0, 0, 0), stat(64, 40, 1240, 0), false},
		"half of that quota is used":  {stat(64, 0, 0, 0), stat(64, 20, 1260, 0), true},
		"the counters stand still":    {stat(2, 0, 0, 0), stat(2, 0, 0, 0), false},
		"the first could not be read": {"", stat(2, 20, 20, 0), false},
		"the system has no such file": {"", "", false},
	} {
		if room := parseLoad(c.after, "").leftRoom(parseLoad(c.before, ""), 2); room != c.room {
			t.Errorf("%s: room is %t, want %t", name, room, c.room)
		}
	}
	before := parseLoad(stat(64, 0, 0, 0), "nr_periods 10\nnr_throttled 7\n")
	for cgroup, room := range map[string]bool{"nr_periods 12\nnr_throttled 7\n": true, "nr_periods 12\nnr_throttled 9\n": false} {
		NewWithT(t).Expect(parseLoad(stat(64, 20, 1260, 0), cgroup).leftRoom(before, 2)).To(Equal(room), "one processor is busy, with %q", cgroup)
	}
}

func TestSpareWorkersTakeJobsOnlyWhileTheMachineIsIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		queue, finish, returned := make(chan worker.Job, 3), make(chan struct{}), make(chan struct{})
		for range cap(queue) {
			queue <- worker.Job{}
		}
		close(queue)
		var idle atomic.Bool
		go func() {
			defer close(returned)
			fillIdleTime(t.Context(), queue, 2, func(context.Context) bool { time.Sleep(time.Second); return idle.Load() }, func(worker.Job) { <-finish })
		}()
		leftAfterAMinute := func() int { time.Sleep(time.Minute); return len(queue) }

		g.Expect(leftAfterAMinute()).To(Equal(3))
		idle.Store(true)
		g.Expect(leftAfterAMinute()).To(Equal(1), "two are the limit")
		finish <- struct{}{}
		g.Expect(leftAfterAMinute()).To(BeZero())
		g.Expect(returned).NotTo(BeClosed(), "two jobs are under way")
		close(finish)
		<-returned
	})
}
