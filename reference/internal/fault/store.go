package fault

// Faults in keeping chat on disk.
const (
	LooseModes        Name = "loose-modes"
	AnyFileName       Name = "any-file-name"
	NoEndRecord       Name = "no-end-record"
	BufferedStore     Name = "buffered-store"
	NeverInterrupted  Name = "never-interrupted"
	StrictTail        Name = "strict-tail"
	GluedAppend       Name = "glued-append"
	OverwriteHistory  Name = "overwrite-history"
	NoRetention       Name = "no-retention"
	NoCeiling         Name = "no-ceiling"
	NewestFirst       Name = "newest-first"
	SweepLive         Name = "sweep-live"
	IgnoreWriteErrors Name = "ignore-write-errors"
	AnyFormat         Name = "any-format"
)

var storeFaults = []Description{
	{LooseModes, "Only the owner can read the store."},
	{AnyFileName, "Only a file named UUID.jsonl is a conversation."},
	{NoEndRecord, "A finished conversation ends with an end record."},
	{BufferedStore, "An event is on disk before it is served, and a turn before it is answered."},
	{NeverInterrupted, "A job that the agent did not live to finish is interrupted."},
	{StrictTail, "A torn or NUL-padded last line is ignored."},
	{GluedAppend, "A torn last line is cut off before anything is appended."},
	{OverwriteHistory, "A repeated chat job continues its conversation."},
	{NoRetention, "A conversation past its life is removed."},
	{NoCeiling, "The store is kept under its ceiling."},
	{NewestFirst, "The ceiling removes the oldest conversation first."},
	{SweepLive, "A conversation that is being written is not swept."},
	{IgnoreWriteErrors, "An event that cannot be stored is not served, and fails its job."},
	{AnyFormat, "A sweep leaves a file of a newer format alone."},
}
