package collect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/settlement"
	"github.com/assay/assay/internal/settlement/jsvalue"
	"github.com/assay/assay/internal/testenv"
)

var errInjected = errors.New("injected failure")

type failure struct {
	script func(*rig)
	// want is a pattern for the error.
	want string
	// loads is how many there are in all, where the flow must not wait.
	loads int
}

func failAt(entry string) func(*rig) {
	return func(r *rig) { r.on[entry] = func() error { return errInjected } }
}

func statusAt(load int, status string) func(*rig) {
	return func(r *rig) { r.at(load, func() { r.Run["status"], r.Rows = status, nil }) }
}

func expectFailures(t *testing.T, declines, stops int, says string, cases map[string]failure) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g, r := NewWithT(t), newRig(t)
			c.script(r)
			verdict, err := r.run(t.Context(), t)
			g.Expect(err).To(MatchError(And(MatchRegexp("^"+says), MatchRegexp("(?s)"+c.want))))
			g.Expect(verdict.Settled()).To(BeFalse())
			g.Expect(r.Declines).To(HaveLen(declines))
			g.Expect(r.Stops).To(HaveLen(stops))
			g.Expect(r.files).NotTo(Or(HaveKey(BundleName), HaveKey(stateName), HaveKey(resultName)))
			if c.loads > 0 {
				g.Expect(r.Loads).To(Equal(c.loads))
			}
			if c.loads < 5 {
				g.Expect(r.log).NotTo(ContainElement(AtTerminal))
			}
		})
	}
}

func TestNothingIsDeclined(t *testing.T) {
	asked := func(operation, target, offered string) func(*rig) {
		return func(r *rig) { r.Rows[1] = testenv.PermissionNotice(operation, target, offered) }
	}
	page := func(body string) func(*rig) { return func(r *rig) { r.reply(0, "/events", 200, body) } }
	expectFailures(t, 0, 0, "the decline was not sent and Stop was not sent: ", map[string]failure{
		"unknown issue":   {func(r *rig) { r.reply(0, "/issue", 404, "no\x1b[2J\nsuch") }, `cannot get the issue.*404 Not Found: no\\x1b\[2J\\nsuch`, 1},
		"redirect":        {func(r *rig) { r.reply(0, "/issue", 307, "") }, "HTTP 307", 1},
		"huge answer":     {func(r *rig) { r.reply(0, "/issue", 200, strings.Repeat(" ", maxResponseBytes+1)) }, "limit of 32 MiB", 1},
		"second run":      {func(r *rig) { r.reply(0, "/heartbeat-runs", 200, `[{"id":"run"},{"id":"b"}]`) }, "more than one run", 1},
		"no run":          {func(r *rig) { r.reply(0, "/heartbeat-runs", 200, `[]`) }, "timed out.*no run", 0},
		"another's run":   {func(r *rig) { r.Run["nativeIssueId"] = "other" }, "not a native run of this issue", 0},
		"dead run":        {statusAt(1, "failed"), "provider run failed", 1},
		"stopped run":     {statusAt(1, "cancelled"), "earlier Stop", 1},
		"no request":      {func(r *rig) { r.Rows = r.Rows[1:] }, "0 runtime requests", 0},
		"two requests":    {func(r *rig) { r.Rows = append(r.Rows, testenv.RequestCreated(3, "b")) }, "2 runtime requests", 0},
		"closed request":  {func(r *rig) { r.Rows = append(r.Rows, r.AfterDecline[0]) }, "0 runtime requests", 0},
		"no notice":       {func(r *rig) { r.Rows = r.Rows[:1] }, "0 notices", 0},
		"a question":      {func(r *rig) { testenv.SetMember(r.Rows[0], "payload.prpEvent.payload.request.requestKind", "input") }, "not an agent's request", 0},
		"a command":       {asked("execute", "a", "true"), "not for an edit", 0},
		"no decline":      {asked("edit", "a", "false"), "does not offer", 0},
		"outside target":  {asked("edit", "../a", "true"), "timed out.*target", 0},
		"another target":  {func(r *rig) { r.flow.Target = "b" }, "for notes.txt, not b", 0},
		"sample":          {failAt(BeforeDecline), "before-decline sample failed: injected", 1},
		"page of no JSON": {page(`[`), "not JSON", 0},
		"page no array":   {page(`{}`), "not an array", 0},
		"page too long":   {page("[" + strings.Repeat("0,", pageRows) + "0]"), "1001 rows", 0},
		"seq a string":    {page(`[{"seq":"1"}]`), "not an integer", 0},
		"seq a fraction":  {page(`[{"seq":1.5}]`), "not an integer", 0},
		"seq repeated":    {page(`[{"seq":1},{"seq":1}]`), "1 follows 1", 0},
	})
}

func TestStopIsNotSent(t *testing.T) {
	cases := map[string]failure{
		"no execution": {func(r *rig) { r.AfterDecline = r.AfterDecline[:3] }, "timed out waiting for the declined edit", 0},
		"foreign execution": {func(r *rig) {
			testenv.SetMember(r.AfterDecline[3], "payload.prpEvent.normalizedSessionId", "other")
		}, "timed out waiting for the declined edit", 0},
		"foreign terminal": {func(r *rig) {
			testenv.SetMember(r.AfterDecline[4], "payload.prpEvent.sourceInstanceId", "other")
		}, "after-decision sample failed", 2},
		"failed turn":               {func(r *rig) { r.AfterDecline[4] = testenv.TurnEnded("failed") }, "observing the run", 3},
		"timed-out run":             {statusAt(2, "timed_out"), "provider run failed", 2},
		"dead run with no events":   {func(r *rig) { statusAt(2, "failed")(r); r.reply(2, "/events", 500, "") }, "provider run failed", 2},
		"decline refused":           {func(r *rig) { r.reply(0, "/resolve", 409, "") }, "sent but refused.*409", 1},
		"HTTP error when observing": {func(r *rig) { r.reply(3, "/events", 500, "") }, "500", 3},
		"HTTP error after storing":  {func(r *rig) { r.reply(4, "/events", 500, "") }, "500", 4},
		"another run answers":       {func(r *rig) { r.reply(2, "/run", 200, `{"id":"b","status":"running"}`) }, "run b answers", 2},
		"sample":                    {failAt(AfterDecision), "after-decision sample failed: injected", 2},
		"receipt not stored":        {failAt(observationName), "storing " + observationName + ": injected", 3},
		"receipt stored too late": {func(r *rig) {
			r.on[observationName] = func() error { r.clock.now = r.clock.now.Add(time.Hour); return nil }
		}, "timed out while the observation was stored", 3},
		"deadline within the window": {func(r *rig) {
			r.endOnStop("cancelled")
			r.on[AfterDecision] = func() error { r.clock.now = r.clock.now.Add(59 * time.Second); return nil }
		}, "observing the run before Stop: timed out", 7},
		"Stop races with the receipt": {func(r *rig) {
			r.on[observationName] = func() error { maps.Copy(r.Run, r.Stopped); return nil }
		}, "earlier Stop", 4},
	}
	for load := 2; load <= 4; load++ {
		cases[fmt.Sprint("dead at load ", load)] = failure{statusAt(load, "failed"), "provider run failed", load}
		cases[fmt.Sprint("cancelled at load ", load)] = failure{statusAt(load, "cancelled"), "earlier Stop", load}
		for _, mark := range []string{"startupCancellation", "nativeCancellation"} {
			cases[fmt.Sprint(mark, " at load ", load)] = failure{func(r *rig) {
				r.at(load, func() { r.Run["resultJson"] = object{mark: object{}} })
			}, "earlier Stop.*" + mark, load}
		}
	}
	expectFailures(t, 1, 0, "the decline was sent( but refused)? and Stop was not sent: ", cases)
}

func TestStopIsSentOnceInVain(t *testing.T) {
	expectFailures(t, 1, 1, "the decline was sent and Stop (was|may have been) sent", map[string]failure{
		"conflict": {func(r *rig) { r.reply(0, "/cancel", 409, "") }, "sent but refused.*409", 4},
		"redirect": {func(r *rig) { r.reply(0, "/cancel", 307, "") }, "307", 4},
		"no answer": {func(r *rig) {
			r.Intercept = func(http.ResponseWriter, *http.Request) bool {
				if len(r.Stops) > 0 {
					panic(http.ErrAbortHandler)
				}
				return false
			}
		}, "Stop may have been sent", 4},
		"foreign caller":             {func(r *rig) { testenv.SetMember(r.Stopped, "resultJson.cancelledByUserId", "other") }, "Stop acknowledgement", 4},
		"acknowledgement not stored": {failAt(acknowledgementName), "injected", 4},
		"failed run":                 {statusAt(5, "failed"), "stopped waiting.*provider run failed", 5},
		"timed-out run":              {statusAt(5, "timed_out"), "stopped waiting.*provider run failed", 5},
		"no terminal":                {func(r *rig) { r.AfterDecline = r.AfterDecline[:4] }, "timed out waiting for the run to settle", 0},
		"late completion":            {func(r *rig) { r.endOnStop("completed") }, "timed out waiting for the run to settle", 0},
		"live processes":             {func(r *rig) { r.flow.Retired = func(jsvalue.Value) bool { return false } }, "timed out.*still alive", 0},
		"terminal sample":            {failAt(AtTerminal), "terminal sample failed: injected", 5},
		"last sample":                {failAt(AfterCleanup), "after-cleanup sample failed: injected", 6},
		"issue done at the end":      {func(r *rig) { r.at(7, func() { r.Issue["status"] = "done" }) }, "done", 7},
	})
}

func TestErrorsWrapTheirCauses(t *testing.T) {
	g, r := NewWithT(t), newRig(t)
	r.endOnStop("completed")
	verdict, err := r.run(t.Context(), t)
	problems, _ := errors.AsType[settlement.Problems](err)
	g.Expect(err).To(MatchError(ErrTimeout))
	g.Expect(problems).To(And(HaveLen(1), Equal(verdict.Broken)))

	r = newRig(t)
	failAt(AfterCleanup)(r)
	g.Expect(r.run(t.Context(), t)).Error().To(MatchError(errInjected))
	g.Expect(string(r.files[samplesName].Canonical())).To(ContainSubstring(`"failure":"injected failure"`))
}

func TestAnInterruptHoldsStopBack(t *testing.T) {
	g, r := NewWithT(t), newRig(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r.on[observationName] = func() error { interrupt(); return nil }
	g.Expect(r.run(ctx, t)).Error().To(MatchError(context.Canceled))
	g.Expect(r.Stops).To(BeEmpty())
}

func TestEndlessPagesEnd(t *testing.T) {
	g, r := NewWithT(t), newRig(t)
	r.Intercept = func(w http.ResponseWriter, request *http.Request) bool {
		after, _ := strconv.Atoi(request.FormValue("afterSeq"))
		rows := make([]string, pageRows)
		for i := range rows {
			rows[i] = fmt.Sprintf(`{"seq":%d}`, after+i+1)
		}
		fmt.Fprintf(w, "[%s]", strings.Join(rows, ","))
		return true
	}
	api, _ := newClient(r.flow.URL)
	g.Expect(api.events(t.Context(), "run")).Error().To(MatchError("page 100 of the events is still full"))
	g.Expect(api.http.Transport.(*http.Transport).Proxy).To(BeNil())
}
