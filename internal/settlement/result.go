package settlement

import "github.com/assay/assay/internal/settlement/jsvalue"

// The branches, by how the turn ended.
const (
	BranchCompleted = "provider_completed_observed_before_stop"
	BranchCancelled = "provider_cancelled_or_interrupted"
)

// A Result is what settled evidence proves, in the format's own shape.
type Result struct {
	Schema                               string           `json:"schema"`
	Branch                               string           `json:"branch"`
	ProviderCancellationTerminalObserved bool             `json:"providerCancellationTerminalObserved"`
	RunID                                ID               `json:"runId"`
	SessionID                            ID               `json:"sessionId"`
	TurnID                               ID               `json:"turnId"`
	ToolCallID                           ID               `json:"toolCallId"`
	RequestID                            ID               `json:"requestId"`
	PreStop                              jsvalue.Value    `json:"preStop"`
	StopDispatchMonotonicNs              string           `json:"stopDispatchMonotonicNs"`
	StopAcknowledgement                  jsvalue.Value    `json:"stopAcknowledgement"`
	ProviderTerminal                     ProviderTerminal `json:"providerTerminal"`
	RunStop                              RunStop          `json:"runStop"`
}

// ProviderTerminal is the terminal row, and the places of the rows before it.
type ProviderTerminal struct {
	EventType                string `json:"eventType"`
	SourceSeq                int64  `json:"sourceSeq"`
	RowSHA256                string `json:"rowSha256"`
	EmittedAtMs              int64  `json:"emittedAtMs"`
	RowCreatedAtMs           int64  `json:"rowCreatedAtMs"`
	NormalizedSessionID      ID     `json:"normalizedSessionId"`
	SourceInstanceID         ID     `json:"sourceInstanceId"`
	RequestSourceSeq         int64  `json:"requestSourceSeq"`
	ResolvedSourceSeq        int64  `json:"resolvedSourceSeq"`
	DeliveredSourceSeq       int64  `json:"deliveredSourceSeq"`
	FailedNoticeSourceSeq    int64  `json:"failedNoticeSourceSeq"`
	FailedToolSourceSeq      int64  `json:"failedToolSourceSeq"`
	FailedToolRowSHA256      string `json:"failedToolRowSha256"`
	FailedToolRowCreatedAtMs int64  `json:"failedToolRowCreatedAtMs"`
}

// RunStop is the controller's record of Stop.
type RunStop struct {
	CompanyID              ID     `json:"companyId"`
	IssueID                ID     `json:"issueId"`
	Scope                  string `json:"scope"`
	Status                 string `json:"status"`
	IssueStatus            string `json:"issueStatus"`
	IntentID               ID     `json:"intentId"`
	IntentAuditID          ID     `json:"intentAuditId"`
	AcknowledgementAuditID ID     `json:"acknowledgementAuditId"`
	RequestedAtMs          int64  `json:"requestedAtMs"`
	RecordedAtMs           int64  `json:"recordedAtMs"`
	AcknowledgedAtMs       int64  `json:"acknowledgedAtMs"`
	FinishedAtMs           int64  `json:"finishedAtMs"`
	// IncompleteRecovery is nil unless the issue is blocked.
	IncompleteRecovery *Recovery `json:"incompleteRecovery,omitempty"`
}

// Recovery is the retry that a blocked issue waits for.
type Recovery struct {
	RowSeq          int64  `json:"rowSeq"`
	RowSHA256       string `json:"rowSha256"`
	NextAttemptAtMs int64  `json:"nextAttemptAtMs"`
	ActionID        ID     `json:"actionId"`
}

func (b *bundle) result() *Result {
	branch := BranchCancelled
	if b.completed() {
		branch = BranchCompleted
	}
	return &Result{
		Schema: resultSchemaStem + supportedVersion, Branch: branch, ProviderCancellationTerminalObserved: !b.completed(),
		RunID: b.runID.id(), SessionID: b.request.at("sessionId").id(), TurnID: b.request.at("turnId").id(),
		ToolCallID: b.request.at("toolCallId").id(), RequestID: b.request.at("requestId").id(),
		PreStop: b.preStop.Value, StopDispatchMonotonicNs: b.dispatch.text(), StopAcknowledgement: b.acknowledgement.Value,
		ProviderTerminal: b.providerTerminal(), RunStop: b.runStop(),
	}
}

func (b *bundle) providerTerminal() ProviderTerminal {
	terminal, execution := b.terminal.row(), b.execution.row()
	return ProviderTerminal{
		EventType: terminal.eventType, SourceSeq: terminal.sourceSeq().int(), RowSHA256: terminal.Digest(),
		EmittedAtMs: terminal.envelope().at("emittedAt").ms(), RowCreatedAtMs: terminal.at("createdAt").ms(),
		NormalizedSessionID:      terminal.envelope().at("normalizedSessionId").id(),
		SourceInstanceID:         terminal.envelope().at("sourceInstanceId").id(),
		RequestSourceSeq:         b.asked.row().sourceSeq().int(),
		ResolvedSourceSeq:        b.resolution.row().sourceSeq().int(),
		DeliveredSourceSeq:       b.delivered.row().sourceSeq().int(),
		FailedNoticeSourceSeq:    b.failure.row().sourceSeq().int(),
		FailedToolSourceSeq:      execution.sourceSeq().int(),
		FailedToolRowSHA256:      execution.Digest(),
		FailedToolRowCreatedAtMs: execution.at("createdAt").ms(),
	}
}

func (b *bundle) runStop() RunStop {
	stop := RunStop{
		CompanyID: b.companyID.id(), IssueID: b.issueID.id(), Scope: b.stop.at("scope").text(),
		Status: b.run.at("status").text(), IssueStatus: b.issue.at("status").text(),
		IntentID: b.stop.at("intentId").id(), IntentAuditID: b.stop.at("intentAuditId").id(),
		AcknowledgementAuditID: b.stop.at("acknowledgementAuditId").id(),
		RequestedAtMs:          b.requestedAt().ms(), RecordedAtMs: b.stop.at("recordedAt").ms(),
		AcknowledgedAtMs: b.stop.at("acknowledgedAt").ms(), FinishedAtMs: b.run.at("finishedAt").ms(),
	}
	if b.blocked() {
		retry := b.retry.row()
		stop.IncompleteRecovery = &Recovery{
			retry.at("seq").int(), retry.Digest(), nextAttempt(retry).ms(), b.issue.at("activeRecoveryAction", "id").id(),
		}
	}
	return stop
}
