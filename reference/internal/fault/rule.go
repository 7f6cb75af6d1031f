package fault

// Faults in holding to the user's deny rules. Only a policy shows them.
var (
	RulesUnread       = define("rules-unread", "The user's rules are applied.")
	RuleSkipsEdit     = define("rule-skips-edit", "An edit shows nothing of a file that may not be read.")
	RuleSkipsRedirect = define("rule-skips-redirect", "A redirect does not lead a fetch to a denied host.")
	RuleAsSpelt       = define("rule-as-spelt", "A deny rule covers a file or a host under every name.")
	RuleSkipsSearch   = define("rule-skips-search", "A search leaves out the files that may not be read.")
	RuleSkipsSubagent = define("rule-skips-subagent", "Deny rules hold for a sub-agent.")
	RuleByText        = define("rule-by-text", "A sandbox holds a command to the deny rules, whatever its text.")
	RuleBelowAlways   = define("rule-below-always", "A standing allowance lifts no deny rule.")
)
