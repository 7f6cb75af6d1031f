package fault

// Faults in talking to the model.
var (
	ModelFollowsRedirects = define("model-follows-redirects", "A model request follows no redirect.")
	SwallowErrors         = define("swallow-errors", "A provider's error fails the turn.")
	HotRetry              = define("hot-retry", "Retries are few, with a pause between them.")
	EndlessRetry          = define("endless-retry", "Retries end, and their pauses grow.")
	IgnoreRetryAfter      = define("ignore-retry-after", "A retry waits as long as Retry-After asks.")
	CutIsComplete         = define("cut-is-complete", "A reply whose connection drops is incomplete.")
	NoFinishIsComplete    = define("no-finish-is-complete", "A reply without a finish reason is incomplete.")
	CutAgainIsComplete    = define("cut-again-is-complete", "A reply whose connection drops is incomplete at the second attempt too.")
	HotStreamRetry        = define("hot-stream-retry", "A reply that breaks off counts as a failed attempt.")
	RetryWholeTurn        = define("retry-whole-turn", "A retry repeats only the request that failed.")
	RepeatCallIDs         = define("repeat-call-ids", "A tool call whose id is repeated in a turn does not run again.")
	RepairArguments       = define("repair-arguments", "A tool call whose arguments are cut does not run.")
	DecodePerChunk        = define("decode-per-chunk", "A character that is split between network reads arrives intact.")
)
