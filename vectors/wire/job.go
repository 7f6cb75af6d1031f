package wire

// JobAssign gives the agent a job.
type JobAssign struct {
	JobID   string     `json:"jobId"`
	Kind    string     `json:"kind"`
	Request JobRequest `json:"request"`
	LLM     JobLLM     `json:"llm"`
	Repo    *Repo      `json:"repo,omitempty"`
}

// FrameType implements Payload.
func (JobAssign) FrameType() string { return "job.assign" }

// JobRequest is what the user asked for.
type JobRequest struct {
	Text string `json:"text"`
}

// JobLLM names the model of a job.
type JobLLM struct {
	Alias string `json:"alias"`
}

// Repo names the branch that a job works on.
type Repo struct {
	Provider string `json:"provider"`
	Org      string `json:"org"`
	Repo     string `json:"repo"`
	Branch   string `json:"branch"`
}

// JobAccept promises a JobResult.
type JobAccept struct {
	JobID string `json:"jobId"`
}

// FrameType implements Payload.
func (JobAccept) FrameType() string { return "job.accept" }

// JobReject turns a job down.
type JobReject struct {
	JobID  string `json:"jobId"`
	Reason string `json:"reason"`
}

// FrameType implements Payload.
func (JobReject) FrameType() string { return "job.reject" }

// JobCancel asks for a job to be stopped.
type JobCancel struct {
	JobID  string `json:"jobId"`
	Reason string `json:"reason,omitempty"`
}

// FrameType implements Payload.
func (JobCancel) FrameType() string { return "job.cancel" }

// JobEvent reports progress. It has no field for content.
type JobEvent struct {
	JobID        string `json:"jobId"`
	State        string `json:"state"`
	Phase        string `json:"phase,omitempty"`
	Iteration    int    `json:"iteration,omitempty"`
	FilesRead    int    `json:"filesRead,omitempty"`
	FilesChanged int    `json:"filesChanged,omitempty"`
	ErrorCode    string `json:"errorCode,omitempty"`
}

// FrameType implements Payload.
func (JobEvent) FrameType() string { return "job.event" }

// JobResult ends a job.
type JobResult struct {
	JobID             string `json:"jobId"`
	Outcome           string `json:"outcome"`
	PRURL             string `json:"prUrl,omitempty"`
	FilesChangedCount int    `json:"filesChangedCount,omitempty"`
	ErrorCode         string `json:"errorCode,omitempty"`
}

// FrameType implements Payload.
func (JobResult) FrameType() string { return "job.result" }

// JobResultAck lets the agent forget a result.
type JobResultAck struct {
	JobID string `json:"jobId"`
}

// FrameType implements Payload.
func (JobResultAck) FrameType() string { return "job.result.ack" }

// AuditEvent records an action.
type AuditEvent struct {
	Action  string `json:"action"`
	Outcome string `json:"outcome"`
	JobID   string `json:"jobId,omitempty"`
}

// FrameType implements Payload.
func (AuditEvent) FrameType() string { return "audit.event" }

// ApprovalRequest asks a person to approve an action of a job.
type ApprovalRequest struct {
	ApprovalID  string `json:"approvalId"`
	JobID       string `json:"jobId"`
	ActionType  string `json:"actionType"`
	ToolName    string `json:"toolName"`
	RequestHash string `json:"requestHash"`
	Summary     string `json:"summary"`
}

// FrameType implements Payload.
func (ApprovalRequest) FrameType() string { return "approval.request" }

// ApprovalDecision answers ApprovalRequest.
type ApprovalDecision struct {
	ApprovalID string `json:"approvalId"`
	JobID      string `json:"jobId"`
	Decision   string `json:"decision"`
	// Token comes with an approval: ApprovalClaims and their Ed25519 signature, each in base64url, joined by a dot.
	Token string `json:"token,omitempty"`
}

// FrameType implements Payload.
func (ApprovalDecision) FrameType() string { return "approval.decision" }

// ApprovalClaims are what an approval token signs.
type ApprovalClaims struct {
	KeyID       string `json:"keyId"`
	TenantID    string `json:"tenantId"`
	WorkspaceID string `json:"workspaceId"`
	JobID       string `json:"jobId"`
	ApprovalID  string `json:"approvalId"`
	RequestHash string `json:"requestHash"`
	// ExpiresAt is in seconds since 1970.
	ExpiresAt int64 `json:"exp"`
}

// PolicyCheck asks whether an action may go ahead.
type PolicyCheck struct {
	CheckID string `json:"checkId"`
	Action  string `json:"action"`
	// Resource is the id of the job or of the delivery.
	Resource string `json:"resource"`
}

// FrameType implements Payload.
func (PolicyCheck) FrameType() string { return "policy.check" }

// PolicyDecision answers PolicyCheck.
type PolicyDecision struct {
	CheckID  string `json:"checkId"`
	Decision string `json:"decision"`
	Reason   string `json:"reason,omitempty"`
}

// FrameType implements Payload.
func (PolicyDecision) FrameType() string { return "policy.decision" }
