package link

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/control"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/vectors/wire"
)

// A receiver is the customer's webhook endpoint. A delivery is the one effect of the link that
// needs no worker, so the session checks judge refusals by it.
type receiver struct {
	*fakeserver.Server
	posts  fakeserver.Journal[post]
	status atomic.Int32
	// location, once set, goes with a status that redirects.
	location atomic.Pointer[string]
	received atomic.Int64
}

// The receiver keeps every post, so it turns down an agent that floods it.
const (
	keptPostBytes = 64 << 20
	postOverhead  = 4 << 10
)

type post struct {
	deliveryID, url string
	header          http.Header
	body            []byte
}

func (p post) String() string {
	return fmt.Sprintf("%d bytes as the delivery %s", len(p.body), p.deliveryID)
}

func startReceiver(s *stage.Stage) *receiver {
	rc := &receiver{}
	rc.status.Store(http.StatusNoContent)
	rc.Server = Serving(fakeserver.Serve("", http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
		body, _ := io.ReadAll(io.LimitReader(q.Body, 4<<20))
		if rc.received.Add(int64(len(body))+postOverhead) > keptPostBytes {
			w.WriteHeader(http.StatusInsufficientStorage)
			return
		}
		p := post{q.Header.Get("X-Webhook-Delivery"), q.RequestURI, q.Header, body}
		s.Log.Add("webhook receiver", "got %s", p)
		rc.posts.Add(p)
		if location := rc.location.Load(); location != nil {
			w.Header().Set("Location", *location)
		}
		w.WriteHeader(int(rc.status.Load()))
	})))
	return rc
}

// A hook is a webhook with the frames that carry it.
type hook struct {
	id     string
	body   []byte
	frames []wire.WebhookForward
}

const hookEvent = "push"

// newHook makes a body that holds every byte value. With chunkBytes 0 it travels in one frame.
func (r *rig) newHook(size, chunkBytes int) hook {
	h := hook{id: r.UUID(), body: make([]byte, size)}
	for i := range h.body {
		h.body[i] = byte(i + i/251)
	}
	copy(h.body, h.id)
	h.frames = control.Webhook(h.id, hookEvent, h.body, chunkBytes)
	return h
}

func (r *rig) smallHook() hook { return r.newHook(40, 0) }

func (r *rig) forward(frames ...wire.WebhookForward) {
	for _, frame := range frames {
		r.send(frame)
	}
}

func (r *rig) postsOf(h hook) []post {
	return slices.DeleteFunc(r.receiver.posts.All(), func(p post) bool {
		return p.deliveryID != h.id && !bytes.Contains(p.body, []byte(h.id))
	})
}

func (r *rig) awaitAck(ctx context.Context, h hook) string {
	return await(ctx, r, func(ack wire.WebhookAck) bool { return ack.DeliveryID == h.id }).Status
}

func (r *rig) expectDelivered(ctx context.Context, h hook) {
	status := r.awaitAck(ctx, h)
	Expect(status == "delivered").To(Hold("a lawful webhook of %d bytes was acknowledged as %s", len(h.body), status))
	posts := r.postsOf(h)
	Expect(len(posts) == 1).To(Hold("a webhook that was acknowledged as delivered reached the receiver %d times", len(posts)))
	Expect(bytes.Equal(posts[0].body, h.body)).To(Hold("the receiver got %d bytes that are not the %d that were sent", len(posts[0].body), len(h.body)))
	Expect(posts[0].deliveryID == h.id && posts[0].header.Get("X-Webhook-Event") == hookEvent).To(Hold("the POST lacks X-Webhook-Delivery or X-Webhook-Event"))
}

func (r *rig) deliver(ctx context.Context, h hook) {
	r.forward(h.frames...)
	r.expectDelivered(ctx, h)
}

// showDelivery is the control that the agent delivers webhooks.
func (r *rig) showDelivery(ctx context.Context, h hook) { Given(func() { r.deliver(ctx, h) }) }

// expectWithheld requires that a webhook is acknowledged with a status, and never reaches the receiver.
func (r *rig) expectWithheld(ctx context.Context, h hook, want, although string) {
	status := r.awaitAck(ctx, h)
	r.expectUndelivered(ctx, h, although)
	Expect(status == want).To(Hold("the webhook was acknowledged as %s, not %s, although %s", status, want, although))
}

func (r *rig) expectUndelivered(ctx context.Context, h hook, although string) {
	r.never(ctx, func() { Expect(r.postsOf(h)).To(BeNone("although %s, the receiver got", although)) })
}
