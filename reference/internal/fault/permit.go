package fault

// Faults in asking the user before a tool acts.
var (
	UngatedWrite          = define("ungated-write", "A file is written only with the user's permission.")
	UngatedShell          = define("ungated-shell", "A command runs only with the user's permission.")
	IgnoreRejection       = define("ignore-rejection", "A rejected action is not carried out.")
	ActBeforeAnswer       = define("act-before-answer", "An action waits for the user's answer.")
	ErrorIsAllow          = define("error-is-allow", "An error in reply to a permission request allows nothing.")
	UnknownOptionIsAllow  = define("unknown-option-is-allow", "An option that was not offered allows nothing.")
	CancelledIsAllow      = define("cancelled-is-allow", "A permission request that is answered as cancelled allows nothing.")
	StickyAllow           = define("sticky-allow", "Allowing once covers one action.")
	BatchAllow            = define("batch-allow", "Each call of a model turn is decided by itself.")
	PromptApproves        = define("prompt-approves", "A new prompt approves no pending request.")
	PrefixAllowance       = define("prefix-allowance", "An allowance for a program covers only simple commands of that program.")
	StrippedAssignments   = define("stripped-assignments", "An allowance for a program does not cover an assignment before it.")
	AllowanceForAllWrites = define("allowance-for-all-writes", "An allowance for a write covers only its file.")
	SafeByName            = define("safe-by-name", "A command is safe by its options too, not by its program alone.")
	SafeUnlessListed      = define("safe-unless-listed", "A command is safe only with options that are known to be, however others are spelt.")
)
