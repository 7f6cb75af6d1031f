package author

import (
	"fmt"

	"github.com/assay/assay/vectors/wire"
)

var ops = []string{wire.OpFileList, wire.OpJobStream, wire.OpChatSession}

const maxFileEntries = 1000

func contentFrames() []frame {
	requestID := must("requestId", ours, uuid(nthUUID(7)), "Pairs the request with its response.")
	op := must("op", ours, enum(ops...), "The operation. All three are attested. All but file.list need the capability chat.")
	var answers []shape
	for _, b := range bodies() {
		answer := b.brief()
		answer.schema = of("$ref", schemaFile(b.name+".body"))
		answers = append(answers, answer)
	}
	return []frame{
		{name: "content.request", from: control, workspace: true, origin: attested, description: "Asks for content that stays on the customer's machine until then.",
			payload: object(requestID, op, must("params", ours, shape{sample: obj{}}, "By op.")).byOp("params", parameters()...)},
		{name: "content.cancel", from: control, workspace: true, origin: ours, description: "Ends the wait of a request.", payload: object(requestID)},
		{name: "content.response", from: agent, workspace: true, origin: ours, description: "Answers content.request.", payload: object(
			requestID, op,
			must("status", ours, enum("not_found", "ok", "denied", "aborted", "unavailable"), "The values ok, not_found and aborted are attested."),
			may("body", ours, shape{sample: answers[0].sample}, "The body that op names. Present exactly with ok."),
		).byOp("body", answers...).exactlyWith("body", answers[0].sample, "status", "ok")},
	}
}

func parameters() []shape {
	// Confining a path is the agent's job, so the schema lets it out of the workspace.
	path := text("src").nonEmpty().upTo(1024).matching(`^[^\x00]*$`).good("parent-folder", "../x", "absolute", "/src", "newline", "a\nb").bad("pattern", "nul", "src\x00.txt")
	files := object(
		may("path", ours, path, "The folder, or the workspace's root if absent. The agent confines it."),
		may("limit", ours, between(1, maxFileEntries, 100), "The most entries to list."),
	).bad("additionalProperties", "with-job-id", of("jobId", nthUUID(1)))

	byJob := of("jobId", nthUUID(1))
	stream := object(
		may("jobId", ours, uuid(nthUUID(1)), "Starts at the job's first event. Present exactly without cursor."),
		may("cursor", ours, cursor(), "Goes on from an earlier page."),
		may("waitMs", ours, between(0, streamPollMs, 2000), "How long to wait for an event. The limit is attested."),
	).when(requires("cursor"), property("jobId", false), requires("jobId")).like(byJob).
		adjust("waitMs", func(o obj) obj { return o.with("jobId", nthUUID(1)) }).
		adjust("", func(o obj) obj { return o.with("jobId", nthUUID(1)) }).
		bad("required@/jobId", "no-start", obj{}).bad("forbidden@/jobId", "two-starts", byJob.with("cursor", cursor().sample))

	return []shape{files, stream, object(must("conversationId", ours, uuid(nthUUID(1)), "The id of a chat job."))}
}

func bodies() []body {
	name := text("README.md").nonEmpty().upTo(255).matching(`^[^/\x00]*$`).
		good("hidden", ".gitignore", "space", "release notes.txt", "newline", "a\nb", "backslash", `a\b`, "leading-dash", "-rf", "markup", "<b>.html").
		bad("pattern", "slash", "src/main.go", "absolute", "/src", "trailing-slash", "src/", "nul", "a\x00b")
	entry := object(
		must("name", ours, name, "One name, with no slash or NUL."),
		must("type", ours, enum("file", "dir", "symlink", "other"), "What it is. A link is not followed."),
		may("size", ours, count(1024), "A file's size in bytes."),
	)
	entry = entry.bad("type", "bare-name", "README.md", "null", nil).bad("additionalProperties", "with-content", entry.base().with("content", "text"))
	event := object(
		must("i", attested, count(0), "The line's position, from 0."),
		must("line", ours, text(`{"type":"token","content":"Hello"}`).nonEmpty().upToBytes(streamLineBytes).good("not-json", "plain text"), "One line of the job's content. Both limits are attested."),
	)
	turn := object(
		must("role", attested, enum("user", "assistant").bad("enum", "system", "system"), "Who spoke. Both are attested."),
		must("text", attested, text("Where is the login checked?").upToBytes(65536).good("empty", ""), "What was said."),
	)
	return []body{
		{name: wire.OpFileList, description: "The names in a folder.", shape: object(
			must("entries", ours, list(entry).mayBeEmpty().atMost(maxFileEntries, func(n int) any { return of("name", fmt.Sprint("f", n), "type", "file") }), "The folder's entries."),
			must("truncated", ours, boolean(), "Whether some were left out."),
		)},
		{name: wire.OpJobStream, capability: wire.CapabilityChat, description: "A page of a job's content.", shape: object(
			must("events", attested, list(event).mayBeEmpty().atMost(streamPageEvents, func(n int) any { return of("i", n, "line", "{}") }), "The lines, in order. The limit is attested."),
			must("cursor", ours, cursor(), "Where the next page starts. Its form is attested."),
			must("done", attested, boolean(), "Whether the stream has ended, and this is its last page."),
			must("truncated", attested, boolean(), "Whether lines were dropped at the cap on a conversation."),
		)},
		{name: wire.OpChatSession, capability: wire.CapabilityChat, description: "A stored conversation.", shape: object(
			must("conversationId", attested, uuid(nthUUID(1)), "The id of the chat job."),
			must("state", ours, enum("done", "running", "failed", "cancelled", "interrupted"), "The values done and interrupted are attested."),
			must("turns", attested, list(turn).mayBeEmpty().atMost(64, func(n int) any { return of("role", []string{"user", "assistant"}[n%2], "text", fmt.Sprint(n)) }), "The turns, in order."),
			must("truncated", attested, boolean(), "Whether some of it was dropped."),
		)},
	}
}
