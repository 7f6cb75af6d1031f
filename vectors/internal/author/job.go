package author

import (
	"strings"

	"github.com/assay/assay/vectors/wire"
)

func jobID(origin string) field { return must("jobId", origin, uuid(nthUUID(1)), "The job.") }

func jobFrames() []frame {
	return []frame{
		{name: "job.assign", from: control, workspace: true, origin: attested, description: "Gives the agent a job.", payload: jobAssign()},
		{name: "job.accept", from: agent, workspace: true, origin: ours, description: "Promises a job.result.", wholeEnvelope: true, payload: object(jobID(ours))},
		{name: "job.reject", from: agent, workspace: true, origin: ours, description: "Turns a job down.", payload: object(
			jobID(ours),
			must("reason", ours, enum("busy", "unsupported_kind", "repo_not_allowed", "unknown_workspace"), "Why."),
		)},
		{name: "job.cancel", from: control, workspace: true, origin: ours, description: "Asks for a job to be stopped.", payload: object(
			jobID(ours),
			may("reason", ours, enum("user", "timeout", "superseded"), "Why."),
		)},
		{name: "job.event", from: agent, workspace: true, origin: attested, description: "Reports progress. It has no field for content.", payload: object(
			jobID(attested),
			must("state", attested, enum("running", "waiting_approval", "succeeded", "failed", "cancelled"), "All but waiting_approval are attested."),
			may("phase", attested, enum("workspace", "context", "plan", "edit", "verify", "publish", "done"), "The phases context, plan, edit and done are attested."),
			may("iteration", attested, count(2), "The round of the model's loop."),
			may("filesRead", attested, count(4), "Files read so far."),
			may("filesChanged", attested, count(3), "Files changed so far."),
			may("errorCode", attested, errorCode(), "Why the job failed."),
		)},
		{name: "job.result", from: agent, workspace: true, origin: attested, description: "Ends a job.", payload: jobResult()},
		{name: "job.result.ack", from: control, workspace: true, origin: ours, description: "Lets the agent forget a result.", payload: object(jobID(ours))},
		{name: "audit.event", from: agent, workspace: true, origin: attested, description: "Records an action.", payload: object(
			must("action", ours, token("workspace.clone"), "What was done."),
			must("outcome", ours, enum("ok", "denied", "error"), "How it ended."),
			may("jobId", ours, uuid(nthUUID(1)), "The job that did it."),
		)},
	}
}

func jobAssign() shape {
	alias := text("vh-default").matching(`^vh-[a-z0-9][a-z0-9.-]{0,60}$`).anchored().edge("vh-", 64).good("shortest", "vh-a", "version", "vh-large-4.1").
		bad("pattern", "prefix-only", "vh-", "no-prefix", "large-4", "prefix-inside", "x-vh-large", "upper-case", "vh-Large", "two-dashes", "vh--a")
	// The agent keeps the closed list of providers, and must cope with any branch that git would take for an option.
	provider := text("github").matching(`^[A-Za-z_][A-Za-z0-9_-]{0,31}$`).anchored().edge("", 32).good("1-char", "g", "inherited-name", "__proto__").
		bad("pattern", "host", "git.example", "leading-digit", "1hub")
	branch := text("main").nonEmpty().upTo(255).matching(`^[^\x00-\x1f\x7f-\x9f]*$`).good("slash", "fix/login", "leading-dash", "--force", "space", "a b").
		bad("pattern", "nul", "a\x00", "trailing-newline", "main\n", "unit-separator", "a\x1f", "delete", "a\x7f", "c1-control", "a\u009f")
	segment := func(sample string) shape {
		return text(sample).matching(`^[A-Za-z0-9_][A-Za-z0-9._-]{0,99}$`).anchored().edge("", 100).good("1-char", "A", "punctuation", "_a.b-c").
			bad("pattern", "parent-folder", "..", "leading-dash", "-a", "slash", "a/b", "at-sign", "a@b").shared("pathSegment", "One segment of a repository's path.")
	}
	request := text("Fix the login redirect.").nonEmpty().upToBytes(16384).good("control-chars", "one\n\ttwo\x00")
	return object(
		jobID(attested),
		must("kind", attested, enum("fix", "implement", "quality", "chat"), "All four are attested. A chat needs the capability chat."),
		must("request", attested, object(must("text", attested, request, "The user's words. The limit is attested for a chat.")), "What the user asked for."),
		must("llm", attested, object(must("alias", attested, alias, "The model's alias. The prefix is attested.")), "The model."),
		may("repo", ours, object(
			must("provider", attested, provider, "The git host. The agent keeps the closed list."),
			must("org", attested, segment("acme"), "The owner."),
			must("repo", attested, segment("app"), "The repository."),
			must("branch", attested, branch, "Has no control character. It may start with a dash."),
		), "The branch to work on."),
	)
}

func jobResult() shape {
	const host = "https://git.example/"
	url := text(host+"acme/app/pull/7").matching(`^https://[^\x00-\x20\x7f-\x9f]+$`).anchored().keywords("maxLength", 2048).
		good("2048-chars", fill(host, 2048)).bad("maxLength", "2049-chars", fill(host, 2049)).
		bad("pattern", "javascript", "javascript:alert(1)", "http", "http://git.example/1", "scheme-only", "https://", "space", host+"a b", "delete", host+"\x7f")
	return object(
		jobID(attested),
		must("outcome", attested, enum("no_change", "pr_opened", "failed", "cancelled"), "All but pr_opened are attested."),
		may("prUrl", attested, url, "The pull request. Present exactly with pr_opened."),
		may("filesChangedCount", attested, count(3), "Files changed in all."),
		may("errorCode", ours, errorCode(), "Why the job failed."),
	).exactlyWith("prUrl", url.sample, "outcome", "pr_opened")
}

func consentFrames() []frame {
	approvalID := must("approvalId", ours, uuid(nthUUID(4)), "Pairs the request with its decision.")
	checkID := must("checkId", ours, uuid(nthUUID(5)), "Pairs the check with its decision.")
	tool := text("run_command").matching(`^[A-Za-z0-9_.-]{1,64}$`).anchored().edge("", 64).good("1-char", "X", "punctuation", "fs.write-2").
		bad("pattern", "space", "run command", "slash", "fs/write")
	signature := "." + strings.Repeat("A", 86)
	signed := text("e30"+signature).matching(`^[A-Za-z0-9_-]+\.[A-Za-z0-9_-]{86}$`).anchored().keywords("maxLength", 2048).
		good("2048-chars", fill("", 2048-len(signature))+signature).bad("maxLength", "2049-chars", fill("", 2049-len(signature))+signature).
		bad("pattern", "no-claims", signature, "no-signature", "e30.", "85-char-signature", "e30"+signature[:86], "87-char-signature", "e30"+signature+"A",
			"padded", "e30="+signature, "three-parts", "e30.e30"+signature)
	return []frame{
		{name: "approval.request", from: agent, workspace: true, origin: ours, description: "Asks a person to approve an action of a job.", payload: object(
			approvalID, jobID(ours),
			must("actionType", attested, token("shell.run"), "The kind of action."),
			must("toolName", attested, tool, "The tool that would take it."),
			must("requestHash", attested, digest([]byte("make test")), "Binds the approval to this very action."),
			must("summary", attested, text("Run the tests.").nonEmpty().upTo(512), "For the person who decides."),
		)},
		{name: "approval.decision", from: control, workspace: true, origin: ours, description: "Answers approval.request.", payload: object(
			approvalID, jobID(ours),
			must("decision", ours, enum("deny", "approve"), "The answer."),
			may("token", ours, signed, "The signed claims. Present exactly with approve."),
		).exactlyWith("token", signed.sample, "decision", "approve")},
		{name: "policy.check", from: agent, workspace: true, capability: wire.CapabilityPolicy, origin: attested, description: "Asks whether an action may go ahead.", payload: object(
			checkID,
			must("action", ours, token("job.start").good("webhook-deliver", "webhook.deliver"), "What the agent means to do."),
			must("resource", ours, uuid(nthUUID(1)), "The job or the delivery."),
		)},
		{name: "policy.decision", from: control, workspace: true, capability: wire.CapabilityPolicy, origin: attested, description: "Answers policy.check.", payload: object(
			checkID,
			must("decision", ours, enum("allow", "deny").bad("enum", "boolean", true), "The answer."),
			may("reason", ours, text("Within working hours.").upTo(256).good("empty", ""), "For people."),
		)},
	}
}
