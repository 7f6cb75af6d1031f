package fault

// Faults in loading a session, and on the ACP wire.
const (
	NoReplay         Name = "no-replay"
	DoubleHistory    Name = "double-history"
	DanglingCalls    Name = "dangling-calls"
	DenialUnreported Name = "denial-unreported"
	AlwaysCompleted  Name = "always-completed"
	LogToStdout      Name = "log-to-stdout"
	UnknownMethodOK  Name = "unknown-method-ok"
	EchoVersion      Name = "echo-version"
)

var acpFaults = []Description{
	{NoReplay, "Loading a session restores its history."},
	{DoubleHistory, "Loading a session adds nothing to its history."},
	{DanglingCalls, "Every tool call that is sent to the model has a result."},
	{DenialUnreported, "A tool call that was refused is reported as failed."},
	{AlwaysCompleted, "A tool call is reported as completed only if it succeeded."},
	{LogToStdout, "Standard output carries only the protocol."},
	{UnknownMethodOK, "An unknown method gets the error -32601."},
	{EchoVersion, "The agent answers with a protocol version that it speaks."},
}
