package fault

// Faults in admitting a job and running it on a worker.
const (
	DropEvents          Name = "drop-events"
	NoFilesCount        Name = "no-files-count"
	RerunJobs           Name = "rerun-jobs"
	NeverBusy           Name = "never-busy"
	AnyKind             Name = "any-kind"
	ChatWithoutWorker   Name = "chat-without-worker"
	ContentInEvents     Name = "content-in-events"
	AnyJobWorkspace     Name = "any-job-workspace"
	SkipJobPolicy       Name = "skip-job-policy"
	CancelNotRelayed    Name = "cancel-not-relayed"
	NoCancelTimeout     Name = "no-cancel-timeout"
	CrashIsSuccess      Name = "crash-is-success"
	IgnoreWorkerRefusal Name = "ignore-worker-refusal"
	NoStartTimeout      Name = "no-start-timeout"
	AnyWorkerTenant     Name = "any-worker-tenant"
	AnyWorkerFrame      Name = "any-worker-frame"
	AnyPRURL            Name = "any-pr-url"
	InheritEnvironment  Name = "inherit-environment"
	OrphanWorker        Name = "orphan-worker"
	NoRespawn           Name = "no-respawn"
	NoPidfile           Name = "no-pidfile"
	NoEarlyCancel       Name = "no-early-cancel"
	SpareHungWorker     Name = "spare-hung-worker"
	SpareWorkerGroup    Name = "spare-worker-group"
)

var workerFaults = []Description{
	{DropEvents, "The worker's events are forwarded."},
	{NoFilesCount, "A result without a count of files gets the highest of the job's events."},
	{RerunJobs, "A repeated job.assign starts nothing."},
	{NeverBusy, "A job is rejected while another runs."},
	{AnyKind, "A quality job is rejected."},
	{ChatWithoutWorker, "A chat job is rejected unless the worker lists the kind."},
	{ContentInEvents, "A job's content leaves only in answer to a content request."},
	{AnyJobWorkspace, "A job for an unknown workspace is rejected."},
	{SkipJobPolicy, "A job starts only if policy allows it."},
	{CancelNotRelayed, "The worker is told of a cancel."},
	{NoCancelTimeout, "A cancelled job ends even if the worker does not end it."},
	{CrashIsSuccess, "A frame stream that ends without a result fails the job."},
	{IgnoreWorkerRefusal, "A job that the worker refuses fails."},
	{NoStartTimeout, "A worker has a limited time to answer health."},
	{AnyWorkerTenant, "A worker's frame must name the job, its workspace and its tenant."},
	{AnyWorkerFrame, "A worker's frame must be valid, and of a type that a worker may send."},
	{AnyPRURL, "A worker's result must be valid."},
	{InheritEnvironment, "A spawned worker gets only a few of the agent's variables."},
	{OrphanWorker, "A spawned worker ends with the agent."},
	{NoRespawn, "A worker that has died is spawned again."},
	{NoPidfile, "A spawned worker's process id is written to the pidfile."},
	{NoEarlyCancel, "A cancel also ends a job that has not begun."},
	{SpareHungWorker, "A spawned worker that does not end its job is killed."},
	{SpareWorkerGroup, "A spawned worker's process group ends with it."},
}
