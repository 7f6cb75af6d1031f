package wire

// The capabilities. A feature is on when both hello and register list it.
const (
	CapabilityLLMKey        = "llm-key"
	CapabilityWebhookChunks = "webhook-chunks"
	CapabilityPolicy        = "policy"
	CapabilityChat          = "chat"
)

// Hello opens a connection with the newest revision that the control plane speaks.
type Hello struct {
	Revision     string   `json:"revision"`
	Capabilities []string `json:"capabilities"`
	HeartbeatMS  int      `json:"heartbeatMs"`
}

// FrameType implements Payload.
func (Hello) FrameType() string { return "hello" }

// Register answers Hello with the revision and the capabilities that hold from then on.
type Register struct {
	Revision     string   `json:"revision"`
	AgentVersion string   `json:"agentVersion"`
	Capabilities []string `json:"capabilities"`
	// ActiveJobs are the accepted jobs whose result has not been acknowledged.
	ActiveJobs []string `json:"activeJobs"`
	LLMKeyID   string   `json:"llmKeyId,omitempty"`
}

// FrameType implements Payload.
func (Register) FrameType() string { return "register" }

// RegisterAck ends the handshake.
type RegisterAck struct {
	SessionID string `json:"sessionId"`
	// SettledJobs are those of Register.ActiveJobs whose result the control plane already has.
	SettledJobs []string `json:"settledJobs"`
}

// FrameType implements Payload.
func (RegisterAck) FrameType() string { return "register.ack" }

// Heartbeat shows that its sender is alive.
type Heartbeat struct{}

// FrameType implements Payload.
func (Heartbeat) FrameType() string { return "heartbeat" }

// Error says that a message was refused.
type Error struct {
	Code string `json:"code"`
	// RefSeq is the position of that message.
	RefSeq  int64  `json:"refSeq,omitempty"`
	Message string `json:"message,omitempty"`
}

// FrameType implements Payload.
func (Error) FrameType() string { return "error" }

// Goodbye is the last frame that its sender puts on a connection.
type Goodbye struct {
	Reason string `json:"reason"`
}

// FrameType implements Payload.
func (Goodbye) FrameType() string { return "goodbye" }

// ConfigUpdate changes settings of the agent.
type ConfigUpdate struct {
	ConfigID    string  `json:"configId"`
	LLMKey      *LLMKey `json:"llmKey,omitempty"`
	ClearLLMKey bool    `json:"clearLlmKey,omitempty"`
	// RemoveWorkspaces names workspaces whose stored conversations are to be deleted.
	RemoveWorkspaces []string `json:"removeWorkspaces,omitempty"`
}

// FrameType implements Payload.
func (ConfigUpdate) FrameType() string { return "config.update" }

// LLMKey is the key for the model.
type LLMKey struct {
	KeyID  string `json:"keyId"`
	Secret string `json:"secret"`
}

// ConfigAck answers ConfigUpdate.
type ConfigAck struct {
	ConfigID string `json:"configId"`
	Status   string `json:"status"`
	LLMKeyID string `json:"llmKeyId,omitempty"`
}

// FrameType implements Payload.
func (ConfigAck) FrameType() string { return "config.ack" }
