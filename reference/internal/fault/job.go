package fault

// Faults in getting a job's result to the control plane exactly once.
const (
	DropResults     Name = "drop-results"
	IgnoreSettled   Name = "ignore-settled"
	IgnoreResultAck Name = "ignore-result-ack"
	ResendOnce      Name = "resend-once"
)

var jobFaults = []Description{
	{DropResults, "An unacknowledged result is kept for the next connection."},
	{IgnoreSettled, "A result that register.ack lists as settled is not sent again."},
	{IgnoreResultAck, "An acknowledged result is forgotten."},
	{ResendOnce, "A result is kept until it is acknowledged, however often it has been sent."},
}
