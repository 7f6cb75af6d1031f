package chat

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors/wire"
)

func TestPages(t *testing.T) {
	g, r := NewWithT(t), newRig(t, "CHAT_PAGE_EVENTS", "2")
	r.complete(1, "q", token("0"), token("1"), token("2"))
	page := r.first(1)
	g.Expect(page.Events).To(Equal([]wire.StreamEvent{{I: 0, Line: token("0")}, {I: 1, Line: token("1")}}))
	g.Expect(page.Done).To(BeFalse())
	page = r.after(page, 0)
	g.Expect(page).To(Equal(wire.JobStream{Events: []wire.StreamEvent{{I: 2, Line: token("2")}}, Cursor: page.Cursor, Done: true}))
	g.Expect(r.after(page, 8000)).To(Equal(wire.JobStream{Events: []wire.StreamEvent{}, Cursor: page.Cursor, Done: true}))
	beyond := r.cursors.handOut(position{home, job(1), 4}, time.Now())
	g.Expect(r.status(home, wire.ContentParams{Cursor: beyond})).To(Equal(statusNotFound))
}

func TestLongPoll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, r := NewWithT(t), newRig(t, "CHAT_POLL_MS", "3000")
		r.Expect(home, job(1))
		page := r.first(1)
		poll := func(waitMS int) time.Duration {
			start := time.Now()
			page = r.after(page, waitMS)
			return time.Since(start)
		}
		g.Expect(poll(150)).To(Equal(150 * time.Millisecond))
		g.Expect(poll(8000)).To(Equal(3 * time.Second))
		g.Expect(page).To(Equal(wire.JobStream{Events: []wire.StreamEvent{}, Cursor: page.Cursor}))
		go func() {
			time.Sleep(time.Second)
			recorder := r.begin(1, "q", token("late"))
			time.Sleep(2 * time.Second)
			r.ok(recorder.Finish("no_change"))
		}()
		g.Expect(poll(8000)).To(Equal(time.Second))
		g.Expect(page.Events).To(HaveLen(1))
		g.Expect(poll(8000)).To(Equal(2 * time.Second))
		g.Expect(page.Done).To(BeTrue())
	})
}

func TestAPollEndsWithItsRequestOrItsJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, r, start := NewWithT(t), newRig(t), time.Now()
		time.AfterFunc(2*time.Second, r.Expect(home, job(1)))
		params := wire.ContentParams{JobID: job(1), WaitMS: 8000}
		g.Expect(r.status(elsewhere, params)).To(Equal(statusNotFound))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		status, _ := r.Read(ctx, home, wire.ContentRequest{Op: wire.OpJobStream, Params: params})
		g.Expect(status).To(Equal(statusAborted))
		g.Expect(time.Since(start)).To(Equal(time.Second))
		g.Expect(r.status(home, params)).To(Equal(statusNotFound))
		g.Expect(time.Since(start)).To(Equal(2 * time.Second))
	})
}

func TestSizeLimits(t *testing.T) {
	g, r := NewWithT(t), newRig(t, "CHAT_MAX_CONVERSATION_BYTES", "32768", "CHAT_PAGE_BYTES", "16384")
	r.complete(1, "q", append(slices.Repeat([]string{token(strings.Repeat("x", 5000))}, 9), token("small"))...)
	r.restart()
	page := r.first(1)
	g.Expect(page.Events).To(HaveLen(3))
	page = r.after(page, 0)
	g.Expect(page.Events).To(HaveLen(3))
	g.Expect([]bool{page.Done, page.Truncated, r.show(1).Truncated}).To(HaveEach(BeTrue()))

	longest := token(strings.Repeat("x", 16384-len(token(""))))
	r.complete(2, "q", longest, longest+" ")
	page = r.first(2)
	g.Expect(page.Events[0].Line).To(Equal(longest))
	g.Expect(r.after(page, 0).Events[0].Line).To(Equal(dlp.WithheldLine))
}

func TestBodiesFitAFrameWhenEveryCharacterIsEscaped(t *testing.T) {
	g, r := NewWithT(t), newRig(t, "CHAT_PAGE_BYTES", "131072")
	line := `{"type":"token","content":"` + strings.Repeat("<", 16000) + `"}`
	r.complete(1, strings.Repeat("\x01\u2028", 16000), slices.Repeat([]string{line}, 4)...)
	g.Expect(r.first(1).Events).To(HaveLen(2))
	g.Expect(r.show(1).Truncated).To(BeTrue())
	for range maxTurns/2 + 1 {
		r.complete(2, "q")
	}
	g.Expect(r.show(2).Turns).To(HaveLen(maxTurns))
	g.Expect(r.show(2).Truncated).To(BeTrue())
}

func TestCursors(t *testing.T) {
	g, c, now := NewWithT(t), newCursors(time.Minute, fault.Set{}), time.Now()
	at := position{home, job(1), 5}
	resolves := func(token, workspace string) bool {
		got, known := c.resolve(token, workspace, now)
		return known && got == at
	}
	first := c.handOut(at, now)
	g.Expect(first).To(MatchRegexp(`^[\w-]{43}$`))
	g.Expect(c.handOut(position{home, job(1), 6}, now)).NotTo(Equal(first))
	now = now.Add(time.Minute)
	g.Expect(c.handOut(at, now)).To(Equal(first))
	now = now.Add(time.Minute)
	g.Expect([]bool{resolves(first, home), resolves(first, home)}).To(HaveEach(BeTrue()))
	g.Expect([]bool{resolves(first, elsewhere), resolves(first+"=", home), resolves(job(1), home)}).To(HaveEach(BeFalse()))
	now = now.Add(1)
	g.Expect(resolves(first, home)).To(BeFalse())
	g.Expect(c.handOut(at, now)).NotTo(Equal(first))
	for next := range maxCursors + 9 {
		c.handOut(position{home, job(2), next}, now)
	}
	g.Expect([]int{c.byAge.Len(), len(c.byToken), len(c.byPosition)}).To(HaveEach(maxCursors))
}
