package controller

import (
	"fmt"

	"github.com/google/uuid"
)

type issue struct {
	ID        string `json:"id"`
	CompanyID string `json:"companyId"`
	Status    string `json:"status"`
}

type run struct {
	ID               string     `json:"id"`
	CompanyID        string     `json:"companyId"`
	NativeIssueID    string     `json:"nativeIssueId"`
	RuntimeMode      string     `json:"runtimeMode"`
	Status           string     `json:"status"`
	ProcessPID       int        `json:"processPid,omitempty"`
	ProcessGroupID   int        `json:"processGroupId,omitempty"`
	ProcessStartedAt string     `json:"processStartedAt"`
	FinishedAt       string     `json:"finishedAt,omitempty"`
	Result           *runResult `json:"resultJson"`
}

type runResult struct {
	ActorType    string `json:"cancelledByActorType"`
	UserID       string `json:"cancelledByUserId"`
	Cancellation struct {
		Source    string `json:"source"`
		Expected  bool   `json:"expected"`
		Initiator struct {
			Type string `json:"type"`
			ID   string `json:"id"`
		} `json:"initiator"`
	} `json:"cancellation"`
	Startup struct {
		RequestedAt           string `json:"requestedAt"`
		BeforeNativeSelection bool   `json:"beforeNativeSelection"`
	} `json:"startupCancellation"`
	Stop stopRecord `json:"nativeCancellation"`
}

type stopRecord struct {
	Schema                 string   `json:"schema"`
	CompanyID              string   `json:"companyId"`
	RunID                  string   `json:"runId"`
	IssueID                string   `json:"issueId"`
	Scope                  string   `json:"scope"`
	Dispatched             bool     `json:"dispatched"`
	DispatchState          string   `json:"dispatchState"`
	ReasonCode             string   `json:"reasonCode"`
	Effects                []string `json:"effects"`
	IntentID               string   `json:"intentId"`
	IntentAuditID          string   `json:"intentAuditId"`
	AcknowledgementAuditID string   `json:"acknowledgementAuditId"`
	RecordedAt             string   `json:"recordedAt"`
	AcknowledgedAt         string   `json:"acknowledgedAt"`
}

// cancel records an operator's Stop. A caller with no credentials is the local board user.
func (r *run) cancel() {
	const actor, user = "user", "local-board"
	at := now()
	result := &runResult{ActorType: actor, UserID: user, Stop: stopRecord{
		Schema: "paperclip.native-cancellation.v1", CompanyID: r.CompanyID, RunID: r.ID, IssueID: r.NativeIssueID,
		Scope: "run", Dispatched: true, DispatchState: "acknowledged", ReasonCode: "cancellation_run_only",
		Effects: []string{"release_run_resources"}, IntentID: "native-cancellation:" + uuid.NewString(),
		IntentAuditID: uuid.NewString(), AcknowledgementAuditID: uuid.NewString(), RecordedAt: at, AcknowledgedAt: at,
	}}
	result.Cancellation.Source, result.Cancellation.Expected = "operator", true
	result.Cancellation.Initiator.Type, result.Cancellation.Initiator.ID = actor, user
	result.Startup.RequestedAt = at
	r.Status, r.FinishedAt, r.Result = "cancelled", at, result
}

type row struct {
	Seq       int    `json:"seq"`
	CompanyID string `json:"companyId"`
	RunID     string `json:"runId"`
	EventType string `json:"eventType"`
	CreatedAt string `json:"createdAt"`
	Payload   struct {
		Envelope envelope `json:"prpEvent"`
	} `json:"payload"`
}

type envelope struct {
	Schema     string  `json:"schema"`
	SourceKind string  `json:"sourceKind"`
	EventType  string  `json:"eventType"`
	RunID      string  `json:"runId"`
	TurnID     string  `json:"turnId"`
	SessionID  string  `json:"normalizedSessionId"`
	InstanceID string  `json:"sourceInstanceId"`
	SourceSeq  int     `json:"sourceSeq"`
	EventID    string  `json:"sourceEventId"`
	EmittedAt  string  `json:"emittedAt"`
	Payload    payload `json:"payload"`
}

// A payload has the fields of every type of event. Each uses a few.
type payload struct {
	Schema      string          `json:"schema,omitempty"`
	Category    string          `json:"category,omitempty"`
	Scope       string          `json:"scope,omitempty"`
	Provenance  *provenance     `json:"provenance,omitempty"`
	Details     []detail        `json:"details,omitempty"`
	Request     *runtimeRequest `json:"request,omitempty"`
	RequestID   string          `json:"requestId,omitempty"`
	TurnID      string          `json:"turnId,omitempty"`
	RequestKind string          `json:"requestKind,omitempty"`
	Action      string          `json:"action,omitempty"`
	ExecutionID string          `json:"executionId,omitempty"`
	Operation   string          `json:"operation,omitempty"`
	Status      string          `json:"status,omitempty"`
	Error       string          `json:"error,omitempty"`
}

type provenance struct {
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId"`
	EventType string `json:"eventType"`
	Method    string `json:"method"`
}

type detail struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type runtimeRequest struct {
	RequestID   string `json:"requestId"`
	RequestKind string `json:"requestKind"`
	Origin      struct {
		Method string `json:"method"`
	} `json:"origin"`
}

func (c *Controller) emit(eventType string, p payload) {
	r := row{Seq: len(c.rows) + 1, CompanyID: c.run.CompanyID, RunID: c.run.ID, EventType: eventType, CreatedAt: now()}
	r.Payload.Envelope = envelope{
		Schema: "paperclip.prp.event.v1", SourceKind: "runner", EventType: eventType, RunID: c.run.ID, TurnID: c.turn,
		SessionID: c.exchange.session, InstanceID: c.instance, SourceSeq: r.Seq,
		EventID: fmt.Sprintf("%s:%s:%d", c.instance, c.run.ID, r.Seq), EmittedAt: r.CreatedAt, Payload: p,
	}
	c.rows = append(c.rows, r)
}

// notice leaves out the details that have no value.
func (c *Controller) notice(stage, method, callID string, details ...detail) {
	p := payload{
		Schema: "paperclip.provider.notice.v1", Category: "copilot_tool_evidence_v1", Scope: "turn",
		Provenance: &provenance{c.exchange.session, c.turn, stage, method},
		Details:    []detail{{"stage", stage}, {"toolCallId", callID}},
	}
	for _, d := range details {
		if d.Value != "" {
			p.Details = append(p.Details, d)
		}
	}
	c.emit("provider.notice.recorded", p)
}
