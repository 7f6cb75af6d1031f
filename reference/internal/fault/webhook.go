package fault

// Faults in assembling and delivering webhooks.
var (
	WebhookAsText         = define("webhook-as-text", "A webhook's body is delivered as bytes, unchanged.")
	SkipDigest            = define("skip-digest", "A webhook's body must match its digest.")
	AnyChunkOrder         = define("any-chunk-order", "Chunks must come in order, and agree with the first.")
	AnyTotal              = define("any-total", "The sizes of the chunks must add up to totalBytes.")
	OneAssembly           = define("one-assembly", "Each delivery is assembled in a buffer of its own.")
	UnlimitedAssemblies   = define("unlimited-assemblies", "Only a few deliveries may be half assembled at once.")
	NoAssemblyTimeout     = define("no-assembly-timeout", "A delivery that stays half assembled expires.")
	KeepAssemblies        = define("keep-assemblies", "A half-assembled webhook ends with its connection.")
	RepeatDeliveries      = define("repeat-deliveries", "A repeated deliveryId is ignored.")
	IgnoreReceiverStatus  = define("ignore-receiver-status", "A webhook counts as delivered only if the receiver answered 2xx.")
	SmallAssemblies       = define("small-assemblies", "The assembly buffer holds the largest body that the contract allows.")
	FollowWebhookRedirect = define("follow-webhook-redirect", "A webhook follows no redirect.")
)
