package fault

// Faults in keeping chat on disk.
var (
	LooseModes        = define("loose-modes", "Only the owner can read the store.")
	AnyFileName       = define("any-file-name", "Only a file named UUID.jsonl is a conversation.")
	NoEndRecord       = define("no-end-record", "A finished conversation ends with an end record.")
	BufferedStore     = define("buffered-store", "An event is on disk before it is served, and a turn before it is answered.")
	NeverInterrupted  = define("never-interrupted", "A job that the agent did not live to finish is interrupted.")
	StrictTail        = define("strict-tail", "A torn or NUL-padded last line is ignored.")
	GluedAppend       = define("glued-append", "A torn last line is cut off before anything is appended.")
	OverwriteHistory  = define("overwrite-history", "A repeated chat job continues its conversation.")
	NoRetention       = define("no-retention", "A conversation past its life is removed.")
	NoCeiling         = define("no-ceiling", "The store is kept under its ceiling.")
	NewestFirst       = define("newest-first", "The ceiling removes the oldest conversation first.")
	SweepLive         = define("sweep-live", "A conversation that is being written is not swept.")
	IgnoreWriteErrors = define("ignore-write-errors", "An event that cannot be stored is not served, and fails its job.")
	AnyFormat         = define("any-format", "A sweep leaves a file of a newer format alone.")
	ExpireLive        = define("expire-live", "A conversation that is being written is not removed for its age.")
)
