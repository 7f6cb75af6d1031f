package agent

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/vectors/wire"
)

func TestAChatJobOnAnAttachedWorker(t *testing.T) {
	const key = "dummy-model-key-0123"
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.URL.Path, " ", r.Header.Get("Authorization"))
	}))
	t.Cleanup(provider.Close)

	cancelled, routes := make(chan struct{}), http.NewServeMux()
	routes.HandleFunc("GET /local/v1/health", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"status":"up","kinds":["chat"]}`) })
	routes.HandleFunc("POST /local/v1/jobs", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("POST /local/v1/jobs/{id}/cancel", func(http.ResponseWriter, *http.Request) { close(cancelled) })
	routes.HandleFunc("GET /local/v1/jobs/{id}/stream", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "data: {\"type\":\"token\",\"content\":\"hello %s\"}\n\n", key)
	})
	routes.HandleFunc("GET /local/v1/jobs/{id}/events", func(w http.ResponseWriter, r *http.Request) {
		send := func(payload wire.Payload) {
			frame := wire.NewFrame(tenant, "w", payload)
			frame.Seq = 1
			fmt.Fprintf(w, "data: %s\n\n", wire.Marshal(frame))
			w.(http.Flusher).Flush()
		}
		send(wire.JobEvent{JobID: id, State: "running", FilesChanged: 2})
		select {
		case <-cancelled:
			send(wire.JobResult{JobID: id, Outcome: "cancelled"})
		case <-r.Context().Done():
		}
	})
	worker := httptest.NewServer(routes)
	t.Cleanup(worker.Close)

	free := httptest.NewServer(nil)
	free.Close()
	p := startWith(t, map[string]string{
		"LOCAL_AGENT_AGENT2_URL": worker.URL, "LOCAL_AGENT_LLM_URL": provider.URL, "LOCAL_AGENT_AGENT2_CALLBACK_TOKEN": "dummy-callback",
		"LOCAL_AGENT_AGENT2_BRIDGE_PORT": fmt.Sprint(free.Listener.Addr().(*net.TCPAddr).Port),
		"LOCAL_AGENT_CHAT":               "true", "LOCAL_AGENT_CHAT_DIR": t.TempDir(), "LOCAL_AGENT_DLP_MODE": "enforce",
	})
	callModel := func(token string) string {
		request, err := http.NewRequestWithContext(p.ctx, http.MethodPost, free.URL+"/v1/responses", strings.NewReader("{}"))
		p.Expect(err).NotTo(HaveOccurred())
		request.Header.Set("X-Api-Key", token)
		response, err := http.DefaultClient.Do(request)
		p.Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		p.Expect(err).NotTo(HaveOccurred())
		return fmt.Sprintf("%d %s", response.StatusCode, body)
	}
	p.handshake("2.3", 60000, "llm-key", "chat")
	p.send("", wire.ConfigUpdate{ConfigID: id, LLMKey: &wire.LLMKey{KeyID: "k1", Secret: key}})
	next[wire.ConfigAck](p)
	p.send("w", wire.JobAssign{JobID: id, Kind: "chat", Request: wire.JobRequest{Text: "dummy-text"}, LLM: wire.JobLLM{Alias: "vh-a"}})
	next[wire.JobAccept](p)
	next[wire.JobEvent](p)
	p.Expect(callModel("wrong")).To(HavePrefix("401"))
	p.Expect(callModel("dummy-callback")).To(Equal("200 /v1/responses Bearer [REDACTED:configured]"))

	p.send("w", wire.JobCancel{JobID: id})
	p.Expect(next[wire.JobResult](p)).To(Equal(wire.JobResult{JobID: id, Outcome: "cancelled", FilesChangedCount: 2}))
	p.Expect(callModel("dummy-callback")).To(HavePrefix("403"))
	p.send("w", wire.ContentRequest{RequestID: id, Op: wire.OpChatSession, Params: wire.ContentParams{ConversationID: id}})
	p.Expect(string(next[wire.ContentResponse](p).Body)).To(ContainSubstring("hello [REDACTED:configured]"))
}
