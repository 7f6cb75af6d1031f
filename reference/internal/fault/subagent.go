package fault

// Faults in running a sub-agent.
var (
	UngatedSubagent  = define("ungated-subagent", "A sub-agent's calls pass the session's gate.")
	SubagentUnheard  = define("subagent-unheard", "A sub-agent's permission request reaches the user.")
	DetachedSubagent = define("detached-subagent", "A sub-agent stops with the turn that started it.")
)
