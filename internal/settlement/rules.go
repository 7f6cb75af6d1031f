package settlement

import "fmt"

// A Rule is one requirement on a bundle.
type Rule struct {
	// ID is the rule's number in the format and a name, as in "17-delivered".
	ID          string
	Requirement string
}

// Rules returns the rules in order.
func Rules() []Rule {
	all := make([]Rule, len(rules))
	for i, r := range rules {
		all[i] = Rule{r.id(), r.requirement}
	}
	return all
}

type rule struct {
	number            int
	name, requirement string
	// check is nil for a rule that only forbids checking. It passes over what another rule finds missing.
	check func(*bundle, *report)
}

func (r rule) id() string { return fmt.Sprintf("%02d-%s", r.number, r.name) }

var rules = []rule{
	{1, "event-count", "There are at most 20,000 events.", eventCount},
	{2, "scope", "The run is the request's, and belongs to the issue and its company.", scope},
	{3, "run-cancelled", "The run is native and cancelled.", runCancelled},
	{4, "issue-status", "The issue is still in progress, or blocked.", issueStatus},
	{5, "stop-record", "The stop record is an acknowledged cancellation of this run alone.", stopRecord},
	{6, "stop-dispatched", "Stop was dispatched, unless the turn was seen to complete before it.", stopDispatched},
	{7, "stop-audited", "Stop has an intent id and two different audit ids.", stopAudited},
	{8, "stop-caller", "The operator local-board asked for Stop, after the native runtime was selected.", stopCaller},
	{9, "stop-times", "Stop was requested, recorded, acknowledged and finished in that order.", stopTimes},
	{10, "acknowledgement", "The kept acknowledgement is exactly the one that the run implies.", acknowledgement},
	{11, "notice-envelope", "Every evidence notice comes from this run's runner, with a date.", eachNotice(noticeEnvelope)},
	{12, "notice-provenance", "A notice's provenance fits its turn and stage.", eachNotice(noticeProvenance)},
	{13, "notice-details", "A notice has at most 20 details, with known and unique names and short, unredacted values.", eachNotice(noticeDetails)},
	{14, "notice-values", "Each detail has a permitted value, and no notice admits a gap in the evidence.", eachNotice(noticeValues)},
	{15, "request", "The request is for an edit, and names its session, turn, call and request.", requestIsEdit},
	{16, "asked", "Permission for the call was asked once, in the request's row.", aboutRequest(asked)},
	{17, "delivered", "One answer reached the agent, and it was reject_once.", aboutRequest(delivered)},
	{18, "failure-notice", "The agent reported one end of the call, and it was a failure.", aboutRequest(failureNotice)},
	{19, "unique-seq", "No other row shares a seq with those three notices.", uniqueSeq},
	{20, "resolution", "The request was closed once, by a decline.", aboutRequest(resolution)},
	{21, "execution", "The call has one execution row, which is a failed edit.", aboutRequest(execution)},
	{22, "row-form", "Each row of the denial is well formed, and of this company, run and turn.", eachOfDenial(rowForm)},
	{23, "one-stream", "Each comes from the same session and source instance as the asked row.", eachOfDenial(oneStream)},
	{24, "order", "Both counters rise along asked, resolution, delivered, failure notice and execution.", order},
	{25, "one-terminal", "There is one terminal row with an envelope, and the turn did not fail.", oneTerminal},
	{26, "terminal", "The terminal is well formed, in the same stream, without error, and after the failed edit.", terminal},
	{27, "observation", "The observation before Stop is of this request and stream.", observation},
	{28, "observed-execution", "The observation holds the execution row as it is now.", observed(observedExecution)},
	{29, "observed-terminal", "The observation holds the terminal as it is now, or null.", observed(observedTerminal)},
	{30, "completion-before-stop", "A completed turn was seen before Stop was sent.", observed(completionBeforeStop)},
	{31, "clocks", "On the observer's clock, the rows were read, then Stop was sent, then it was answered.", clocks},
	{32, "unordered-times", "Event times come from different clocks, so no order is required of them.", nil},
	{33, "retry-row", "If the issue is blocked, the turn completed and one row schedules a retry after it.", whenBlocked(retryRow)},
	{34, "observed-retry", "If the issue is blocked, the observation holds exactly that retry.", whenBlocked(observed(observedRetry))},
	{35, "recovery-action", "If the issue is blocked, an active watchdog will resume this run at the time of that retry.", whenBlocked(recoveryAction)},
}

// check applies the rules from one number to another.
func (b *bundle) check(first, last int) (problems Problems) {
	for _, rule := range rules[first-1 : last] {
		problems = append(problems, b.apply(rule.number, rule.check)...)
	}
	return problems
}

func (b *bundle) apply(number int, check func(*bundle, *report)) Problems {
	r := report{rule: rules[number-1].id()}
	if check != nil {
		check(b, &r)
	}
	return r.problems()
}
