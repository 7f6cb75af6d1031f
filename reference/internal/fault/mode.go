package fault

// Faults in the plan mode.
var (
	PlanUnenforced     = define("plan-unenforced", "The plan mode, which asks nothing, refuses a write.")
	PlanRunsCommands   = define("plan-runs-commands", "The plan mode, which asks nothing, refuses a command.")
	PlanSkipsSubagent  = define("plan-skips-subagent", "A sub-agent is in its caller's mode, and not in one that edits.")
	AllowanceBeatsPlan = define("allowance-beats-plan", "The plan mode comes before any standing allowance.")
)
