package recordlink

import (
	"net/http"
	"testing"

	"github.com/coder/websocket"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/control"
	"github.com/assay/assay/internal/loopback"
	"github.com/assay/assay/internal/redact"
	"github.com/assay/assay/vectors/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// proxied returns a plane, and a function that dials it through a proxy.
func proxied(t *testing.T) (*control.Plane, func(token string) (*websocket.Conn, int)) {
	plane := must(control.Start(control.Config{Token: canary}))
	server := must(loopback.Serve("", must(NewProxy(plane.URL(), New(redact.New(nil, "")), func(string) {}))))
	t.Cleanup(func() { _, _ = server.Close(), plane.Close() })
	return plane, func(token string) (*websocket.Conn, int) {
		conn, response, err := websocket.Dial(t.Context(), server.URL(), &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}}) //nolint:bodyclose // Dial closes it.
		if err == nil {
			t.Cleanup(func() { _ = conn.CloseNow() })
		}
		return conn, response.StatusCode
	}
}

func TestProxyPassesBytesAndOutlivesEitherSide(t *testing.T) {
	g := NewWithT(t)
	plane, dial := proxied(t)
	agent, _ := dial(canary)
	conn := must(plane.Accept(t.Context()))
	odd := []byte("{ \xff" + canary)
	conn.SendBinary(func(int64) []byte { return odd })
	kind, data, err := agent.Read(t.Context())
	g.Expect([]any{kind, data, err}).To(HaveExactElements(websocket.MessageBinary, odd, BeNil()))
	conn.Drop()
	_, _, err = agent.Read(t.Context())
	g.Expect(err).To(HaveOccurred())

	agent, _ = dial(canary)
	conn = must(plane.Accept(t.Context()))
	g.Expect(agent.Write(t.Context(), websocket.MessageText, wire.Marshal(wire.NewFrame("t", "", wire.Heartbeat{})))).To(Succeed())
	g.Expect(conn.Await(t.Context(), nil)).To(HaveField("Type", "heartbeat"))
	g.Expect(agent.CloseNow()).To(Succeed())
	<-conn.Closed()
}

func TestProxyReportsRefusalsAndFollowsNoRedirect(t *testing.T) {
	g := NewWithT(t)
	plane, dial := proxied(t)
	status := func(token string) int { _, code := dial(token); return code }
	g.Expect(status("wrong")).To(Equal(http.StatusUnauthorized))
	plane.AnswerWith(http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect))
	g.Expect(status(canary)).To(Equal(http.StatusBadGateway))
	g.Expect(plane.Dials()).To(HaveLen(2))
	g.Expect(plane.Close()).To(Succeed())
	g.Expect(status(canary)).To(Equal(http.StatusBadGateway))
}
