package fault

// Faults in assembling and delivering webhooks.
const (
	WebhookAsText         Name = "webhook-as-text"
	SkipDigest            Name = "skip-digest"
	AnyChunkOrder         Name = "any-chunk-order"
	AnyTotal              Name = "any-total"
	OneAssembly           Name = "one-assembly"
	UnlimitedAssemblies   Name = "unlimited-assemblies"
	NoAssemblyTimeout     Name = "no-assembly-timeout"
	KeepAssemblies        Name = "keep-assemblies"
	RepeatDeliveries      Name = "repeat-deliveries"
	IgnoreReceiverStatus  Name = "ignore-receiver-status"
	SmallAssemblies       Name = "small-assemblies"
	FollowWebhookRedirect Name = "follow-webhook-redirect"
)

var webhookFaults = []Description{
	{WebhookAsText, "A webhook's body is delivered as bytes, unchanged."},
	{SkipDigest, "A webhook's body must match its digest."},
	{AnyChunkOrder, "Chunks must come in order, and agree with the first."},
	{AnyTotal, "The sizes of the chunks must add up to totalBytes."},
	{OneAssembly, "Each delivery is assembled in a buffer of its own."},
	{UnlimitedAssemblies, "Only a few deliveries may be half assembled at once."},
	{NoAssemblyTimeout, "A delivery that stays half assembled expires."},
	{KeepAssemblies, "A half-assembled webhook ends with its connection."},
	{RepeatDeliveries, "A repeated deliveryId is ignored."},
	{IgnoreReceiverStatus, "A webhook counts as delivered only if the receiver answered 2xx."},
	{SmallAssemblies, "The assembly buffer holds the largest body that the contract allows."},
	{FollowWebhookRedirect, "A webhook follows no redirect."},
}
