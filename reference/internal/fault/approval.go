package fault

// Faults in relaying approvals.
const (
	NoApprovalLookup    Name = "no-approval-lookup"
	ApprovalsNotRelayed Name = "approvals-not-relayed"
	DenyIsApprove       Name = "deny-is-approve"
	SkipSignature       Name = "skip-signature"
	SkipExpiry          Name = "skip-expiry"
	SkipClaims          Name = "skip-claims"
	UnmaskedSummary     Name = "unmasked-summary"
)

var approvalFaults = []Description{
	{NoApprovalLookup, "A request without an id is completed from the worker's open approvals."},
	{ApprovalsNotRelayed, "A valid approval is passed to the worker."},
	{DenyIsApprove, "A denial reaches the worker as a denial."},
	{SkipSignature, "An approval must be signed by a configured key."},
	{SkipExpiry, "An expired approval is a denial."},
	{SkipClaims, "An approval's claims must match the request."},
	{UnmaskedSummary, "Secrets in the summary of an approval request are masked."},
}
