// Package content answers each content request once, without holding up the link. A Source has the content.
package content

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/link"
	"github.com/assay/assay/vectors/wire"
)

// maxOpen is how many requests may wait at once. Further ones are unavailable.
const maxOpen = 256

// A Source reads content from the customer's machine.
type Source interface {
	// Read returns a status of content.response and, with ok, a body. It may wait, until ctx ends.
	Read(ctx context.Context, workspace string, request wire.ContentRequest) (status string, body json.RawMessage)
}

// A Server keeps track of the open requests. It is safe for concurrent use.
type Server struct {
	source  Source
	faults  fault.Set
	workers sync.WaitGroup

	mu   sync.Mutex
	open map[key]pending
}

// A key includes the connection, since a request does not outlive it.
type key struct {
	peer link.Peer
	id   string
}

type pending struct {
	workspace string
	cancel    context.CancelFunc
}

// NewServer returns a server with no open requests. The caller waits for it.
func NewServer(source Source, faults fault.Set) *Server {
	return &Server{source: source, faults: faults, open: map[key]pending{}}
}

// Request starts to answer a request. One that is already open gets no second answer.
func (s *Server) Request(peer link.Peer, workspace string, request wire.ContentRequest) *link.Refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	k, response := key{peer, request.RequestID}, wire.ContentResponse{RequestID: request.RequestID, Op: request.Op}
	if p, repeated := s.open[k]; repeated {
		return link.SameWorkspace(s.faults, p.workspace, workspace)
	}
	if len(s.open) >= maxOpen {
		response.Status = "unavailable"
		_ = peer.Send(workspace, response)
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.open[k] = pending{workspace, cancel}
	s.workers.Go(func() {
		select {
		case <-peer.Done():
			cancel()
		case <-ctx.Done():
		}
	})
	s.workers.Go(func() {
		defer cancel()
		response.Status, response.Body = s.source.Read(ctx, workspace, request)
		if ctx.Err() != nil {
			response.Status, response.Body = "aborted", nil
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.open, k)
		_ = peer.Send(workspace, response)
	})
	return nil
}

// Cancel ends the wait of an open request.
func (s *Server) Cancel(peer link.Peer, workspace string, cancel wire.ContentCancel) *link.Refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, open := s.open[key{peer, cancel.RequestID}]
	if !open {
		return nil
	}
	refusal := link.SameWorkspace(s.faults, p.workspace, workspace)
	if refusal == nil && !s.faults.On(fault.IgnoreContentCancel) {
		p.cancel()
	}
	return refusal
}

// Wait returns when no request is open, which is soon after the last connection has ended.
func (s *Server) Wait() { s.workers.Wait() }
