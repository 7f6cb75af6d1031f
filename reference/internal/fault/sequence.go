package fault

// Faults that show only after three or more events in order. No fixed check catches them: each has a
// scenario in examples/scenarios/sequences.
var (
	StopKeepsAnswer    = define("stop-keeps-answer", "The answers to a batch of calls go with it when Stop cuts it short.")
	ModeRollsBack      = define("mode-rolls-back", "A switch of mode outlasts a turn that is stopped or fails.")
	RetryLosesStop     = define("retry-loses-stop", "Stop still reaches a turn after a request was retried.")
	SupersedeLosesStop = define("supersede-loses-stop", "Stop reaches a turn that took the place of a running one.")
	RedoAfterError     = define("redo-after-error", "A call whose result the model never got does not run again at the next prompt.")
	SubagentSlotLeak   = define("subagent-slot-leak", "A sub-agent that fails makes way for the next.")
	RepairOnce         = define("repair-once", "The calls of every interrupted reply get results, not only those of the first.")
	BrokenReplyDefers  = define("broken-reply-defers", "History is still stored at once after a reply has broken off.")
	LoadedLogsKey      = define("loaded-logs-key", "A failure in a session that was loaded is logged without the model key.")
	KillOnce           = define("kill-once", "Commands are still ended after an earlier one was stopped.")
)
