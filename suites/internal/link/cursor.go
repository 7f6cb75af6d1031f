package link

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/vectors/wire"
)

var chatCursors = specs{{
	Name: "cursor-opaque", Catches: "readable-cursors", Basis: publishedExcept("that cursors are random"),
	Must: "A cursor is 43 random characters, which show neither the job nor the position.",
	Fix:  "make a cursor from 32 random bytes, and keep what it stands for in the agent.",
	Run: func(ctx SpecContext, r *rig) {
		// Two random cursors share a run of this length once in 10^11 times.
		const run = 8
		id, pages := r.pagedChat(ctx)
		first, second := pages[0].Cursor, pages[1].Cursor
		decoded, _ := base64.RawURLEncoding.DecodeString(first)
		for _, form := range [][]byte{[]byte(id[:run]), Got(hex.DecodeString(strings.ReplaceAll(id, "-", "")))[:run]} {
			Expect(!bytes.Contains(append(decoded, first...), form)).To(Hold("the cursor %s holds the job's id", first))
		}
		for i := 0; i+run <= len(first); i++ {
			Expect(!strings.Contains(second, first[i:i+run])).To(Hold("the cursors of two positions, %s and %s, are alike", first, second))
		}
	},
}, {
	Name: "cursor-stable", Catches: "fresh-cursors", Basis: published,
	Must: "The same position gives the same cursor, also from a poll that found nothing.",
	Fix:  "look a position up among the living cursors before making a new one.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		job, cursor := r.liveChat(ctx, r.tokenLines(1, 0)...)
		for _, from := range []wire.ContentParams{{JobID: job.ID}, {Cursor: cursor, WaitMS: 1}} {
			again := r.streamPage(ctx, from).Cursor
			Expect(again == cursor).To(Hold("one position has the cursors %s and %s", cursor, again))
		}
	},
}, {
	Name: "cursor-reusable", Catches: "single-use-cursors", Basis: publishedExcept("the new connection"),
	Must: "A cursor gives the same page again, also on a new connection, so that a lost answer can be asked for.",
	Fix:  "keep a cursor until it expires, however often it is used.",
	Run: func(ctx SpecContext, r *rig) {
		_, pages := r.pagedChat(ctx)
		expectSame := func() {
			again := r.streamPage(ctx, wire.ContentParams{Cursor: pages[0].Cursor})
			Expect(slices.Equal(again.Events, pages[1].Events)).To(Hold("one cursor gave %+v and then %+v", pages[1].Events, again.Events))
		}
		expectSame()
		Given(func() { r.reconnect(ctx) })
		expectSame()
	},
}, {
	Name: "cursor-bound", Catches: "unbound-cursors", Basis: published,
	Must: "A cursor is not_found from another workspace, as one that was never handed out is.",
	Fix:  "keep the workspace with each cursor, and compare it on every use.",
	Run: func(ctx SpecContext, r *rig) {
		_, pages := r.pagedChat(ctx)
		r.expectNoCursor(ctx, r.workspace, strings.Repeat("A", 43), "a cursor that was never handed out")
		r.expectNoCursor(ctx, r.otherWorkspace, pages[0].Cursor, "another workspace's cursor")
	},
}, {
	Name: "cursor-expires", Catches: "eternal-cursors", Basis: publishedExcept("the setting"),
	Must: "A cursor past its life is not_found, and the conversation can still be read from its start.",
	Fix:  "note when each cursor was last handed out, and compare that on every use.",
	Run: func(ctx SpecContext, r *rig) {
		// The control runs at the default life, so that it does not race the short one.
		id, _ := r.pagedChat(ctx)
		r.restartWith(ctx, chatVars{"LOCAL_AGENT_CHAT_CURSOR_TTL_MS": "100"})
		var first wire.JobStream
		Given(func() { first = r.streamPage(ctx, wire.ContentParams{JobID: id}) })
		r.Window(ctx, r.unscaled(150*time.Millisecond))
		r.expectNoCursor(ctx, r.workspace, first.Cursor, "an expired cursor")
		again := r.streamPage(ctx, wire.ContentParams{JobID: id})
		Expect(slices.Equal(again.Events, first.Events)).To(Hold("after its cursor expired, the first page changed to %+v", again.Events))
	},
}}

// pagedChat is the control that a conversation can be read by cursors, each of which it uses once.
func (r *rig) pagedChat(ctx context.Context) (id string, pages []wire.JobStream) {
	r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_PAGE_EVENTS": "1"})
	id = r.converse(ctx, chatQuestion, r.tokenLines(3, 0)...)
	Given(func() { pages = r.streamPages(ctx, id) })
	Control(len(pages) >= 3).To(Hold("3 events came on %d pages, although a page is limited to one", len(pages)))
	return id, pages
}

func (r *rig) expectNoCursor(ctx context.Context, workspace, cursor, what string) {
	status := r.response(ctx, r.request(workspace, wire.OpJobStream, wire.ContentParams{Cursor: cursor})).Status
	Expect(status == "not_found").To(Hold("%s was answered with %s", what, status))
}
