package webhook

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/link/linktest"
	"github.com/assay/assay/reference/internal/policy"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

func start(t *testing.T, url string) (*Forwarder, *linktest.Peer) {
	limits := vectors.Limits{WebhookMaxBytes: 100, WebhookMaxOpenAssemblies: 2, WebhookAssemblySeconds: 30}
	f, peer := NewForwarder(url, policy.NewGate(limits, fault.Set{}), limits, fault.Set{}), linktest.NewPeer()
	t.Cleanup(f.Close)
	f.Connected(peer)
	return f, peer
}

func split(id string, parts ...string) (frames []wire.WebhookForward) {
	body := strings.Join(parts, "")
	for i, part := range parts {
		frames = append(frames, wire.WebhookForward{
			DeliveryID: id, Event: "push", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(body))), Body: []byte(part),
			Chunk: &wire.Chunk{Index: i, Count: len(parts), TotalBytes: len(body)},
		})
	}
	return frames
}

func ack(id, status string) wire.WebhookAck { return wire.WebhookAck{DeliveryID: id, Status: status} }

func TestInterleavedBodiesAreEachPostedOnce(t *testing.T) {
	g, posts := NewWithT(t), make(chan string, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- r.Header.Get("X-Webhook-Delivery") + " " + r.Header.Get("X-Webhook-Event") + " " + string(body)
		if string(body) == "move" {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}
	}))
	defer receiver.Close()
	f, peer := start(t, receiver.URL)

	a, b := split("a", "\xff", "\x00"), split("b", "mo", "ve")
	f.Receive("w", a[0])
	f.Receive("w", b[0])
	g.Expect(f.Receive("other", a[1])).NotTo(BeNil())
	f.Receive("w", a[1])
	peer.Expect(t, ack("a", delivered))
	f.Receive("w", a[0])
	f.Receive("w", a[1])
	f.Receive("w", b[1])
	peer.Expect(t, ack("b", failed))
	g.Expect([]string{<-posts, <-posts}).To(Equal([]string{"a push \xff\x00", "b push move"}))
	g.Expect(posts).To(BeEmpty())
}

func TestABrokenDeliveryGetsOneAck(t *testing.T) {
	type frames = []wire.WebhookForward
	for name, c := range map[string]struct {
		spoil  func(frames)
		status string
	}{
		"no receiver": {func(frames) {}, failed},
		"digest":      {func(f frames) { f[1].Body = []byte("xx") }, badDigest},
		"late start":  {func(f frames) { f[0], f[1] = f[1], f[0] }, badChunk},
		"repeat":      {func(f frames) { f[1] = f[0] }, badChunk},
		"other event": {func(f frames) { f[1].Event = "pull" }, badChunk},
		"no chunk":    {func(f frames) { f[1].Chunk = nil }, badChunk},
		"short":       {func(f frames) { f[1].Body = []byte("x") }, badChunk},
		"long":        {func(f frames) { f[1].Body = []byte("xxxxx") }, badChunk},
	} {
		t.Run(name, func(t *testing.T) {
			f, peer := start(t, "")
			chunks := split("a", "ab", "cd", "ef")
			c.spoil(chunks)
			for _, chunk := range chunks {
				f.Receive("w", chunk)
			}
			peer.Expect(t, ack("a", c.status))
			NewWithT(t).Expect(peer.Sent).To(BeEmpty())
		})
	}
}

func TestAssembliesAreBoundedInNumberAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, peer := start(t, "")
		for _, id := range []string{"a", "b", "c"} {
			f.Receive("w", split(id, "1", "2")[0])
		}
		peer.Expect(t, ack("c", tooMany))

		next, began := linktest.NewPeer(), time.Now()
		f.Connected(next)
		f.Receive("w", split("c", "1", "2")[0])
		next.Expect(t, ack("c", expired))
		NewWithT(t).Expect(time.Since(began)).To(Equal(30 * time.Second))
	})
}
