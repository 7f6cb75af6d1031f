package fault

// Faults in getting a job's result to the control plane exactly once.
var (
	DropResults     = define("drop-results", "An unacknowledged result is kept for the next connection.")
	IgnoreSettled   = define("ignore-settled", "A result that register.ack lists as settled is not sent again.")
	IgnoreResultAck = define("ignore-result-ack", "An acknowledged result is forgotten.")
	ResendOnce      = define("resend-once", "A result is kept until it is acknowledged, however often it has been sent.")
)
