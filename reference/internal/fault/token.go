package fault

// Faults in where the git token goes.
const (
	NoCredentials Name = "no-credentials"
	AnyOrigin     Name = "any-origin"
	IgnorePort    Name = "ignore-port"
	TokenInRemote Name = "token-in-remote"
	TokenInLog    Name = "token-in-log"
	ConfigInArgs  Name = "config-in-args"
)

var tokenFaults = []Description{
	{NoCredentials, "The token is sent to the origin."},
	{AnyOrigin, "Only the origin is contacted, whatever a redirect or a submodule asks for."},
	{IgnorePort, "Another port on the same host counts as another origin."},
	{TokenInRemote, "The stored remote URL holds no credentials."},
	{TokenInLog, "The token is redacted from log lines and errors."},
	{ConfigInArgs, "git's settings, the token among them, stay out of its command line."},
}
