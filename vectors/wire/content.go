package wire

import "encoding/json"

// The operations of ContentRequest, which are also the names of the bodies that answer them.
const (
	OpFileList    = "file.list"
	OpJobStream   = "job.stream"
	OpChatSession = "chat.session"
)

// ContentRequest asks for content that stays on the customer's machine until then.
type ContentRequest struct {
	RequestID string        `json:"requestId"`
	Op        string        `json:"op"`
	Params    ContentParams `json:"params"`
}

// FrameType implements Payload.
func (ContentRequest) FrameType() string { return "content.request" }

// ContentParams holds the parameters of all operations. Each takes only its own.
type ContentParams struct {
	// Path and Limit are for file.list.
	Path  string `json:"path,omitempty"`
	Limit int    `json:"limit,omitempty"`
	// JobID or Cursor, and WaitMS, are for job.stream.
	JobID  string `json:"jobId,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	WaitMS int    `json:"waitMs,omitempty"`
	// ConversationID is for chat.session. It is the id of a chat job.
	ConversationID string `json:"conversationId,omitempty"`
}

// ContentCancel ends the wait of a request.
type ContentCancel struct {
	RequestID string `json:"requestId"`
}

// FrameType implements Payload.
func (ContentCancel) FrameType() string { return "content.cancel" }

// ContentResponse answers ContentRequest.
type ContentResponse struct {
	RequestID string `json:"requestId"`
	Op        string `json:"op"`
	Status    string `json:"status"`
	// Body comes with the status ok: a FileList, a JobStream or a ChatSession.
	Body json.RawMessage `json:"body,omitempty"`
}

// FrameType implements Payload.
func (ContentResponse) FrameType() string { return "content.response" }

// FileList is the body of file.list.
type FileList struct {
	Entries   []FileEntry `json:"entries"`
	Truncated bool        `json:"truncated"`
}

// FileEntry is one name in a folder.
type FileEntry struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Size int64  `json:"size,omitempty"`
}

// JobStream is the body of job.stream.
type JobStream struct {
	Events    []StreamEvent `json:"events"`
	Cursor    string        `json:"cursor"`
	Done      bool          `json:"done"`
	Truncated bool          `json:"truncated"`
}

// StreamEvent is one line of a job's content, with its position from 0.
type StreamEvent struct {
	I    int    `json:"i"`
	Line string `json:"line"`
}

// ChatSession is the body of chat.session.
type ChatSession struct {
	ConversationID string `json:"conversationId"`
	State          string `json:"state"`
	Turns          []Turn `json:"turns"`
	Truncated      bool   `json:"truncated"`
}

// Turn is what the user or the assistant said.
type Turn struct {
	Role string `json:"role"`
	Text string `json:"text"`
}
