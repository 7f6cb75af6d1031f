package content

import (
	"context"
	"encoding/json"
	"testing"
	"testing/synctest"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/link/linktest"
	"github.com/assay/assay/vectors/wire"
)

type waitingSource struct{}

func (waitingSource) Read(ctx context.Context, _ string, _ wire.ContentRequest) (string, json.RawMessage) {
	<-ctx.Done()
	return "ok", json.RawMessage("{}")
}

func TestAWaitEndsWithItsCancelOrItsConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, peer := NewServer(waitingSource{}, fault.Set{}), linktest.NewPeer()
		for _, id := range []string{"a", "b"} {
			s.Request(peer, "w", wire.ContentRequest{RequestID: id, Op: wire.OpJobStream})
		}
		if s.Cancel(peer, "other", wire.ContentCancel{RequestID: "a"}) == nil {
			t.Error("a cancel under another workspace was not refused")
		}
		synctest.Wait()
		s.Cancel(peer, "w", wire.ContentCancel{RequestID: "b"})
		peer.Expect(t, wire.ContentResponse{RequestID: "b", Op: wire.OpJobStream, Status: "aborted"})
		peer.Close()
		s.Wait()
	})
}
