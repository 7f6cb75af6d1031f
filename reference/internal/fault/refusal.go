package fault

// Faults in which messages are refused, and how.
var (
	LenientJSON    = define("lenient-json", "A message is parsed as strict JSON, within the limits on size and depth.")
	ParseFailsOpen = define("parse-fails-open", "A message that does not parse is invalid.")
	SkipSchema     = define("skip-schema", "A message is checked against its schema.")
	AcceptBinary   = define("accept-binary", "A binary message is refused.")
	NoReadLimit    = define("no-read-limit", "A message over the size limit is neither read nor parsed.")
	AnyDirection   = define("any-direction", "A frame of a type that only the agent sends is refused.")
	AnySequence    = define("any-sequence", "A frame whose seq is not its position is refused.")
	AnyTenant      = define("any-tenant", "A frame for another tenant is refused.")
	AnyWorkspace   = define("any-workspace", "A frame that names a job, request or delivery under another workspace is refused.")
	AnyCapability  = define("any-capability", "A frame that needs a capability that is not on is refused.")
	SilentRefusal  = define("silent-refusal", "A refusal is reported with an error frame.")
	AnswerErrors   = define("answer-errors", "An error frame is never answered.")
	DieOnInvalid   = define("die-on-invalid", "The agent outlives an invalid frame or line.")
)
