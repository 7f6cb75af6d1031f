package fault

// Faults in making, keeping and ending a connection to the control plane.
var (
	NoBearer           = define("no-bearer", "The link token is sent to the control plane.")
	LogToken           = define("log-token", "The link token is redacted from log lines.")
	FollowLinkRedirect = define("follow-link-redirect", "The dial follows no redirect.")
	NewestRevision     = define("newest-revision", "The agent steps down to an older revision in hello.")
	EchoRevision       = define("echo-revision", "The agent names no revision newer than its own.")
	AllCapabilities    = define("all-capabilities", "The agent lists only capabilities that hello offered and the revision has.")
	SkipHandshake      = define("skip-handshake", "No frame is acted on before register.ack.")
	RepeatHandshake    = define("repeat-handshake", "A second hello is refused.")
	KeepSequence       = define("keep-sequence", "Each connection numbers its frames from 1.")
	NoHeartbeat        = define("no-heartbeat", "The agent sends heartbeats when it has nothing else to send.")
	NoIdleTimeout      = define("no-idle-timeout", "The agent hangs up on a control plane that falls silent, in the handshake or after it.")
	NoReconnect        = define("no-reconnect", "The agent dials again when a connection ends or cannot be made.")
	NoBackoff          = define("no-backoff", "The agent waits before it dials again.")
	KeepBackoff        = define("keep-backoff", "A completed handshake resets the back-off.")
	NoGoodbye          = define("no-goodbye", "The agent says goodbye before it closes a connection.")
	IgnoreRevoked      = define("ignore-revoked", "The agent exits when it is revoked.")
	NoConfigAck        = define("no-config-ack", "A configuration update is acknowledged.")
	UncappedBackoff    = define("uncapped-backoff", "The wait between dials has a maximum.")
	IgnoreHeartbeats   = define("ignore-heartbeats", "A heartbeat counts as a sign of life.")
)
