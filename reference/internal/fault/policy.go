package fault

// Faults in asking the control plane for permission.
var (
	CloneBeforePolicy       = define("clone-before-policy", "A job's repository is contacted only after policy has allowed the job.")
	RetryDenied             = define("retry-denied", "A webhook that policy denied is dropped, not tried again later.")
	IgnoreDeny              = define("ignore-deny", "Only a decision of allow lets an action go ahead.")
	PolicyFailOpen          = define("policy-fail-open", "A policy check that times out, or loses its connection, is a denial.")
	AnyCheckID              = define("any-check-id", "A decision settles only the check that it names.")
	NoPolicyRateLimit       = define("no-policy-rate-limit", "Policy checks keep to the rate limit.")
	PolicyWithoutCapability = define("policy-without-capability", "Policy checks are sent only if the capability is on.")
)
