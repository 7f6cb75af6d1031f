package recordlink

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/cmd/assay/internal/redact"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

const canary = "canary-0123456789-key"

// A tape numbers the frames that a test puts on a link.
type tape struct {
	*Recording
	seq map[wire.Side]int64
}

func newTape() *tape {
	t := &tape{Recording: New(redact.New(nil, "/home/ann"))}
	t.connect()
	return t
}

func (t *tape) connect() {
	t.seq = map[wire.Side]int64{}
	t.Add(traces.Entry{Event: traces.EventOpen})
	t.control(wire.Hello{Revision: "2.3", Capabilities: []string{"policy"}})
	t.agent(wire.Register{})
	t.control(wire.RegisterAck{})
}

func (t *tape) put(from wire.Side, tenant, workspace string, payloads ...wire.Payload) {
	for _, payload := range payloads {
		t.seq[from]++
		f := wire.NewFrame(tenant, workspace, payload)
		f.Seq = t.seq[from]
		t.Add(traces.Entry{From: from, Data: wire.Marshal(f)})
	}
}

func (t *tape) control(payloads ...wire.Payload) { t.put(wire.Control, "own", "w", payloads...) }
func (t *tape) agent(payloads ...wire.Payload)   { t.put(wire.Agent, "own", "w", payloads...) }

func (t *tape) steps() (lines []string) {
	s, _ := t.Scenario()
	for _, step := range s.Link.Steps {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(cmp.Or(step.Send, "<"+step.Await+string(step.Do)), step.Tenant, step.Workspace, string(step.Payload))), " "))
	}
	return lines
}

func TestSteps(t *testing.T) {
	g, link := NewWithT(t), newTape()
	g.Expect(link.Scenario()).To(BeNil())
	link.control(wire.Heartbeat{}, wire.JobAssign{JobID: "j", Kind: "fix", Request: wire.JobRequest{Text: "/home/ann/a " + canary}, Repo: &wire.Repo{}})
	link.agent(wire.JobAccept{JobID: "j"}, wire.JobEvent{}, wire.PolicyCheck{CheckID: "c1", Resource: "j"}, wire.PolicyCheck{CheckID: "c2", Resource: "d"})
	link.control(wire.PolicyDecision{CheckID: "c1", Decision: "allow"}, wire.PolicyDecision{CheckID: "c2", Decision: "deny"}, wire.PolicyDecision{CheckID: "c3"})
	link.agent(wire.ApprovalRequest{ApprovalID: "a", JobID: "j"})
	link.control(wire.ApprovalDecision{ApprovalID: "a", JobID: "j", Decision: "approve", Token: "signed.token"})
	link.agent(wire.JobResult{JobID: "j", Outcome: "pr_opened"})
	link.connect()
	link.agent(wire.JobResult{JobID: "older", Outcome: "failed", ErrorCode: "policy_denied"}, wire.ApprovalRequest{ApprovalID: "a", JobID: "j"}, wire.JobResult{JobID: "j", Outcome: "pr_opened"})
	link.control(wire.JobResultAck{JobID: "j"}, wire.ConfigUpdate{ConfigID: "u", LLMKey: &wire.LLMKey{KeyID: "k", Secret: canary}})
	link.put(wire.Control, "foreign", "other", wire.JobCancel{JobID: "j"})
	link.Add(traces.Entry{From: wire.Control, Data: []byte("no frame")})
	link.agent(wire.Error{Code: "foreign_tenant", RefSeq: 5}, wire.Error{Code: "invalid_frame", RefSeq: 6})

	g.Expect(link.steps()).To(Equal([]string{
		`job.assign {"jobId":"j","kind":"fix","llm":{"alias":""},"request":{"text":"{{home}}/a {{redacted}}"}}`,
		`<job.accept {"jobId":"j"}`,
		`<policy.check {"resource":"j"}`, `policy.decision {"checkId":"{{checkId}}","decision":"allow"}`,
		`<policy.check {"resource":"d"}`, `policy.decision {"checkId":"{{checkId}}","decision":"deny"}`,
		`policy.decision {"checkId":"c3","decision":""}`,
		`<approval.request {"jobId":"j"}`,
		`approval.decision {"approvalId":"{{approvalId}}","decision":"approve","jobId":"j","token":"` + unsignedToken + `"}`,
		`<job.result {"jobId":"j"}`, `<reconnect`,
		`config.update {"configId":"u","llmKey":{"keyId":"k","secret":"{{secret}}"}}`,
		`job.cancel foreign other {"jobId":"j"}`, `<error {"code":"foreign_tenant"}`,
	}))
	s, notes := link.Scenario()
	g.Expect([]any{s.Link.Revision, s.Link.Capabilities, s.Link.Worker}).To(Equal([]any{"2.3", []string{"policy"}, "approval"}))
	g.Expect(notes).To(ConsistOf(ContainSubstring("no frame"), ContainSubstring("unsigned"), ContainSubstring("before the recording")))
}

func TestJobsThatEndDifferentlyNameTheirWorkers(t *testing.T) {
	link := newTape()
	for _, outcome := range []string{"no_change", "cancelled"} {
		link.control(wire.JobAssign{JobID: outcome})
		link.agent(wire.JobResult{JobID: outcome, Outcome: outcome})
	}
	NewWithT(t).Expect(link.steps()).To(ContainElements(ContainSubstring(`"text":"no-change"`), ContainSubstring(`"text":"until-cancelled"`)))
}

func forwards(body []byte, size int) (frames []wire.WebhookForward) {
	for piece := range slices.Chunk(body, size) {
		f := wire.WebhookForward{DeliveryID: "d", SHA256: digest(body), Body: piece}
		if size < len(body) {
			f.Chunk = &wire.Chunk{Index: len(frames), Count: (len(body) + size - 1) / size, TotalBytes: len(body)}
		}
		frames = append(frames, f)
	}
	return frames
}

func TestWebhookBodies(t *testing.T) {
	body := []byte("before " + canary + " after")
	chunks := forwards(body, 12)
	forged := forwards(body, len(body))
	forged[0].SHA256 = digest(nil)
	for name, c := range map[string]struct {
		frames []wire.WebhookForward
		want   string
		valid  bool
	}{
		"one frame":    {forwards(body, len(body)), "before {{redacted}} after", true},
		"split secret": {chunks, "before {{redacted}} after", true},
		"no secret":    {forwards([]byte("a\xffb"), 2), "a\xffb", true},
		"bad digest":   {forged, "before {{redacted}} after", false},
		"unfinished":   {chunks[:2], strings.Repeat("x", 24), false},
		"out of order": {[]wire.WebhookForward{chunks[1], chunks[0], chunks[2]}, strings.Repeat("x", len(body)), false},
	} {
		t.Run(name, func(t *testing.T) {
			g, link := NewWithT(t), newTape()
			for _, f := range c.frames {
				link.control(f)
			}
			link.control(wire.ConfigUpdate{LLMKey: &wire.LLMKey{Secret: canary}})
			s, _ := link.Scenario()
			var parts []part
			var joined []byte
			for _, step := range s.Link.Steps[:len(c.frames)] {
				var p part
				g.Expect(json.Unmarshal(step.Payload, &p)).To(Succeed())
				parts, joined = append(parts, p), append(joined, p.Body...)
			}
			_, whole := assemble(parts)
			g.Expect(string(joined)).To(Equal(c.want))
			g.Expect(whole && parts[0].SHA256 == digest(joined)).To(Equal(c.valid))
		})
	}
}

func TestEveryTraceOfThePackGivesAValidScenario(t *testing.T) {
	g := NewWithT(t)
	all, err := traces.InPack(vectors.Builtin())
	g.Expect(err).NotTo(HaveOccurred())
	all = slices.DeleteFunc(all, func(trace traces.Trace) bool {
		r := New(redact.New(nil, ""))
		for _, e := range trace.Entries {
			r.Add(e)
		}
		s, _ := r.Scenario()
		if s != nil {
			data, _ := s.Marshal()
			g.Expect(scenario.Parse(trace.Name, data)).NotTo(BeNil())
		}
		return s == nil
	})
	g.Expect(all).NotTo(BeEmpty())
}

func TestRead(t *testing.T) {
	const entry = `{"at":0,"from":"control","frame":{"seq":1,"type":"job.cancel","tenantId":"t","payload":{}}}`
	g := NewWithT(t)
	for _, text := range []string{entry + "\n", `{"format":1,"name":"a","description":"b","expect":{"ok":true},"frames":[` + entry + `]}`} {
		link := tape{Recording: New(redact.New(nil, ""))}
		g.Expect(link.Read(t.Context(), strings.NewReader(text))).To(Succeed())
		g.Expect(link.steps()).To(Equal([]string{"job.cancel {}"}))
	}
	g.Expect(newTape().Read(t.Context(), strings.NewReader(entry+"\nnonsense\n"))).To(HaveField("Line", 2))
}
