package explore

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/scenario"
)

var (
	allKinds = []string{"write", "shell", "edit", "read", "search", "fetch", "subagent", mcpKind}
	editor   = Offer{
		Asking: true, Sessions: true, Editor: true, HangUp: true, Restarting: true, Closing: true, Key: true,
		Mode: "ask", Modes: []string{"ask", "edit"}, Mapped: allKinds, Works: allKinds, Asks: []string{"write", "shell", "edit", "fetch", mcpKind},
	}
)

func generate(offer Offer, seed int64, stream, n int) (plans []Plan) {
	for g := NewGenerator(offer, seed, stream); len(plans) < n; {
		plans = append(plans, g.Next())
	}
	return plans
}

func TestASeedAndAStreamDecideTheHistories(t *testing.T) {
	g := NewWithT(t)
	first := generate(editor, 7, 1, 20)
	g.Expect(generate(editor, 7, 1, 20)).To(Equal(first))
	g.Expect(generate(editor, 8, 1, 20)).NotTo(Equal(first))
	g.Expect(generate(editor, 7, 2, 20)).NotTo(Equal(first))
}

func TestHistoriesAreValidScenarios(t *testing.T) {
	ruled := editor
	ruled.Rules = []policy.Rule{{Name: "env", Stance: policy.Never, Action: policy.Read, Subject: ".env"}, {Name: "push", Stance: policy.Ask, Action: policy.Run, Subject: "git push"}}
	for _, offer := range []Offer{editor, ruled, {Works: []string{"read"}}, {}} {
		for batch := range slices.Chunk(generate(offer, 1, 1, 4*block), block) {
			file, err := Upholding(joined(batch), Cause{Rule: history.LostHistory}).Marshal()
			if err == nil {
				_, err = scenario.Parse("batch", file)
			}
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
		}
	}
}

func TestEveryInterruptionComesAtEveryEvent(t *testing.T) {
	moves := planned(joined(generate(editor, 1, 1, 3000)).Turns)
	for _, action := range []string{"cancel", "next-prompt", "mode", "close-session", "restart", "sigterm", "close-input"} {
		for _, event := range []string{"asked", "streaming", "running", "failed"} {
			NewWithT(t).Expect(moves).To(ContainElement(action + " at " + event))
		}
	}
	NewWithT(t).Expect(moves).To(ContainElements("allow to held", "allow to answered", "call subagent", "call mcp", "same id", "cut_arguments", "prompt in another session"))
}

func TestAFrontGetsOnlyWhatItOffers(t *testing.T) {
	headless := Offer{Works: []string{"write"}}
	for _, move := range planned(joined(generate(headless, 1, 1, 500)).Turns) {
		NewWithT(t).Expect(move).To(MatchRegexp(`^(prompt|call write|parallel calls|same \w+|status \d+|retry-after|cut_\w+|no_finish|release|(cancel|pause|sig\w+)( at (streaming|failed))?)$`))
	}
}

func TestEveryPromiseHasARule(t *testing.T) {
	var names []string
	for _, rule := range Rules {
		names = append(names, rule.Name)
	}
	NewWithT(t).Expect(names).To(Equal(append([]string{policy.Broken}, history.Promised...)))
}
