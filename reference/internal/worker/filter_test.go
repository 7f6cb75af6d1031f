package worker

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/sse"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

func TestTheFilter(t *testing.T) {
	const id, other = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"
	g, hash := NewWithT(t), strings.Repeat("a", 64)
	f := filter{pack: vectors.Builtin(), tenant: id, workspace: "w", job: id, lookup: func(wire.ApprovalRequest) string { return other }}
	frame := func(frameType, fields string) string {
		return fmt.Sprintf(`{"seq":1,"type":%q,"tenantId":%q,"workspaceId":"w","payload":{"jobId":%[2]q,%s}}`, frameType, id, fields)
	}
	event := frame("job.event", `"state":"running","filesChanged":3`)
	request := `"actionType":"run","toolName":"sh","summary":"s","requestHash":"` + hash + `"`
	for _, dropped := range []string{
		"{", strings.Replace(event, id, other, 1), strings.Replace(event, `"w"`, `"x"`, 1), strings.Replace(event, `"jobId":"1`, `"jobId":"2`, 1),
		frame("job.event", `"state":"running","text":"x"`), frame("job.reject", `"reason":"busy"`), frame("approval.request", request+`,"text":"x"`),
	} {
		g.Expect(f.admit([]byte(dropped))).To(BeNil(), dropped)
	}
	g.Expect(f.admit([]byte(event))).To(Equal(wire.JobEvent{JobID: id, State: "running", FilesChanged: 3}))
	g.Expect(f.admit([]byte(frame("approval.request", request)))).To(HaveField("ApprovalID", other))
	for fields, want := range map[string]wire.JobResult{
		`"outcome":"no_change"`:                       {JobID: id, Outcome: "no_change", FilesChangedCount: 3},
		`"outcome":"no_change","filesChangedCount":0`: {JobID: id, Outcome: "no_change"},
		`"outcome":"pr_opened","prUrl":"javascript:"`: {JobID: id, Outcome: "failed", ErrorCode: "worker_protocol"},
	} {
		g.Expect(f.admit([]byte(frame("job.result", fields)))).To(Equal(want))
	}
}

func TestEventsAreJoinedAndBounded(t *testing.T) {
	stream := ": ping\n\nevent: x\r\ndata: a\r\ndata:b\r\n\r\ndata: " + strings.Repeat("x", 2*sse.MaxEventBytes) + "\n\ndata: c\n\ndata: unfinished"
	var events []string
	err := sse.Read(strings.NewReader(stream), func(data []byte) bool {
		events = append(events, string(data))
		return true
	})
	if err != nil || len(events) != 3 || events[0] != "a\nb" || len(events[1]) > sse.MaxEventBytes || events[2] != "c" {
		t.Errorf("got %.10q, %v", events, err)
	}
}
