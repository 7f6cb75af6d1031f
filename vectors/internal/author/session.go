package author

import (
	"fmt"

	"github.com/assay/assay/vectors/wire"
)

func sessionFrames() []frame {
	all := []string{wire.CapabilityLLMKey, wire.CapabilityWebhookChunks, wire.CapabilityPolicy, wire.CapabilityChat}
	revision := text("2.3").matching(`^2\.(0|[1-9][0-9]?)$`).anchored().good("2-0", "2.0", "2-99", "2.99").
		bad("pattern", "2-100", "2.100", "major-1", "1.9", "major-3", "3.0", "leading-zero", "2.03", "no-minor", "2", "patch", "2.3.0", "comma", "2,3")
	offered := list(token("policy")).mayBeEmpty().unique().atMost(32, func(n int) any { return fmt.Sprint("feature-", n) }).like(all)
	return []frame{
		{name: "hello", from: control, origin: attested, description: "Opens a connection.", payload: object(
			must("revision", ours, revision, "The newest revision that the control plane speaks."),
			must("capabilities", ours, offered, "What it offers. The set is open."),
			must("heartbeatMs", ours, between(100, 300000, 15000), "The longest silence of either side."),
		)},
		{name: "register", from: agent, origin: attested, description: "Answers hello with the terms that hold from then on.", payload: object(
			must("revision", ours, enum("2.3", "2.2", "2.1", "2.0").bad("enum", "2-4", "2.4", "number", 2.3), "The negotiated revision."),
			must("agentVersion", ours, text("1.13.0").nonEmpty().upTo(64), "The agent's own version."),
			must("capabilities", ours, list(enum(all...)).unique().good("all", all, "llm-key", all[:1]).like([]any{}), "Those that are on."),
			must("activeJobs", ours, uuids().good("one", []any{nthUUID(1)}).like([]any{}), "Accepted jobs whose result has not been acknowledged."),
			may("llmKeyId", ours, keyID(), "The model key that the agent holds."),
		).adjust("llmKeyId", func(o obj) obj { return o.with("capabilities", all[:1]) })},
		{name: "register.ack", from: control, origin: ours, description: "Ends the handshake.", payload: object(
			must("sessionId", ours, uuid(nthUUID(2)), "Names this connection."),
			must("settledJobs", ours, uuids(), "Those of activeJobs whose result the control plane has."),
		)},
		{name: "heartbeat", from: both, origin: ours, description: "Shows that its sender is alive.", wholeEnvelope: true,
			payload: object().bad("type", "null", nil, "string", "{}")},
		{name: "error", from: both, origin: ours, description: "Says that a message was refused.", payload: object(
			must("code", ours, enum("invalid_frame", "wrong_direction", "bad_sequence", "foreign_tenant", "out_of_order", "not_negotiated",
				"wrong_workspace", "internal"), "Why."),
			may("refSeq", ours, atLeast(1, 4), "The position of that message."),
			may("message", ours, text("/payload/jobId is missing").upTo(256).good("empty", ""), "For people. It never repeats the refused content."),
		)},
		{name: "goodbye", from: both, origin: ours, description: "Is the last frame of its sender on a connection.", payload: object(
			must("reason", ours, enum("shutdown", "restart", "revoked", "protocol_error"), "After revoked, the agent does not dial again."),
		)},
		{name: "config.update", from: control, origin: attested, description: "Changes settings of the agent.", payload: configUpdate()},
		{name: "config.ack", from: agent, origin: attested, description: "Answers config.update. Its name is ours.", payload: object(
			must("configId", ours, uuid(nthUUID(3)), "The update."),
			must("status", ours, enum("applied", "rejected"), "What became of it."),
			may("llmKeyId", ours, keyID(), "The model key that the agent now holds."),
		)},
	}
}

func configUpdate() shape {
	const dummy = "dummy-model-key-0123456789"
	secret := text(dummy).matching(`^[!-~]{16,512}$`).anchored().edge("", 512).
		good("16-chars", fill("", 16), "punctuation", "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~").
		bad("pattern", "15-chars", fill("", 15), "space", "Bearer "+dummy, "tab", dummy+"\t", "nul", dummy+"\x00", "delete", dummy+"\x7f",
			"not-ascii", dummy+"é", "second-header", dummy+"\r\nX-Extra:1")
	key := object(
		must("keyId", ours, keyID(), "Names the key in config.ack and register."),
		must("secret", ours, secret, "Printable ASCII with no space."),
	).bad("type", "bare-secret", dummy, "null", nil)
	onlyTrue := shape{schema: of("const", true), sample: true}.bad("const", "false", false, "string", "true", "number", 1, "null", nil)
	workspaces := list(workspaceID().brief()).keywords("minItems", 1).bad("minItems", "empty", []any{}).
		unique().atMost(64, func(n int) any { return fmt.Sprint("ws-", n) })
	s := object(
		must("configId", ours, uuid(nthUUID(3)), "Pairs the update with its config.ack."),
		may("llmKey", ours, key, "Sets the model key. Needs llm-key. That this frame carries the key is attested."),
		may("clearLlmKey", ours, onlyTrue, "Clears the model key. Needs llm-key, and never comes with llmKey.").labeled("llm-key-clear-"),
		may("removeWorkspaces", ours, workspaces, "Workspaces whose stored conversations are to be deleted."),
	)
	return s.when(requires("llmKey"), property("clearLlmKey", false), nil).
		bad("forbidden@/clearLlmKey", "llm-key-set-and-cleared", s.base().with("llmKey", key.sample, "clearLlmKey", true)).
		good("llm-key-with-removal", s.base().with("llmKey", key.sample, "removeWorkspaces", workspaces.sample))
}
