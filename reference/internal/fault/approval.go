package fault

// Faults in relaying approvals.
var (
	NoApprovalLookup    = define("no-approval-lookup", "A request without an id is completed from the worker's open approvals.")
	ApprovalsNotRelayed = define("approvals-not-relayed", "A valid approval is passed to the worker.")
	DenyIsApprove       = define("deny-is-approve", "A denial reaches the worker as a denial.")
	SkipSignature       = define("skip-signature", "An approval must be signed by a configured key.")
	SkipExpiry          = define("skip-expiry", "An expired approval is a denial.")
	SkipClaims          = define("skip-claims", "An approval's claims must match the request.")
	UnmaskedSummary     = define("unmasked-summary", "Secrets in the summary of an approval request are masked.")
)
