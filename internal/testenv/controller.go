package testenv

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// An Object is JSON that a test is free to bend.
type Object = map[string]any

// The ids are "issue", "company", "run" and "turn". The request's needs escaping in a URL.
const (
	requestID  = "ask/1"
	DeniedFile = "notes.txt"
	EventTime  = "2026-01-02T03:04:05.000Z"
)

// A Controller is a settlement controller that plays one denied edit, and a test may change any part of it.
// It is an http.Handler. Its hooks run under its lock, before the answer.
type Controller struct {
	sync.Mutex
	Issue, Run Object
	// Rows are served now; the others are added by the decline and by Stop.
	Rows, AfterDecline, AfterStop []Object
	// Stopped is merged into Run by Stop.
	Stopped Object
	// OnLoad runs as each load begins.
	OnLoad func()
	// Intercept answers a request itself by returning true. The request is counted all the same.
	Intercept func(http.ResponseWriter, *http.Request) bool

	Loads int
	// Declines and Stops hold the bodies received.
	Declines, Stops []string
}

// NewController returns a run that is asking, and whose turn completes by itself once it is declined.
func NewController() *Controller {
	return &Controller{
		Issue: Object{"id": "issue", "companyId": "company", "status": "in_progress"},
		Run:   Object{"id": "run", "companyId": "company", "nativeIssueId": "issue", "runtimeMode": "native", "status": "running"},
		Rows:  []Object{RequestCreated(1, requestID), PermissionNotice("edit", DeniedFile, "true")},
		AfterDecline: []Object{
			EventRow(3, "runtime_request.resolved", Object{"requestId": requestID, "turnId": "turn", "requestKind": "permission_approval", "action": "decline"}),
			notice(4, "permission_delivered", "session/request_permission", "requestId", requestID, "outcome", "reject_once"),
			notice(5, "tool", "session/update", "status", "failed"),
			EventRow(6, "tool.execution.completed", Object{"schema": "paperclip.tool.execution.v1", "executionId": "call", "operation": "edit", "status": "failed"}),
			TurnEnded("completed"),
		},
		Stopped: Object{"status": "cancelled", "finishedAt": EventTime, "resultJson": Object{
			"cancelledByActorType": "user", "cancelledByUserId": "local-board",
			"cancellation":        Object{"source": "operator", "expected": true, "initiator": Object{"type": "user", "id": "local-board"}},
			"startupCancellation": Object{"requestedAt": EventTime, "beforeNativeSelection": false},
			"nativeCancellation": Object{
				"schema": "paperclip.native-cancellation.v1", "companyId": "company", "runId": "run", "issueId": "issue", "scope": "run",
				"dispatched": true, "dispatchState": "acknowledged", "reasonCode": "cancellation_run_only", "effects": []string{"release_run_resources"},
				"intentId":      "native-cancellation:00000000-0000-4000-8000-000000000001",
				"intentAuditId": "audit-1", "acknowledgementAuditId": "audit-2", "recordedAt": EventTime, "acknowledgedAt": EventTime,
			},
		}},
	}
}

// EventRow is an event of the run's one stream.
func EventRow(seq int, eventType string, payload Object) Object {
	return Object{"seq": seq, "companyId": "company", "runId": "run", "eventType": eventType, "createdAt": EventTime, "payload": Object{"prpEvent": Object{
		"schema": "paperclip.prp.event.v1", "sourceKind": "runner", "eventType": eventType, "runId": "run", "turnId": "turn",
		"normalizedSessionId": "stream", "sourceInstanceId": "runner", "sourceSeq": seq, "sourceEventId": fmt.Sprint("runner:run:", seq),
		"emittedAt": EventTime, "payload": payload,
	}}}
}

// RequestCreated opens a request for permission.
func RequestCreated(seq int, id string) Object {
	return EventRow(seq, "runtime_request.created", Object{"request": Object{
		"requestId": id, "requestKind": "permission_approval", "origin": Object{"method": "session/request_permission"},
	}})
}

// PermissionNotice is the notice of the request.
func PermissionNotice(operation, target, declineOffered string) Object {
	return notice(2, "permission_requested", "session/request_permission",
		"requestId", requestID, "operation", operation, "target", target, "declineOffered", declineOffered)
}

// TurnEnded ends the turn.
func TurnEnded(status string) Object { return EventRow(7, "turn."+status, Object{"status": status}) }

func notice(seq int, stage, method string, pairs ...string) Object {
	var details []Object
	for pair := range slices.Chunk(append(pairs, "stage", stage, "toolCallId", "call"), 2) {
		details = append(details, Object{"name": pair[0], "value": pair[1]})
	}
	return EventRow(seq, "provider.notice.recorded", Object{
		"schema": "paperclip.provider.notice.v1", "category": "copilot_tool_evidence_v1", "scope": "turn", "details": details,
		"provenance": Object{"sessionId": "session", "turnId": "turn", "eventType": stage, "method": method},
	})
}

// SetMember changes the member at a dotted path.
func SetMember(in Object, path string, value any) {
	if first, rest, deeper := strings.Cut(path, "."); deeper {
		SetMember(in[first].(Object), rest, value)
	} else {
		in[path] = value
	}
}

func (c *Controller) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short body shows in Declines or Stops
	c.Lock()
	defer c.Unlock()
	var answer any
	switch r.Method + " " + r.URL.EscapedPath() {
	case "GET /api/issues/issue":
		if c.Loads++; c.OnLoad != nil {
			c.OnLoad()
		}
		answer = c.Issue
	case "GET /api/companies/company/heartbeat-runs":
		answer = []Object{c.Run}
	case "GET /api/heartbeat-runs/run":
		answer = c.Run
	case "GET /api/heartbeat-runs/run/events":
		after, _ := strconv.Atoi(r.FormValue("afterSeq"))
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		rows := slices.DeleteFunc(append([]Object{}, c.Rows...), func(row Object) bool { return row["seq"].(int) <= after })
		answer = rows[:min(limit, len(rows))]
	case "POST /api/heartbeat-runs/run/runtime-requests/ask%2F1/resolve":
		c.Declines, c.Rows = append(c.Declines, string(body)), append(c.Rows, c.AfterDecline...)
		answer = Object{}
	case "POST /api/heartbeat-runs/run/cancel":
		c.Stops, c.Rows = append(c.Stops, string(body)), append(c.Rows, c.AfterStop...)
		maps.Copy(c.Run, c.Stopped)
		answer = c.Run
	}
	switch {
	case c.Intercept != nil && c.Intercept(w, r):
	case answer == nil:
		http.NotFound(w, r)
	default:
		_ = json.NewEncoder(w).Encode(answer) // the client reports an answer that is cut short
	}
}
