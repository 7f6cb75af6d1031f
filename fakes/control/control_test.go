package control_test

import (
	"encoding/json"
	"net/http"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/control"
	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

func dial(t *testing.T, plane *control.Plane, token string) (*websocket.Conn, error) {
	//nolint:bodyclose // The library owns the body.
	socket, _, err := websocket.Dial(t.Context(), plane.URL(), &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}})
	return socket, err
}

func TestAScriptPlaysALawfulSession(t *testing.T) {
	g := NewWithT(t)
	judge := traces.NewJudge(vectors.Builtin())
	plane, err := control.Start(control.Config{Token: "dummy", OnEntry: func(e traces.Entry) {
		if violation := judge.Step(e); violation != nil {
			t.Errorf("%+v", violation)
		}
	}})
	g.Expect(err).NotTo(HaveOccurred())
	const job = "11111111-2222-4333-8444-555555555555"
	script := control.Script{Format: 1, Policy: "deny", Steps: []control.Step{
		{Send: "job.assign", Payload: json.RawMessage(`{"jobId":"` + job + `","kind":"fix","request":{"text":"x"},"llm":{"alias":"vh-a"}}`)},
		{Await: "job.result"},
		{Send: "goodbye", Payload: json.RawMessage(`{"reason":"shutdown"}`)},
	}}
	g.Expect(script.Validate()).To(Succeed())
	var wg sync.WaitGroup
	wg.Go(func() { script.Play(t.Context(), plane) })
	defer wg.Wait()
	defer plane.Close()

	_, err = dial(t, plane, "wrong")
	g.Expect(err).To(MatchError(ContainSubstring("401")))
	socket, err := dial(t, plane, "dummy")
	g.Expect(err).NotTo(HaveOccurred())
	defer socket.CloseNow() //nolint:errcheck // The plane may have closed it first.
	var seq int64
	say := func(workspace string, payload wire.Payload) {
		frame := wire.NewFrame(control.DefaultTenant, workspace, payload)
		seq++
		frame.Seq = seq
		g.Expect(wsjson.Write(t.Context(), socket, frame)).To(Succeed())
	}
	hear := func(frameType string) string {
		frame := wire.Frame{Type: "heartbeat"}
		for frame.Type == "heartbeat" {
			g.Expect(wsjson.Read(t.Context(), socket, &frame)).To(Succeed())
		}
		g.Expect(frame.Type).To(Equal(frameType))
		return string(frame.Payload)
	}

	hear("hello")
	say("", wire.Register{Revision: "2.3", AgentVersion: "1", Capabilities: []string{"policy"}, ActiveJobs: []string{}})
	hear("register.ack")
	hear("job.assign")
	say("ws-1", wire.JobAccept{JobID: job})
	say("ws-1", wire.PolicyCheck{CheckID: job, Action: "job.start", Resource: job})
	g.Expect(hear("policy.decision")).To(ContainSubstring("deny"))
	say("ws-1", wire.JobResult{JobID: job, Outcome: "failed", ErrorCode: "policy_denied"})
	hear("job.result.ack")
	hear("goodbye")
}

func TestAScriptNamesItsMistake(t *testing.T) {
	g := NewWithT(t)
	g.Expect(control.Script{Format: 2}.Validate()).To(MatchError(ContainSubstring("format: 1")))
	g.Expect(control.Script{Format: 1, Steps: []control.Step{{}}}.Validate()).To(MatchError(ContainSubstring("step 1")))
	g.Expect(control.Script{Format: 1, Steps: []control.Step{{Await: "job.done"}}}.Validate()).To(MatchError(ContainSubstring("job.done")))
	g.Expect(control.Script{Format: 1, Steps: []control.Step{{Await: "job.assign"}}}.Validate()).To(MatchError(ContainSubstring("no frame that an agent sends")))
	g.Expect(control.Script{Format: 1, Steps: []control.Step{{Await: "job.result", Workspace: "w"}}}.Validate()).To(MatchError(ContainSubstring("type alone")))
}
