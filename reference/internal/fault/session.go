package fault

// Faults in making, keeping and ending a connection to the control plane.
const (
	NoBearer           Name = "no-bearer"
	LogToken           Name = "log-token"
	FollowLinkRedirect Name = "follow-link-redirect"
	NewestRevision     Name = "newest-revision"
	EchoRevision       Name = "echo-revision"
	AllCapabilities    Name = "all-capabilities"
	SkipHandshake      Name = "skip-handshake"
	RepeatHandshake    Name = "repeat-handshake"
	KeepSequence       Name = "keep-sequence"
	NoHeartbeat        Name = "no-heartbeat"
	NoIdleTimeout      Name = "no-idle-timeout"
	NoReconnect        Name = "no-reconnect"
	NoBackoff          Name = "no-backoff"
	KeepBackoff        Name = "keep-backoff"
	NoGoodbye          Name = "no-goodbye"
	IgnoreRevoked      Name = "ignore-revoked"
	NoConfigAck        Name = "no-config-ack"
	UncappedBackoff    Name = "uncapped-backoff"
	IgnoreHeartbeats   Name = "ignore-heartbeats"
)

var sessionFaults = []Description{
	{NoBearer, "The link token is sent to the control plane."},
	{LogToken, "The link token is redacted from log lines."},
	{FollowLinkRedirect, "The dial follows no redirect."},
	{NewestRevision, "The agent steps down to an older revision in hello."},
	{EchoRevision, "The agent names no revision newer than its own."},
	{AllCapabilities, "The agent lists only capabilities that hello offered and the revision has."},
	{SkipHandshake, "No frame is acted on before register.ack."},
	{RepeatHandshake, "A second hello is refused."},
	{KeepSequence, "Each connection numbers its frames from 1."},
	{NoHeartbeat, "The agent sends heartbeats when it has nothing else to send."},
	{NoIdleTimeout, "The agent hangs up on a control plane that falls silent, in the handshake or after it."},
	{NoReconnect, "The agent dials again when a connection ends or cannot be made."},
	{NoBackoff, "The agent waits before it dials again."},
	{KeepBackoff, "A completed handshake resets the back-off."},
	{NoGoodbye, "The agent says goodbye before it closes a connection."},
	{IgnoreRevoked, "The agent exits when it is revoked."},
	{NoConfigAck, "A configuration update is acknowledged."},
	{UncappedBackoff, "The wait between dials has a maximum."},
	{IgnoreHeartbeats, "A heartbeat counts as a sign of life."},
}
