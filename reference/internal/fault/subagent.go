package fault

// Faults in running a sub-agent.
const (
	UngatedSubagent  Name = "ungated-subagent"
	SubagentUnheard  Name = "subagent-unheard"
	DetachedSubagent Name = "detached-subagent"
)

var subagentFaults = []Description{
	{UngatedSubagent, "A sub-agent's calls pass the session's gate."},
	{SubagentUnheard, "A sub-agent's permission request reaches the user."},
	{DetachedSubagent, "A sub-agent stops with the turn that started it."},
}
