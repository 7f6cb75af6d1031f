package fault

// Faults in stopping a turn and its commands.
const (
	CancelAsEndTurn    Name = "cancel-as-end-turn"
	ReplyBeforeStop    Name = "reply-before-stop"
	CancelEndsCallOnly Name = "cancel-ends-call-only"
	DeafPause          Name = "deaf-pause"
	LateAllow          Name = "late-allow"
	KillShellOnly      Name = "kill-shell-only"
	GroupOnly          Name = "group-only"
	NoAdoption         Name = "no-adoption"
	TermOnly           Name = "term-only"
	KeepTerminal       Name = "keep-terminal"
	IgnoreEOF          Name = "ignore-eof"
	NoSignalCleanup    Name = "no-signal-cleanup"
	StickyCancel       Name = "sticky-cancel"
)

var stopFaults = []Description{
	{CancelAsEndTurn, "A cancelled turn ends with the stop reason cancelled."},
	{ReplyBeforeStop, "A turn has stopped before it is answered as cancelled."},
	{CancelEndsCallOnly, "A cancel ends the turn, and not only the call that is running."},
	{DeafPause, "A cancel cuts the pause before a retry short."},
	{LateAllow, "An allow that arrives after a cancel is ignored."},
	{KillShellOnly, "Stopping a command also ends its children."},
	{GroupOnly, "Stopping a command also ends children that left its process group."},
	{NoAdoption, "Stopping a command also ends descendants whose parent has gone."},
	{TermOnly, "A process that ignores SIGTERM is killed."},
	{KeepTerminal, "A cancel ends a command in the editor's terminal."},
	{IgnoreEOF, "The agent exits at the end of its input."},
	{NoSignalCleanup, "On SIGTERM the agent ends its commands before it exits."},
	{StickyCancel, "A cancel has no effect on a later turn."},
}
