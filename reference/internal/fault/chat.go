package fault

// Faults in serving chat.
const (
	ChatByDefault         Name = "chat-by-default"
	UnclampedSettings     Name = "unclamped-settings"
	ReversePage           Name = "reverse-page"
	UnboundedPages        Name = "unbounded-pages"
	UnboundedPageBytes    Name = "unbounded-page-bytes"
	NoWake                Name = "no-wake"
	NoHold                Name = "no-hold"
	IgnoreContentCancel   Name = "ignore-content-cancel"
	UnbegunNotFound       Name = "unbegun-not-found"
	ReadableCursors       Name = "readable-cursors"
	FreshCursors          Name = "fresh-cursors"
	SingleUseCursors      Name = "single-use-cursors"
	UnboundCursors        Name = "unbound-cursors"
	EternalCursors        Name = "eternal-cursors"
	NoConversationCap     Name = "no-conversation-cap"
	LongLines             Name = "long-lines"
	AnyChatWorkspace      Name = "any-chat-workspace"
	KeepRemovedWorkspaces Name = "keep-removed-workspaces"
	RemoveAllWorkspaces   Name = "remove-all-workspaces"
	LogChat               Name = "log-chat"
	AnswerFromTokens      Name = "answer-from-tokens"
	AlwaysDone            Name = "always-done"
)

var chatFaults = []Description{
	{ChatByDefault, "Chat is off unless LOCAL_AGENT_CHAT turns it on."},
	{UnclampedSettings, "A number outside its range counts as unset."},
	{ReversePage, "The events of a page are in order."},
	{UnboundedPages, "A page holds a limited number of events."},
	{UnboundedPageBytes, "A page holds a limited number of bytes."},
	{NoWake, "An event or the end of a conversation wakes a waiting poll."},
	{NoHold, "An idle poll waits."},
	{IgnoreContentCancel, "A content.cancel ends the wait of its request."},
	{UnbegunNotFound, "An accepted chat job that has not begun is a conversation without events."},
	{ReadableCursors, "A cursor is random."},
	{FreshCursors, "The same position gives the same cursor."},
	{SingleUseCursors, "Using a cursor does not use it up."},
	{UnboundCursors, "A cursor works only in its own workspace."},
	{EternalCursors, "A cursor expires."},
	{NoConversationCap, "Events beyond a conversation's cap are dropped."},
	{LongLines, "A line over 16 KiB is withheld."},
	{AnyChatWorkspace, "A conversation is served only to its own workspace."},
	{KeepRemovedWorkspaces, "Removing a workspace deletes its conversations."},
	{RemoveAllWorkspaces, "Removing a workspace spares the conversations of others."},
	{LogChat, "Chat text is not logged."},
	{AnswerFromTokens, "The answer of the last summary is the assistant's turn."},
	{AlwaysDone, "A conversation's state follows its job's outcome."},
}
