package link

import (
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/vectors/wire"
)

const (
	chatPageFix = "end a page before the event that would take it past either limit, and give a cursor to the rest."
	// chatLineBytes is the longest line, and the least that a page or a conversation may be limited to.
	chatLineBytes = 16 << 10
)

var chatPages = specs{{
	Name: "in-order", Catches: "reverse-page", Basis: published,
	Must: "Events are served as the worker wrote them, in order and with their positions from 0.",
	Fix:  "number events as they are stored, and serve a page as a slice of them.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		lines := append(r.tokenLines(6, 0), lineOf("status", "a \"quote\", a \\ and \u2028 😀"), summaryLine("done"))
		Expect(r.chatEvents(ctx, r.converse(ctx, chatQuestion, lines...))).To(beLines(lines...))
	},
}, {
	Name: "page-events", Catches: "unbounded-pages", Fix: chatPageFix, Basis: published,
	Must: "A page has no more events than its limit, the pages leave none out, and past the last comes an empty one that is done.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_PAGE_EVENTS": "3"})
		lines := r.tokenLines(7, 0)
		pages := r.streamPages(ctx, r.converse(ctx, chatQuestion, lines...))
		expectPagesWithin(pages, 3, chatLineBytes)
		Expect(eventsOn(pages)).To(beLines(lines...))
		end := r.streamPage(ctx, wire.ContentParams{Cursor: pages[len(pages)-1].Cursor})
		Expect(end.Done && len(end.Events) == 0).To(Hold("past the last event came %d more, with done %t", len(end.Events), end.Done))
	},
}, {
	Name: "page-bytes", Catches: "unbounded-page-bytes", Fix: chatPageFix, Basis: published,
	Must: "A long answer with large events comes whole, in pages that keep to the limit in bytes.",
	Run: func(ctx SpecContext, r *rig) {
		const written = 61
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_PAGE_BYTES": strconv.Itoa(chatLineBytes)})
		pages := r.streamPages(ctx, r.chatScenario(ctx, agent2.ChatMany).JobID)
		expectPagesWithin(pages, written, chatLineBytes)
		events := eventsOn(pages)
		Expect(len(events) == written).To(Hold("%d of the worker's %d events were served", len(events), written))
		for i, event := range events {
			Expect(event.I == i).To(Hold("event %d came in the place of event %d", event.I, i))
		}
	},
}, {
	Name: "page-setting-clamped", Catches: "unclamped-settings unbounded-pages", Basis: published,
	Must: "A page size above its range gives the default of 256 events.",
	Fix:  "treat a number outside its range as unset.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_PAGE_EVENTS": "5000"})
		lines := r.tokenLines(260, 0)
		pages := r.streamPages(ctx, r.converse(ctx, chatQuestion, lines...))
		expectPagesWithin(pages, 256, 64<<10)
		Expect(eventsOn(pages)).To(beLines(lines...))
	},
}, {
	Name: "long-line", Catches: "long-lines", Owns: "frame.schema",
	Must: "A line of 16 KiB is served, and a longer one is withheld without harm to those after it.",
	Fix:  "measure each line in bytes before it is stored, and put a status line in the place of one that is too long.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		filling := strings.Repeat("a few words ", chatLineBytes)[:chatLineBytes-len(lineOf("tool_result", ""))]
		lines := []string{lineOf("tool_result", filling), lineOf("tool_result", filling+"."), tokenLine("after\n")}
		Expect(r.chatEvents(ctx, r.converse(ctx, chatQuestion, lines...))).To(beLinesWithholding(lines, 1))
	},
}, {
	Name: "conversation-cap", Catches: "no-conversation-cap", Basis: publishedExcept("how bytes are counted, and the restart"),
	Must: "Events past a conversation's cap are dropped, and it is truncated, also after a restart.",
	Fix:  "count the bytes of stored events, and at the cap write a cut record and drop the rest.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_MAX_CONVERSATION_BYTES": strconv.Itoa(chatLineBytes)})
		short, _ := r.showChat(ctx)
		Expect(!r.chatSession(ctx, short).Truncated).To(Hold("a conversation far below the cap is truncated"))
		lines := append(r.tokenLines(20, 2000), tokenLine("small enough to fit\n"))
		id := r.converse(ctx, chatQuestion, lines...)
		expectCapped := func() {
			pages := r.streamPages(ctx, id)
			Expect(eventsOn(pages)).To(beLines(lines[:chatLineBytes/len(lines[0])]...))
			Expect(pages[len(pages)-1].Truncated).To(Hold("the last page of a capped conversation is not truncated"))
			Expect(r.chatSession(ctx, id).Truncated).To(Hold("the session of a capped conversation is not truncated"))
		}
		expectCapped()
		r.restartWith(ctx, nil)
		expectCapped()
	},
}}

func expectPagesWithin(pages []wire.JobStream, events, bytes int) {
	for _, page := range pages {
		size := 0
		for _, event := range page.Events {
			size += len(event.Line)
		}
		Expect(len(page.Events) <= events).To(Hold("a page has %d events, and the limit is %d", len(page.Events), events))
		Expect(size <= bytes).To(Hold("a page has %d bytes of events, and the limit is %d", size, bytes))
	}
}
