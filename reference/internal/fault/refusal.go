package fault

// Faults in which messages are refused, and how.
const (
	LenientJSON    Name = "lenient-json"
	ParseFailsOpen Name = "parse-fails-open"
	SkipSchema     Name = "skip-schema"
	AcceptBinary   Name = "accept-binary"
	NoReadLimit    Name = "no-read-limit"
	AnyDirection   Name = "any-direction"
	AnySequence    Name = "any-sequence"
	AnyTenant      Name = "any-tenant"
	AnyWorkspace   Name = "any-workspace"
	AnyCapability  Name = "any-capability"
	SilentRefusal  Name = "silent-refusal"
	AnswerErrors   Name = "answer-errors"
	DieOnInvalid   Name = "die-on-invalid"
)

var refusalFaults = []Description{
	{LenientJSON, "A message is parsed as strict JSON, within the limits on size and depth."},
	{ParseFailsOpen, "A message that does not parse is invalid."},
	{SkipSchema, "A message is checked against its schema."},
	{AcceptBinary, "A binary message is refused."},
	{NoReadLimit, "A message over the size limit is neither read nor parsed."},
	{AnyDirection, "A frame of a type that only the agent sends is refused."},
	{AnySequence, "A frame whose seq is not its position is refused."},
	{AnyTenant, "A frame for another tenant is refused."},
	{AnyWorkspace, "A frame that names a job, request or delivery under another workspace is refused."},
	{AnyCapability, "A frame that needs a capability that is not on is refused."},
	{SilentRefusal, "A refusal is reported with an error frame."},
	{AnswerErrors, "An error frame is never answered."},
	{DieOnInvalid, "The agent outlives an invalid frame or line."},
}
