package settlement

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// each sets every one of some fields in turn.
func each(set func(string, any) change, prefix, keys string, value any) (changes []change) {
	for key := range strings.FieldsSeq(keys) {
		changes = append(changes, set(prefix+key, value))
	}
	return changes
}

func values(set func(string, any) change, path string, values ...any) (changes []change) {
	for _, value := range values {
		changes = append(changes, set(path, value))
	}
	return changes
}

func and(changes ...change) []change { return changes }

func setBystander(path string, v any) change    { return bystander(set(rowExtra+path, v)) }
func detailBystander(name string, v any) change { return bystander(detail(rowExtra, name, v)) }
func setBlocked(path string, v any) change      { return blocked(set(path, v)) }
func lateBlocked(path string, v any) change     { return blocked(late(path, v)) }

func padTo(events int) change {
	return func(d *draft) { set("events", append(d.get("events").([]any), make([]any, events-6)...))(d) }
}

func semantic(changes ...change) change {
	hash := strings.Repeat("a", 64)
	return bystander(detail(rowExtra, "semanticOperationId", "op:1"), detail(rowExtra, "semanticOutcome", "error"),
		detail(rowExtra, "semanticCallIdentitySha256", hash), detail(rowExtra, "semanticInputSha256", hash),
		detail(rowExtra, "semanticResultSha256", hash), detail(rowExtra, "semanticNormalizedInputSha256", "null"), all(changes...))
}

// breaches holds, by rule number, groups of changes that each break that rule and no other.
var breaches = map[int][][]change{
	1: {and(padTo(MaxEvents + 1))},
	2: {each(set, "", "run.id run.nativeIssueId run.companyId request.runId issue.id issue.companyId run issue", "foreign"), and(set("request.runId", absent{}))},
	3: {each(set, "run.", "status runtimeMode", "succeeded")},
	4: {values(set, "issue.status", "done", nil)},
	5: {
		each(set, stop, "schema runId companyId issueId scope dispatchState reasonCode effects", nil),
		and(set(outcome+"nativeCancellation", absent{}), set(stop+"effects.1", "more"), set(stop+"effects", "release_run_resources")),
	},
	6: {values(set, stop+"dispatched", nil, "true", 1), and(all(ending(turnCancelled), set(stop+"dispatched", false)))},
	7: {
		each(set, stop, "intentId intentAuditId acknowledgementAuditId", nil),
		values(set, stop+"intentAuditId", "", "a\x7f", "a[REDACTED]", strings.Repeat("😀", 120)+"a"),
		and(all(each(set, stop, "intentAuditId acknowledgementAuditId", "same")...), set(stop+"intentId", "native-cancellation:E19A4C73-05f8-4d26-8b9e-7a3c60d2f1b5")),
	},
	8: {each(set, outcome, `cancelledByActorType cancelledByUserId cancellation.initiator.type cancellation.initiator.id
		cancellation.source cancellation.expected startupCancellation.beforeNativeSelection cancellation`, absent{})},
	9: {
		each(set, outcome, "startupCancellation.requestedAt nativeCancellation.recordedAt nativeCancellation.acknowledgedAt", "2026-11-12T09:41:21Z"),
		values(set, "run.finishedAt", nil, "2027-01-01T00:00:00+00:00", "2027-01-01T00Z", "2027-01-32T00:00Z", "2027-01-01T00:00:00z"),
		and(set(outcome+"startupCancellation.requestedAt", "1969-12-31T23:59:59.999Z")),
	},
	10: {
		each(late, "stopAcknowledgement.", `schema companyId runId issueId callerUserId fixtureCorrelationId dispatchMonotonicNs
			intentId intentAuditId acknowledgementAuditId responseMetadataSha256`, absent{}),
		each(late, "", "stopAcknowledgement stopAcknowledgement.extra "+stop+"extra "+outcome+"cancellation.reason", nil),
	},
	11: {each(setBystander, env, "schema sourceKind runId eventType emittedAt payload.schema payload.scope", "foreign"), values(setBystander, ".seq", "9", 1.5, 1<<53)},
	12: {each(setBystander, provenance, "sessionId turnId eventType method", ""), and(setBystander(env+"turnId", "foreign"))},
	13: {
		values(detailBystander, "target", 1, "[REDACTED]", strings.Repeat("😀", 513)),
		values(setBystander, body+"details.4", nil, object{"name": "Mode", "value": "sync"}, object{"name": "operation", "value": "edit"}),
		and(semantic(crowded)),
	},
	14: {
		each(detailBystander, "", `stage toolCallId requestId commandToolCallId status operation outcome mode shellState declineOffered
			detach target commandSha256 readTargetSha256 shellId exitCode`, ""),
		each(detailBystander, "", "stage toolCallId", absent{}),
		values(detailBystander, "target", "/a", "a//b", "a/..", "./a", `a\b`, "c:a", "a\n"),
		and(detailBystander("stage", "evidence_incomplete"), detailBystander("exitCode", "12345678901"), detailBystander("semanticOutcome", "error"),
			semantic(detail(rowExtra, "status", "pending")), semantic(detail(rowExtra, "semanticInputSha256", "null"))),
	},
	15: {each(set, "request.", "operation sessionId turnId toolCallId requestId", absent{})},
	16: {and(again(rowAsked), set(rowAsked, absent{}), set("request.seq", "205"), detail(rowAsked, "requestId", "other"))},
	17: {and(again(rowDelivered), set(rowDelivered, absent{}), detail(rowDelivered, "requestId", absent{}), detail(rowDelivered, "outcome", "allow_once"))},
	18: {and(again(rowFailure), detail(rowFailure, "status", "completed"), set(rowFailure+provenance+"sessionId", "foreign"))},
	19: {values(set, rowExtra, object{"seq": 205}, object{"seq": 245}, raw(`{"seq":265.0}`))},
	20: {
		each(set, rowResolution+body, "requestId turnId requestKind action", "accept"),
		and(again(rowResolution), all(each(set, rowResolution, ".eventType "+env+"eventType", "runtime_request.expired")...)),
	},
	21: {each(set, rowExecution+body, "schema executionId operation status", "completed"), and(again(rowExecution))},
	22: {
		each(set, rowExecution+".", "runId companyId seq createdAt", "foreign"),
		each(set, rowResolution+env, "schema sourceKind eventType runId turnId sourceSeq sourceEventId emittedAt", "foreign"),
		and(sourceSeq(rowAsked, 0), set(rowAsked+env+"normalizedSessionId", ""), set(rowAsked+env+"emittedAt", "Nov 12 2026")),
	},
	23: {and(set(rowFailure+env+"normalizedSessionId", "foreign"), all(set(rowExecution+env+"sourceInstanceId", "foreign"), sourceSeq(rowExecution, 28)))},
	24: {and(sourceSeq(rowResolution, 20), sourceSeq(rowResolution, 25), sourceSeq(rowFailure, 24), set(rowExecution+".seq", 264))},
	25: {and(set(rowTerminal, absent{}), again(rowTerminal), ending(turnFailed), set(rowTerminal+".payload", object{}),
		set(rowExtra, raw(`{"eventType":"turn.failed","payload":{"prpEvent":null}}`)))},
	26: {
		each(set, rowTerminal+env, "runId turnId normalizedSessionId sourceInstanceId eventType sourceEventId payload.status", "foreign"),
		and(set(rowTerminal+body+"error", false), sourceSeq(rowTerminal, 28), set(rowTerminal+".seq", 264), set(rowTerminal+".payload.prpEvent", nil)),
	},
	27: {
		each(set, "preStop.", "schema companyId runId sessionId turnId toolCallId requestId normalizedSessionId sourceInstanceId cancellationRequestId", "foreign"),
		and(late("preStop", nil)),
	},
	28: {each(late, "", "preStop.failedToolSourceSeq preStop.failedToolRowSha256 "+rowExecution+".unknown", "28")},
	29: {each(late, "preStop.terminal.", "eventType sourceSeq rowSha256", "34"), values(late, "preStop.terminal", absent{}, false)},
	30: {and(late("preStop.terminal", nil))},
	31: {
		values(set, "stopDispatchMonotonicNs", "81234500100000", "81234547300000", "9", "081234500900000", 81234500900000, absent{}),
		values(set, "stopAcknowledgement.apiResponseObservedMonotonicNs", strings.Repeat("9", 31), absent{}),
		and(set("preStop.apiReadCompletedMonotonicNs", []any{"1"})),
	},
	33: {
		each(setBlocked, rowExtra+".", "runId companyId seq eventType", "foreign"),
		each(setBlocked, rowExtra+".payload.", "retryReasonCode fallbackSuppressed attempt nextAttemptAt", "1"),
		each(setBlocked, rowExtra+".payload.failureDetail.", "originalFailureCode recoveryMode checkpointExists providerSessionEstablished", false),
		and(blocked(ending(turnCancelled)), setBlocked(rowExtra+".seq", 345), blocked(func(d *draft) { set("events.7", d.get(rowExtra))(d) })),
	},
	34: {each(lateBlocked, "preStop.incompleteRecovery", ".rowSeq .rowSha256 .nextAttemptAtMs .extra", 1), and(lateBlocked("preStop.incompleteRecovery", absent{}))},
	35: {
		each(setBlocked, action, "id companyId sourceIssueId kind status cause wakePolicy.kind wakePolicy.runId wakePolicy.notBefore", ""),
		and(setBlocked(action+"wakePolicy.notBefore", "2026-11-12T09:42:00.001Z"), setBlocked("issue.activeRecoveryAction", nil)),
	},
}

// crowded brings a notice with the semantic details to 21 valid ones.
func crowded(d *draft) {
	hash := "sha256:" + strings.Repeat("a", 64)
	for name, value := range map[string]string{
		"requestId": "a", "commandToolCallId": "a", "outcome": "cancel", "mode": "sync", "shellState": "started", "detach": "true",
		"target": "a/b", "commandSha256": hash, "readTargetSha256": hash, "shellId": "a", "exitCode": "-07",
	} {
		detail(rowExtra, name, value)(d)
	}
}

func TestEachRuleAloneRejects(t *testing.T) {
	for _, rule := range rules {
		changes := slices.Concat(breaches[rule.number]...)
		if len(changes) == 0 && rule.check != nil {
			t.Errorf("nothing breaks %s", rule.id())
		}
		for i, c := range changes {
			t.Run(fmt.Sprint(rule.id(), "/", i), func(t *testing.T) {
				verdict := Judge(changed(c))
				if verdict.Settled() || slices.ContainsFunc(verdict.Broken, func(b Broken) bool { return b.Rule != rule.id() }) {
					t.Errorf("settled: %v; %v", verdict.Settled(), verdict.Broken)
				}
			})
		}
	}
}

func TestWhatTheRulesTolerate(t *testing.T) {
	const huge = "10000000000000000000000000000"
	for name, c := range map[string]change{
		"32: unordered event times": all(set(rowAsked+".createdAt", "2030-01-01T00:00Z"), set(rowAsked+env+"emittedAt", "2030-02-30T24:00:00Z"),
			set(rowTerminal+".createdAt", "1970-01-01T00:00Z"), set(rowTerminal+env+"emittedAt", "2020-01-01T00:00:00.123456Z")),
		"the most events":          padTo(MaxEvents),
		"rows in reverse":          func(d *draft) { slices.Reverse(d.get("events").([]any)) },
		"stray rows":               all(set(rowExtra, 7), set("events.7", "x"), set("events.8", []any{})),
		"an old-style summary":     set(rowExtra, raw(`{"eventType":"turn.failed","payload":{}}`)),
		"another category":         bystander(set(rowExtra+body+"category", "other"), set(rowExtra+body+"details", nil)),
		"a legacy date":            setBystander(env+"emittedAt", "Thu, 12 Nov 1960 9:41 PM EST"),
		"twenty details":           semantic(crowded, detail(rowExtra, "mode", absent{})),
		"a pending notice":         all(again(rowFailure), detail(rowExtra, "status", "pending")),
		"a shared seq elsewhere":   set(rowExtra, object{"seq": 225}),
		"terminal seq before tool": set(rowTerminal+".seq", 266),
		"no error member":          set(rowTerminal+body+"error", absent{}),
		"an integral float":        set(rowExecution+env+"sourceSeq", raw("2.80e1")),
		"an id of 240 units":       set(stop+"intentAuditId", strings.Repeat("😀", 120)),
		"needless dispatch":        set(stop+"dispatched", false),
		"a blocked issue":          blocked(),
		"an unblocked retry":       blocked(set("issue.status", "in_progress"), late("preStop.incompleteRecovery", 1)),
		"unknown fields":           all(set(rowTerminal+".é", raw(`["\ud800",1e21]`)), late("preStop.terminal.extra", 1), late(outcome+"stopReason", 1)),
		"clocks of 30 digits": all(set("preStop.apiReadCompletedMonotonicNs", "9"), set("stopDispatchMonotonicNs", huge+"0"),
			set("stopAcknowledgement.apiResponseObservedMonotonicNs", huge+"1")),
	} {
		if verdict := Judge(changed(c)); !verdict.Settled() {
			t.Errorf("%s: %v", name, verdict.Broken)
		}
	}
}
