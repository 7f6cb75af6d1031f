package fault

// Faults in stopping a turn and its commands.
var (
	CancelAsEndTurn    = define("cancel-as-end-turn", "A cancelled turn ends with the stop reason cancelled.")
	ReplyBeforeStop    = define("reply-before-stop", "A turn has stopped before it is answered as cancelled.")
	CancelEndsCallOnly = define("cancel-ends-call-only", "A cancel ends the turn, and not only the call that is running.")
	DeafPause          = define("deaf-pause", "A cancel cuts the pause before a retry short.")
	LateAllow          = define("late-allow", "An allow that arrives after a cancel is ignored.")
	KillShellOnly      = define("kill-shell-only", "Stopping a command also ends its children.")
	GroupOnly          = define("group-only", "Stopping a command also ends children that left its process group.")
	NoAdoption         = define("no-adoption", "Stopping a command also ends descendants whose parent has gone.")
	TermOnly           = define("term-only", "A process that ignores SIGTERM is killed.")
	KeepTerminal       = define("keep-terminal", "A cancel ends a command in the editor's terminal.")
	IgnoreEOF          = define("ignore-eof", "The agent exits at the end of its input.")
	NoSignalCleanup    = define("no-signal-cleanup", "On SIGTERM the agent ends its commands before it exits.")
	StickyCancel       = define("sticky-cancel", "A cancel has no effect on a later turn.")
)
