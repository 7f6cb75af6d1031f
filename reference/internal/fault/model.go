package fault

// Faults in talking to the model.
const (
	ModelFollowsRedirects Name = "model-follows-redirects"
	SwallowErrors         Name = "swallow-errors"
	HotRetry              Name = "hot-retry"
	EndlessRetry          Name = "endless-retry"
	IgnoreRetryAfter      Name = "ignore-retry-after"
	CutIsComplete         Name = "cut-is-complete"
	NoFinishIsComplete    Name = "no-finish-is-complete"
	RetryWholeTurn        Name = "retry-whole-turn"
	RepeatCallIDs         Name = "repeat-call-ids"
	RepairArguments       Name = "repair-arguments"
	DecodePerChunk        Name = "decode-per-chunk"
)

var modelFaults = []Description{
	{ModelFollowsRedirects, "A model request follows no redirect."},
	{SwallowErrors, "A provider's error fails the turn."},
	{HotRetry, "Retries are few, with a pause between them."},
	{EndlessRetry, "Retries end, and their pauses grow."},
	{IgnoreRetryAfter, "A retry waits as long as Retry-After asks."},
	{CutIsComplete, "A reply whose connection drops is incomplete."},
	{NoFinishIsComplete, "A reply without a finish reason is incomplete."},
	{RetryWholeTurn, "A retry repeats only the request that failed."},
	{RepeatCallIDs, "A tool call whose id is repeated in a turn does not run again."},
	{RepairArguments, "A tool call whose arguments are cut does not run."},
	{DecodePerChunk, "A character that is split between network reads arrives intact."},
}
