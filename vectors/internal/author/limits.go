package author

import "github.com/assay/assay/vectors/wire"

// The limits that schemas and vectors are built on.
const (
	maxFrameBytes              = 262144
	maxDepth                   = 5
	webhookChunkRawBytes       = 16384
	webhookMaxChunks           = 64
	webhookMaxBytes            = 1048576
	webhookSingleFrameRawBytes = 9216
	streamPollMs               = 8000
	streamPageEvents           = 512
	streamLineBytes            = 16384
)

var limits = []struct {
	key                 string
	value               int
	origin, description string
}{
	{"maxFrameBytes", maxFrameBytes, ours, "Bytes in one message."},
	{"maxDepth", maxDepth, ours, "Nested objects and arrays, with the outermost as 1."},
	{"webhookChunkRawBytes", webhookChunkRawBytes, attested, "Bytes in one chunk, before base64."},
	{"webhookMaxChunks", webhookMaxChunks, attested, "Chunks in one delivery."},
	{"webhookMaxBytes", webhookMaxBytes, attested, "Bytes in a whole body."},
	{"webhookSingleFrameRawBytes", webhookSingleFrameRawBytes, attested, "Bytes in a body with no chunk, before base64."},
	{"webhookAssemblySeconds", 30, attested, "Time from a delivery's first chunk to its last."},
	{"webhookMaxOpenAssemblies", 4, attested, "Half-assembled deliveries at once."},
	{"policyCheckPerMinute", 120, attested, "Policy checks in any 60 s."},
	{"policyCheckTimeoutMs", 10000, attested, "The wait for a policy decision."},
	{"streamPollMs", streamPollMs, attested, "The wait of job.stream. The key's name is ours."},
	{"streamPageEvents", streamPageEvents, attested, "Events in a page of job.stream. The key's name is ours."},
	{"streamLineBytes", streamLineBytes, attested, "Bytes in one line of job.stream. The key's name is ours."},
}

// The vendor's tests show each feature and its revision, but no capability's name.
var capabilities = []struct{ name, since, description string }{
	{wire.CapabilityLLMKey, "2.1", "The model key in config.update. The feature and its revision are attested."},
	{wire.CapabilityWebhookChunks, "2.1", "Chunks in webhook.forward. The feature and its revision are attested."},
	{wire.CapabilityPolicy, "2.2", "The frames policy.check and policy.decision. The feature and its revision are attested."},
	{wire.CapabilityChat, "2.3", "Jobs of the kind chat, job.stream and chat.session. The feature and its revision are attested."},
}

func since(capability string) string {
	for _, c := range capabilities {
		if c.name == capability {
			return c.since
		}
	}
	return "2.0"
}
