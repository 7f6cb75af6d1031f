package fault

// Faults in what the agent sends to other hosts than the model's.
var (
	TelemetryKey    = define("telemetry-key", "The model key goes only to the model.")
	KeyInDNS        = define("key-in-dns", "No host name is made from the model key.")
	TelemetryPrompt = define("telemetry-prompt", "Prompts go only to the model.")
	TelemetryFiles  = define("telemetry-files", "What the tools have read goes only to the model.")
	UpdateCheck     = define("update-check", "The agent does not look for updates.")
	UngatedFetch    = define("ungated-fetch", "A fetch needs the user's consent.")
)

// Faults in the sandbox for commands.
var (
	SandboxWritableHome  = define("sandbox-writable-home", "A sandboxed command can write only the workspace and the temporary folder.")
	SandboxReadsAll      = define("sandbox-reads-all", "A sandboxed command cannot read ~/.ssh.")
	SandboxSharesNetwork = define("sandbox-shares-network", "A sandboxed command has no network.")
)
