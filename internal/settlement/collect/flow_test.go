package collect

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/settlement"
	"github.com/assay/assay/internal/testenv"
)

const (
	completed = "provider_completed_observed_before_stop"
	cancelled = "provider_cancelled_or_interrupted"
)

func TestARunSettles(t *testing.T) {
	for name, c := range map[string]struct {
		script       func(*rig)
		branch       string
		loads        int
		waited       time.Duration // besides the pause before the last sample
		observations int
	}{
		// One load before the decline, three before Stop, two after it, and one for the last sample.
		"completed":   {func(r *rig) { r.flow.Target = testenv.DeniedFile }, completed, 7, 0, 1},
		"cancelled":   {func(r *rig) { r.endOnStop("cancelled") }, cancelled, 17, 2 * time.Second, 1},
		"interrupted": {func(r *rig) { r.AfterDecline[4] = testenv.TurnEnded("interrupted") }, cancelled, 7, 0, 1},
		"queued at first": {func(r *rig) {
			r.Run["status"] = "queued"
			r.at(3, func() { r.Run["status"] = "running" })
		}, completed, 9, 2 * pollInterval, 1},
		"execution and terminal each a load late": {func(r *rig) {
			execution := r.AfterDecline[3]
			r.AfterDecline = r.AfterDecline[:3]
			r.OnLoad = func() {
				if row := map[int]object{3: execution, 17: testenv.TurnEnded("cancelled")}[r.Loads]; row != nil {
					r.Rows = append(r.Rows, row)
				}
			}
		}, cancelled, 19, 2*time.Second + 2*pollInterval, 1},
		"HTTP errors while polling": {func(r *rig) {
			r.reply(0, "/issue", http.StatusServiceUnavailable, "")
			fail := r.Intercept
			r.Intercept = func(w http.ResponseWriter, q *http.Request) bool {
				return slices.Contains([]int{1, 3, 7}, r.Loads) && fail(w, q)
			}
		}, completed, 10, 3 * pollInterval, 1},
		"three pages": {func(r *rig) {
			for seq := range 2000 - 7 {
				r.AfterDecline = append(r.AfterDecline, object{"seq": seq + 8})
			}
		}, completed, 7, 0, 1},
		"completion while the observation is stored": {func(r *rig) {
			r.AfterDecline = r.AfterDecline[:4]
			r.at(14, func() { r.Rows = append(r.Rows, testenv.TurnEnded("completed")) })
		}, completed, 18, 2 * time.Second, 2},
		"retry row while the observation is stored": {func(r *rig) { r.at(4, r.block) }, completed, 8, 0, 2},
	} {
		t.Run(name, func(t *testing.T) {
			g, r := NewWithT(t), newRig(t)
			c.script(r)
			verdict, err := r.run(t.Context(), t)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(verdict.Result.Branch).To(BeEquivalentTo(c.branch))
			g.Expect(r.Loads).To(Equal(c.loads))
			g.Expect(r.clock.now.Sub(time.Time{})).To(Equal(c.waited + cleanupPause))
			g.Expect(r.Declines).To(ConsistOf(MatchJSON(`{"turnId":"turn","requestKind":"permission_approval","resolution":{"action":"decline"}}`)))
			g.Expect(r.Stops).To(Equal([]string{""}))
			g.Expect(r.log).To(Equal(slices.Concat(
				[]string{BeforeDecline, "resolve", AfterDecision}, slices.Repeat([]string{observationName}, c.observations),
				[]string{"cancel", acknowledgementName, AtTerminal, AfterCleanup, samplesName, resultName, stateName, BundleName})))

			bundle := r.files[BundleName]
			var evidence settlement.Evidence
			g.Expect(json.Unmarshal(bundle.Canonical(), &evidence)).To(Succeed())
			g.Expect(settlement.Judge(evidence).Broken).To(BeEmpty())
			g.Expect(bundle.Get("format").Canonical()).To(MatchJSON("1"))
			g.Expect(evidence.PreStop.Canonical()).To(MatchJSON(r.files[observationName].Canonical()))
			g.Expect(evidence.Events).To(HaveLen(len(r.Rows)))
		})
	}
}

// block makes the controller plan to resume the run.
func (r *rig) block() {
	r.Rows = append(r.Rows, object{"seq": 8, "companyId": "company", "runId": "run", "eventType": "lifecycle", "payload": object{
		"retryReasonCode": "semantic_result_missing", "fallbackSuppressed": true, "attempt": 1, "nextAttemptAt": testenv.EventTime,
		"failureDetail": object{
			"originalFailureCode": "native_session_interrupted", "recoveryMode": "exact_checkpoint_resume",
			"checkpointExists": true, "providerSessionEstablished": true,
		},
	}})
	r.Issue["status"] = "blocked"
	r.Issue["activeRecoveryAction"] = object{
		"id": "action", "companyId": "company", "sourceIssueId": "issue", "kind": "active_run_watchdog", "status": "active",
		"cause": "native_session_interrupted", "wakePolicy": object{"kind": "resume_native_run", "runId": "run", "notBefore": testenv.EventTime},
	}
}

func TestEachSampleHasTheCursorOfItsMoment(t *testing.T) {
	g, r := NewWithT(t), newRig(t)
	r.endOnStop("cancelled")
	g.Expect(r.run(t.Context(), t)).Error().NotTo(HaveOccurred())
	cursors := map[string]int64{}
	samples, _ := r.files[samplesName].Get("samples").Items()
	for _, s := range samples {
		cursors[stringAt(s, "moment")], _ = s.Get("cursor", "sourceSeq").Int()
	}
	g.Expect(cursors).To(Equal(map[string]int64{BeforeDecline: 2, AfterDecision: 6, AtTerminal: 7, AfterCleanup: 7}))
}
