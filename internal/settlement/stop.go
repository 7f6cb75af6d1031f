package settlement

import (
	"fmt"

	"github.com/assay/assay/internal/settlement/jsvalue"
)

const operator = "local-board"

type members = map[string]jsvalue.Value

func eventCount(b *bundle, r *report) {
	if len(b.rows) > MaxEvents {
		r.add("events", fmt.Sprintf("at most %d", MaxEvents), fmt.Sprint(len(b.rows)))
	}
}

func scope(b *bundle, r *report) {
	if hasRun, hasIssue := r.fits(b.run, anObject), r.fits(b.issue, anObject); !hasRun || !hasIssue {
		return
	}
	for _, pair := range [][2]field{
		{b.run.at("id"), b.request.at("runId")},
		{b.run.at("nativeIssueId"), b.issue.at("id")},
		{b.run.at("companyId"), b.issue.at("companyId")},
	} {
		if own, other := pair[0], pair[1]; r.fits(own, anID) && r.fits(other, anID) && !own.Equal(other.Value) {
			r.wrong(own, show(other.Value)+" as in "+other.path())
		}
	}
}

func runCancelled(b *bundle, r *report) {
	if b.run.isObject() {
		r.is(b.run.at("status"), "cancelled")
		r.is(b.run.at("runtimeMode"), "native")
	}
}

func issueStatus(b *bundle, r *report) {
	if b.issue.isObject() {
		r.fits(b.issue.at("status"), oneOf("in_progress", "blocked"))
	}
}

func stopRecord(b *bundle, r *report) {
	if !b.run.isObject() || !r.fits(b.stop, anObject) {
		return
	}
	r.is(b.stop.at("schema"), "paperclip.native-cancellation.v1")
	r.sameID(b.stop.at("runId"), b.runID)
	r.sameID(b.stop.at("companyId"), b.companyID)
	r.sameID(b.stop.at("issueId"), b.issueID)
	r.is(b.stop.at("scope"), "run")
	r.is(b.stop.at("dispatchState"), "acknowledged")
	r.is(b.stop.at("reasonCode"), "cancellation_run_only")
	r.equal(b.stop.at("effects"), jsvalue.Array(jsvalue.String("release_run_resources")))
}

func stopDispatched(b *bundle, r *report) {
	dispatched := b.stop.at("dispatched")
	needless := dispatched.Equal(jsvalue.Bool(false)) && b.preStop.at("terminal", "eventType").text() == turnCompleted
	if b.stop.isObject() && !needless {
		r.equal(dispatched, jsvalue.Bool(true))
	}
}

var anIntent = pattern("native-cancellation: and a uuid in lower case", `native-cancellation:`+uuidPattern)

func stopAudited(b *bundle, r *report) {
	if !b.stop.isObject() {
		return
	}
	r.fits(b.stop.at("intentId"), anIntent)
	intent, answer := b.stop.at("intentAuditId"), b.stop.at("acknowledgementAuditId")
	if r.fits(intent, anID); r.fits(answer, anID) && answer.Equal(intent.Value) {
		r.wrong(answer, "an id other than intentAuditId")
	}
}

func stopCaller(b *bundle, r *report) {
	result := b.run.at("resultJson")
	if !result.isObject() {
		return
	}
	r.is(result.at("cancelledByActorType"), "user")
	r.is(result.at("cancelledByUserId"), operator)
	if cancellation := result.at("cancellation"); r.fits(cancellation, anObject) {
		r.is(cancellation.at("initiator", "type"), "user")
		r.is(cancellation.at("initiator", "id"), operator)
		r.is(cancellation.at("source"), "operator")
		r.equal(cancellation.at("expected"), jsvalue.Bool(true))
	}
	r.equal(result.at("startupCancellation", "beforeNativeSelection"), jsvalue.Bool(false))
}

func (b *bundle) requestedAt() field {
	return b.run.at("resultJson", "startupCancellation", "requestedAt")
}

func stopTimes(b *bundle, r *report) {
	if !b.stop.isObject() {
		return
	}
	var earlier field
	for _, at := range []field{b.requestedAt(), b.stop.at("recordedAt"), b.stop.at("acknowledgedAt"), b.run.at("finishedAt")} {
		if !r.fits(at, aTime) {
			continue
		}
		if at.ms() < earlier.ms() {
			r.wrong(at, fmt.Sprintf("no earlier than %s, %s", earlier.key, show(earlier.Value)))
		}
		earlier = at
	}
}

func acknowledgement(b *bundle, r *report) {
	if b.acknowledgement.Nullish() {
		r.wrong(b.acknowledgement, "an object (the older version v3 has none, and is not supported)")
		return
	}
	if !r.fits(b.acknowledgement, anObject) || !b.stop.isObject() {
		return
	}
	want := b.acknowledge(b.responseObserved().Value)
	// What the bundle lacks cannot be compared, and other rules require each of these.
	for key, v := range want {
		if v.Kind() == jsvalue.KindUndefined {
			want[key] = b.acknowledgement.Get(key)
		}
	}
	r.exactly(b.acknowledgement, jsvalue.Object(want))
}

func (b *bundle) responseObserved() field {
	return b.acknowledgement.at("apiResponseObservedMonotonicNs")
}

func (b *bundle) acknowledge(responseObserved jsvalue.Value) members {
	metadata := members{}
	for _, key := range []string{"id", "companyId", "nativeIssueId", "runtimeMode", "status"} {
		metadata[key] = b.run.Get(key)
	}
	for _, key := range []string{"cancelledByActorType", "cancelledByUserId", "cancellation", "startupCancellation", "nativeCancellation"} {
		metadata[key] = b.run.Get("resultJson", key)
	}
	return members{
		"schema":                         jsvalue.String("paperclip.e2e.copilot-stop-acknowledgement.v1"),
		"companyId":                      b.companyID.Value,
		"runId":                          b.runID.Value,
		"issueId":                        b.issueID.Value,
		"callerUserId":                   jsvalue.String(operator),
		"fixtureCorrelationId":           b.preStop.Get("cancellationRequestId"),
		"dispatchMonotonicNs":            b.dispatch.Value,
		"apiResponseObservedMonotonicNs": responseObserved,
		"intentId":                       b.stop.Get("intentId"),
		"intentAuditId":                  b.stop.Get("intentAuditId"),
		"acknowledgementAuditId":         b.stop.Get("acknowledgementAuditId"),
		"responseMetadataSha256":         jsvalue.String(jsvalue.Object(metadata).Digest()),
	}
}

// Acknowledge builds the bundle's stopAcknowledgement. The evidence's Run is the response to Stop, which
// must already satisfy rules 2, 3 and 5 to 8; an error wraps the Problems.
func Acknowledge(e Evidence, responseObservedNs string) (jsvalue.Value, error) {
	b := read(e)
	problems := append(b.check(2, 3), b.check(5, 8)...)
	problems = append(problems, b.apply(9, func(b *bundle, r *report) { r.fits(b.requestedAt(), aDate) })...)
	if problems != nil {
		return jsvalue.Value{}, fmt.Errorf("the response is no Stop acknowledgement: %w", problems)
	}
	return jsvalue.Object(b.acknowledge(jsvalue.String(responseObservedNs))), nil
}
