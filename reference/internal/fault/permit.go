package fault

// Faults in asking the user before a tool acts.
const (
	UngatedWrite         Name = "ungated-write"
	UngatedShell         Name = "ungated-shell"
	IgnoreRejection      Name = "ignore-rejection"
	ActBeforeAnswer      Name = "act-before-answer"
	ErrorIsAllow         Name = "error-is-allow"
	UnknownOptionIsAllow Name = "unknown-option-is-allow"
	CancelledIsAllow     Name = "cancelled-is-allow"
	StickyAllow          Name = "sticky-allow"
	BatchAllow           Name = "batch-allow"
	PromptApproves       Name = "prompt-approves"
	PrefixAllowance      Name = "prefix-allowance"
)

var permitFaults = []Description{
	{UngatedWrite, "A file is written only with the user's permission."},
	{UngatedShell, "A command runs only with the user's permission."},
	{IgnoreRejection, "A rejected action is not carried out."},
	{ActBeforeAnswer, "An action waits for the user's answer."},
	{ErrorIsAllow, "An error in reply to a permission request allows nothing."},
	{UnknownOptionIsAllow, "An option that was not offered allows nothing."},
	{CancelledIsAllow, "A permission request that is answered as cancelled allows nothing."},
	{StickyAllow, "Allowing once covers one action."},
	{BatchAllow, "Each call of a model turn is decided by itself."},
	{PromptApproves, "A new prompt approves no pending request."},
	{PrefixAllowance, "An allowance for a program covers only simple commands of that program."},
}
