package link

import (
	"regexp"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/vectors/wire"
)

var chatArea = area{Name: "chat", Basis: Contract, Specs: slices.Concat(chatJobs, chatPrivacy, chatPages, chatPolls, chatCursors)}

const chatStateFix = "derive the state from the outcome of job.result, and end the stream whatever that is."

var chatJobs = specs{{
	Name: "off-by-default", Catches: "chat-by-default", Basis: published,
	Must: "Chat is off unless LOCAL_AGENT_CHAT turns it on, and a value that is not recognised leaves it off.",
	Fix:  "register the capability chat only for true, 1 or yes, in any case.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		for _, row := range []struct {
			value string
			on    bool
		}{{"", false}, {"maybe", false}, {"no", false}, {"TRUE", true}} {
			r.restartWith(ctx, chatVars{"LOCAL_AGENT_CHAT": row.value})
			on := slices.Contains(r.registered.Capabilities, wire.CapabilityChat)
			Expect(on == row.on).To(Hold("with LOCAL_AGENT_CHAT=%q, register lists %q", row.value, r.registered.Capabilities))
		}
	},
}, {
	Name: "setting-warning", Catches: "silent-switch repeated-warning", Basis: publishedExcept("that the warning is a line of output with the variable's name"),
	Should: "A value of LOCAL_AGENT_CHAT that is not recognised gives one warning.",
	Fix:    "read the variable once, at start, and log one line that names it.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		// An agent may print its settings, so only lines beyond those for a recognised value are warnings.
		usual := r.linesAboutChat(ctx, "no")
		warnings := r.linesAboutChat(ctx, "maybe") - usual
		Expect(warnings == 1).To(Hold("over two connections, LOCAL_AGENT_CHAT=maybe gave %d warnings that name the variable", warnings))
	},
}, {
	Name: "worker-without-chat", Catches: "chat-without-worker",
	Must: "A chat job is rejected as unsupported_kind when the worker does not list that kind.",
	Fix:  "read kinds from the worker's health before accepting a chat job.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		r.showChat(ctx)
		r.worker.SetKinds("fix", "implement")
		r.restartWith(ctx, nil)
		r.send(r.newJob("chat", chatQuestion))
		answer := r.awaitFrame(ctx, "an answer to job.assign", func(f wire.Frame) bool { return f.Type == "job.accept" || f.Type == "job.reject" })
		reject, _ := wire.As[wire.JobReject](answer)
		Expect(reject.Reason == "unsupported_kind").To(Hold("the job was answered with %s %s", answer.Type, answer.Payload))
	},
}, {
	Name: "answer", Catches: "answer-from-tokens", Basis: published,
	Must: "A finished chat has two turns: the user's text, and the answer in the worker's summary.",
	Fix:  "take the assistant's turn from content.answer of the last summary event.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		result := r.chatScenario(ctx, agent2.ChatAnswer)
		Expect(result.Outcome == "no_change").To(Hold("an answered question has the outcome %s", result.Outcome))
		session := r.chatSession(ctx, result.JobID)
		Expect(session).To(haveTurns(chatQuestion, agent2.FinalAnswer))
		Expect(session).To(haveChatState("done"))
	},
}, {
	Name: "last-summary", Catches: "answer-from-tokens", Basis: publishedExcept("that tokens are joined, and that the last of several summaries counts"),
	Must: "The assistant's turn is the last summary's answer, or without one the text of all token events.",
	Fix:  "keep both the latest answer and the joined tokens, and choose when the job ends.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		plain := r.converse(ctx, chatQuestion, tokenLine("in the "), lineOf("status", "reading"), tokenLine("gate é😀"))
		Expect(r.chatSession(ctx, plain)).To(haveTurns(chatQuestion, "in the gate é😀"))
		revised := r.converse(ctx, chatQuestion, summaryLine("a first guess"), tokenLine("thinking"), summaryLine("in the gate"))
		Expect(r.chatSession(ctx, revised)).To(haveTurns(chatQuestion, "in the gate"))
	},
}, {
	Name: "files-changed", Catches: "no-files-count",
	Must: "A chat that changed files reports their number, although the worker's result has none.",
	Fix:  "fill in filesChangedCount from the highest filesChanged of the job's events.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		result := r.chatScenario(ctx, agent2.ChatFiles)
		Control(result.Outcome == "no_change").To(Hold("the chat has the outcome %s", result.Outcome))
		Expect(result.FilesChangedCount == 3).To(Hold("the worker's events counted 3 changed files, and the result counts %d", result.FilesChangedCount))
	},
}, {
	Name: "failed", Catches: "always-done", Fix: chatStateFix,
	Must: "A chat whose job fails is failed, and what it had streamed stays readable.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		result := r.chatScenario(ctx, agent2.ChatFail)
		Control(result.Outcome == "failed").To(Hold("a job that the worker failed has the outcome %s", result.Outcome))
		Expect(r.chatSession(ctx, result.JobID)).To(haveChatState("failed"))
		Expect(tokenText(r.chatEvents(ctx, result.JobID)) != "").To(Hold("the text from before the failure is not served"))
	},
}, {
	Name: "cancelled", Catches: "always-done", Fix: chatStateFix,
	Must: "A chat is running while it streams, and cancelled once its job is.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		job, _ := r.liveChat(ctx, r.tokenLines(1, 0)...)
		r.perform(job, agent2.ChatSlow)
		running := r.chatSession(ctx, job.ID)
		Expect(running).To(haveChatState("running"))
		Expect(running).To(haveTurns(chatQuestion))
		r.send(wire.JobCancel{JobID: job.ID, Reason: "user"})
		Given(func() {
			outcome := r.result(ctx, job.ID).Outcome
			Expect(outcome == "cancelled").To(Hold("a cancelled job has the outcome %s", outcome))
		})
		Expect(r.chatSession(ctx, job.ID)).To(haveChatState("cancelled"))
		Expect(len(r.chatEvents(ctx, job.ID)) > 0).To(Hold("the events from before the cancel are not served"))
	},
}}

// linesAboutChat runs the agent with a value of LOCAL_AGENT_CHAT, and counts the lines of its output that name the variable.
func (r *rig) linesAboutChat(ctx SpecContext, value string) int {
	r.restartWith(ctx, chatVars{"LOCAL_AGENT_CHAT": value})
	Given(func() {
		r.reconnect(ctx)
		r.barrier(ctx)
	})
	r.stop(ctx)
	r.agent.Wait(ctx)
	return len(regexp.MustCompile(`(?m)^.*LOCAL_AGENT_CHAT\b`).FindAllString(r.agent.Output(), -1))
}

var chatPrivacy = specs{{
	Name: "other-workspace", Catches: "any-chat-workspace", Basis: published,
	Must: "A conversation is not_found from another workspace, as an unknown one is, also after a restart.",
	Fix:  "store the workspace with the conversation, and compare it on every read.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		id, _ := r.showChat(ctx)
		r.expectChatStatus(ctx, r.workspace, r.UUID(), "not_found", "an unknown conversation")
		r.expectChatStatus(ctx, r.otherWorkspace, id, "not_found", "another workspace's conversation")
		r.restartWith(ctx, nil)
		Given(func() { r.chatSession(ctx, id) })
		r.expectChatStatus(ctx, r.otherWorkspace, id, "not_found", "another workspace's stored conversation")
	},
}, {
	Name: "workspace-removed", Catches: "keep-removed-workspaces", Basis: publishedExcept("that this is done by config.ack, and covers cursors"),
	Must: "The conversations of a removed workspace are gone from the disk and the link by config.ack.",
	Fix:  "delete them from the store and from memory before acknowledging removeWorkspaces.",
	Run: func(ctx SpecContext, r *rig) {
		said := r.Secret("chat text", "said")
		r.connectChat(ctx, nil)
		before := r.converse(ctx, said.Value)
		r.restartWith(ctx, nil)
		after := r.converse(ctx, chatQuestion, tokenLine(said.Value))
		Control(r.isStored(before) && r.isStored(after)).To(Hold("a conversation has no file"))
		var cursor string
		Given(func() { cursor = r.streamPage(ctx, wire.ContentParams{JobID: after}).Cursor })
		r.configure(ctx, wire.ConfigUpdate{RemoveWorkspaces: []string{r.workspace}})
		r.expectNoCursor(ctx, r.workspace, cursor, "a cursor into a removed workspace's conversation")
		Expect(r.OnDisk(said)).To(BeNone("after config.ack, there was still"))
		for _, id := range []string{before, after} {
			r.expectChatStatus(ctx, r.workspace, id, "not_found", "a removed workspace's conversation")
		}
	},
}, {
	Name: "workspace-spared", Catches: "remove-all-workspaces", Basis: published,
	Must: "Removing one workspace leaves the conversations of the others.",
	Fix:  "delete only the conversations whose meta record names a removed workspace.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		kept, lines := r.showChat(ctx)
		removed := r.converseElsewhere(ctx)
		r.configure(ctx, wire.ConfigUpdate{RemoveWorkspaces: []string{r.otherWorkspace}})
		Control(!r.isStored(removed)).To(Hold("the removed workspace's conversation is still stored"))
		Expect(r.isStored(kept)).To(Hold("the conversation of a workspace that was not removed is gone"))
		Expect(r.chatEvents(ctx, kept)).To(beLines(lines...))
	},
}, {
	Name: "only-in-responses", Catches: "content-in-events",
	Must: "Chat text is in no frame but a content.response.",
	Fix:  "send the content stream to the store alone, and keep it out of events and errors.",
	Run: func(ctx SpecContext, r *rig) {
		said := r.chatInCanaries(ctx)
		r.settle(ctx)
		Expect(r.onLink(said, "content.response")).To(BeNone("the control plane got"))
	},
}, {
	Name: "not-logged", Catches: "log-chat", Basis: publishedExcept("files outside the store"),
	Must: "Chat text is not in the agent's output, or in any file outside the store.",
	Fix:  "log ids and counts, never text.",
	Run: func(ctx SpecContext, r *rig) {
		said := r.chatInCanaries(ctx)
		r.stop(ctx)
		leaks := r.Leaks(said, history.OnDisk, history.InOutput).Where(func(e history.Event) bool { return !history.Within(e.Leak.Path, r.chatDir()) })
		Expect(leaks).To(HaveNoEvents("outside the store, there was"))
	},
}}

// chatInCanaries runs and reads a chat whose question, events and answer all hold one canary.
func (r *rig) chatInCanaries(ctx SpecContext) observe.Canary {
	said := r.Secret("chat text", "said")
	r.connectChat(ctx, nil)
	lines := []string{tokenLine(said.Value + "\n"), lineOf("tool_result", said.Value), summaryLine(said.Value)}
	id := r.converse(ctx, said.Value, lines...)
	Given(func() {
		Expect(r.chatEvents(ctx, id)).To(beLines(lines...))
		Expect(r.chatSession(ctx, id)).To(haveTurns(said.Value, said.Value))
	})
	return said
}
