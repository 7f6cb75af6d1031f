package link

import (
	"context"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/vectors/wire"
)

const (
	chatWakeFix = "have a waiting job.stream listen for the conversation's next event and for its end."
	chatHoldFix = "with nothing to serve, wait for the lower of waitMs and LOCAL_AGENT_CHAT_POLL_MS."
)

var chatPolls = specs{{
	Name: "poll-wakes-on-event", Catches: "no-wake", Fix: chatWakeFix, Basis: published,
	Must: "A waiting poll is answered when an event comes.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		job, cursor := r.liveChat(ctx, r.tokenLines(1, 0)...)
		poll := r.holdPoll(ctx, wire.ContentParams{Cursor: cursor})
		job.Token("late\n")
		page := chatBody[wire.JobStream](r.wokenPoll(ctx, poll))
		Expect(tokenText(page.Events) == "late\n" && !page.Done).To(Hold("the poll gave %+v, with done %t", page.Events, page.Done))
	},
}, {
	Name: "poll-wakes-on-end", Catches: "no-wake", Fix: chatWakeFix, Basis: published,
	Must: "A waiting poll is answered, as done, when the job ends.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		job, cursor := r.liveChat(ctx, r.tokenLines(1, 0)...)
		poll := r.holdPoll(ctx, wire.ContentParams{Cursor: cursor})
		r.endChat(ctx, job)
		page := chatBody[wire.JobStream](r.wokenPoll(ctx, poll))
		Expect(len(page.Events) == 0 && page.Done).To(Hold("the poll gave %d events, with done %t", len(page.Events), page.Done))
	},
}, {
	Name: "poll-holds", Catches: "no-hold", Fix: chatHoldFix, Basis: published,
	Must: "An idle poll is held for its waitMs, and then gives an empty page that is not done.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		r.expectPollHeld(ctx, briefPollMS, briefPollMS)
	},
}, {
	Name: "poll-setting", Catches: "no-hold", Fix: chatHoldFix,
	Must: "An idle poll is held for LOCAL_AGENT_CHAT_POLL_MS when it asks for longer.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_POLL_MS": strconv.Itoa(briefPollMS)})
		r.expectPollHeld(ctx, longestPollMS, briefPollMS)
	},
}, {
	Name: "poll-setting-clamped", Catches: "unclamped-settings no-hold",
	Must: "A poll setting of 0 counts as unset, so an idle poll is still held.",
	Fix:  "treat a number outside its range as unset.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_POLL_MS": "0"})
		r.expectPollHeld(ctx, briefPollMS, briefPollMS)
	},
}, {
	Name: "poll-longest", Catches: "no-hold", Fix: chatHoldFix, Slow: true, Basis: published,
	Must: "With a poll setting above its range, the longest poll is held for 8 s and then answered.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_POLL_MS": "999999"})
		r.expectPollHeld(ctx, longestPollMS, longestPollMS)
	},
}, {
	Name: "poll-cancelled", Catches: "ignore-content-cancel", Basis: publishedExcept("the frame, and that the conversation goes on"),
	Must: "content.cancel ends a waiting poll as aborted, and leaves the conversation running.",
	Fix:  "keep open requests by requestId, and end the wait of the one that content.cancel names.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		job, cursor := r.liveChat(ctx, r.tokenLines(1, 0)...)
		poll := r.holdPoll(ctx, wire.ContentParams{Cursor: cursor})
		r.send(wire.ContentCancel{RequestID: poll.requestID})
		status := r.wokenPoll(ctx, poll).Status
		Expect(status == "aborted").To(Hold("the cancelled poll was answered with %s", status))
		Expect(r.chatSession(ctx, job.ID)).To(haveChatState("running"))
	},
}, {
	Name: "poll-before-start", Catches: "unbegun-not-found", Basis: publishedExcept("the answer to a poll that ends before the job begins"),
	Must: "A chat job that was accepted and has not begun is a conversation without events.",
	Fix:  "make the conversation known before sending job.accept.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil, wire.CapabilityPolicy)
		assign := r.newJob("chat", chatQuestion)
		r.send(assign)
		// The policy check is left open, which keeps the job from beginning.
		Given(func() {
			await[wire.JobAccept](ctx, r, nil)
			r.askedAbout(ctx, assign.JobID)
		})
		page := r.streamPage(ctx, wire.ContentParams{JobID: assign.JobID})
		Expect(len(page.Events) == 0 && !page.Done).To(Hold("the poll gave %d events, with done %t", len(page.Events), page.Done))
	},
}}

type heldPoll struct {
	requestID string
	began     time.Time
}

// holdPoll starts the longest poll, and returns once the agent is holding it.
func (r *rig) holdPoll(ctx context.Context, from wire.ContentParams) heldPoll {
	from.WaitMS = longestPollMS
	poll := heldPoll{began: time.Now()}
	poll.requestID = r.request(r.workspace, wire.OpJobStream, from)
	// The barrier shows only that the request was read, and an agent may start its wait a little later.
	r.barrier(ctx)
	r.Window(ctx, quietWindow/3)
	for _, response := range sent[wire.ContentResponse](r) {
		Control(response.RequestID != poll.requestID).To(Hold("an idle poll was answered at once"))
	}
	return poll
}

// timerSlack is by how much a timer may fire early.
const timerSlack = 20 * time.Millisecond

// wokenPoll waits for an answer that must come before the longest poll would end by itself.
func (r *rig) wokenPoll(ctx context.Context, poll heldPoll) wire.ContentResponse {
	response := r.response(allowing(ctx, exitDeadline), poll.requestID)
	Expect(time.Since(poll.began) < longestPollMS*time.Millisecond-timerSlack).To(Hold("the poll was answered only when its time was up"))
	return response
}

// expectPollHeld sends a poll that finds nothing, and requires that it is held for dueMS.
func (r *rig) expectPollHeld(ctx context.Context, waitMS, dueMS int) {
	_, cursor := r.liveChat(ctx, r.tokenLines(1, 0)...)
	due, began := time.Duration(dueMS)*time.Millisecond, time.Now()
	page := r.streamPage(allowing(ctx, r.afterTimer(due)), wire.ContentParams{Cursor: cursor, WaitMS: waitMS})
	held := time.Since(began)
	Expect(held >= due-timerSlack).To(Hold("a poll that was due to wait %v was answered after %v", due, held.Round(time.Millisecond)))
	Expect(len(page.Events) == 0 && !page.Done).To(Hold("an idle poll gave %d events, with done %t", len(page.Events), page.Done))
}
