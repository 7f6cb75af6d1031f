package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

const (
	tenant = "11111111-1111-4111-8111-111111111111"
	id     = "22222222-2222-4222-8222-222222222222"
	token  = "dummy-link-token"
)

func environmentFor(url string) map[string]string {
	return map[string]string{
		"LOCAL_AGENT_CONTROL_URL": url, "LOCAL_AGENT_TOKEN": token, "LOCAL_AGENT_TENANT_ID": tenant, "LOCAL_AGENT_RECONNECT_MIN_MS": "1",
	}
}

// plane is the control plane's end of a running agent.
type plane struct {
	*WithT
	ctx   context.Context
	conns chan *websocket.Conn
	conn  *websocket.Conn
	seq   int64
	stop  context.CancelFunc
	done  chan struct{}
}

func start(t *testing.T) *plane { return startWith(t, nil) }

func startWith(t *testing.T, extra map[string]string) *plane {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	agentCtx, stop := context.WithCancel(ctx)
	p := &plane{WithT: NewWithT(t), ctx: ctx, conns: make(chan *websocket.Conn, 10), stop: stop, done: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != "Bearer "+token {
			t.Errorf("Authorization is %q", got)
		}
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			p.conns <- conn
		}
	}))
	env := environmentFor("ws" + strings.TrimPrefix(server.URL, "http"))
	env["LOCAL_AGENT_WORKSPACES"] = string(wire.Marshal(map[string]string{"w": t.TempDir()}))
	maps.Copy(env, extra)
	settings, err := ReadSettings(func(name string) string { return env[name] }, vectors.Builtin())
	p.Expect(err).NotTo(HaveOccurred())
	go func() {
		defer close(p.done)
		err := Run(agentCtx, settings, vectors.Builtin(), fault.Set{}, func(line string) {
			if strings.Contains(line, "dummy-") {
				t.Errorf("a secret was logged: %s", line)
			}
		})
		if err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() {
		cancel()
		_ = p.conn.CloseNow()
		<-p.done
		server.Close()
	})
	p.accept()
	return p
}

func (p *plane) accept() {
	if p.conn != nil {
		_ = p.conn.CloseNow()
	}
	p.Eventually(p.ctx, p.conns).Should(Receive(&p.conn))
	p.seq = 0
}

func (p *plane) write(kind websocket.MessageType, data []byte) {
	p.seq++
	p.Expect(p.conn.Write(p.ctx, kind, data)).To(Succeed())
}

func (p *plane) frame(workspace string, payload wire.Payload) wire.Frame {
	frame := wire.NewFrame(tenant, workspace, payload)
	frame.Seq = p.seq + 1
	return frame
}

func (p *plane) send(workspace string, payload wire.Payload) {
	p.write(websocket.MessageText, wire.Marshal(p.frame(workspace, payload)))
}

func next[P wire.Payload](p *plane) P {
	_, data, err := p.conn.Read(p.ctx)
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(vectors.Builtin().Validate(vectors.KindFrame, data)).To(BeNil())
	var frame wire.Frame
	p.Expect(json.Unmarshal(data, &frame)).To(Succeed())
	payload, ok := wire.As[P](frame)
	p.Expect(ok).To(BeTrue(), "got %s, want a %T", data, payload)
	return payload
}

func (p *plane) handshake(revision string, heartbeatMS int, offer ...string) wire.Register {
	p.send("", wire.Hello{Revision: revision, Capabilities: append(offer, "unheard-of"), HeartbeatMS: heartbeatMS})
	register := next[wire.Register](p)
	p.send("", wire.RegisterAck{SessionID: id, SettledJobs: []string{}})
	return register
}

func (p *plane) expectRefusal(code string) {
	p.Expect(next[wire.Error](p)).To(And(HaveField("Code", code), HaveField("RefSeq", p.seq)))
}

func TestNegotiation(t *testing.T) {
	p := start(t)
	for revision, want := range map[string]string{"2.0": "2.0 []", "2.1": "2.1 [llm-key]", "2.10": "2.3 [llm-key policy]"} {
		register := p.handshake(revision, 60000, "llm-key", "policy", "chat")
		p.Expect(fmt.Sprint(register.Revision, " ", register.Capabilities)).To(Equal(want))
		p.accept()
	}
}

func TestRefusals(t *testing.T) {
	p, update := start(t), wire.ConfigUpdate{ConfigID: id}
	p.send("", update)
	p.expectRefusal("out_of_order")
	p.handshake("2.3", 60000)

	for code, spoil := range map[string]func(*wire.Frame){
		"invalid_frame":   func(f *wire.Frame) { f.WorkspaceID = "w" },
		"wrong_direction": func(f *wire.Frame) { *f = p.frame("w", wire.JobAccept{JobID: id}) },
		"bad_sequence":    func(f *wire.Frame) { f.Seq++ },
		"foreign_tenant":  func(f *wire.Frame) { f.TenantID = id },
		"not_negotiated":  func(f *wire.Frame) { *f = p.frame("", wire.ConfigUpdate{ConfigID: id, ClearLLMKey: true}) },
	} {
		frame := p.frame("", update)
		spoil(&frame)
		p.write(websocket.MessageText, wire.Marshal(frame))
		p.expectRefusal(code)
	}
	p.write(websocket.MessageBinary, wire.Marshal(p.frame("", update)))
	p.expectRefusal("invalid_frame")

	p.send("", wire.Error{Code: "internal"})
	p.send("", wire.Error{Code: "no such code"})
	p.send("", update)
	p.Expect(next[wire.ConfigAck](p).Status).To(Equal("applied"))
}

func TestTheKeyAndResultsOutliveAConnection(t *testing.T) {
	p := start(t)
	p.handshake("2.3", 60000, "llm-key")
	p.send("", wire.ConfigUpdate{ConfigID: id, LLMKey: &wire.LLMKey{KeyID: "k1", Secret: "dummy-model-key-0123"}})
	p.Expect(next[wire.ConfigAck](p).LLMKeyID).To(Equal("k1"))
	p.send("w", wire.JobAssign{JobID: id, Kind: "fix", Request: wire.JobRequest{Text: "dummy-text"}, LLM: wire.JobLLM{Alias: "vh-a"}})
	next[wire.JobAccept](p)
	result := next[wire.JobResult](p)

	p.accept()
	p.Expect(p.handshake("2.3", 60000, "llm-key")).To(And(HaveField("LLMKeyID", "k1"), HaveField("ActiveJobs", []string{id})))
	p.Expect(next[wire.JobResult](p)).To(Equal(result))

	p.stop()
	p.Expect(next[wire.Goodbye](p).Reason).To(Equal("shutdown"))
}

func TestASilentPlaneIsRedialledAndARevokingOneIsNot(t *testing.T) {
	p := start(t)
	p.handshake("2.3", 100)
	next[wire.Heartbeat](p)
	var err error
	for err == nil {
		_, _, err = p.conn.Read(p.ctx)
	}
	p.Expect(websocket.CloseStatus(err)).To(Equal(websocket.StatusNormalClosure))
	p.accept()

	p.send("", wire.Goodbye{Reason: "revoked"})
	<-p.done
	p.Expect(p.ctx.Err()).To(Succeed())
}

func TestABadSettingIsNamedAndNotQuoted(t *testing.T) {
	for name, value := range map[string]string{
		"LOCAL_AGENT_CONTROL_URL": "http://127.0.0.1", "LOCAL_AGENT_TOKEN": "two words", "LOCAL_AGENT_TENANT_ID": "acme",
		"LOCAL_AGENT_WEBHOOK_URL": "/hook", "LOCAL_AGENT_RECONNECT_MIN_MS": "-1", "LOCAL_AGENT_RECONNECT_MAX_MS": "soon",
	} {
		env := environmentFor("ws://127.0.0.1") // Nothing is dialled.
		env[name] = value
		_, err := ReadSettings(func(name string) string { return env[name] }, vectors.Builtin())
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring(name), Not(ContainSubstring(value)))))
	}
}
