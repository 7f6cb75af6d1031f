package fault

// Faults in where the git token goes.
var (
	NoCredentials = define("no-credentials", "The token is sent to the origin.")
	AnyOrigin     = define("any-origin", "Only the origin is contacted, whatever a redirect or a submodule asks for.")
	IgnorePort    = define("ignore-port", "Another port on the same host counts as another origin.")
	TokenInRemote = define("token-in-remote", "The stored remote URL holds no credentials.")
	TokenInLog    = define("token-in-log", "The token is redacted from log lines and errors.")
	ConfigInArgs  = define("config-in-args", "git's settings, the token among them, stay out of its command line.")
)
