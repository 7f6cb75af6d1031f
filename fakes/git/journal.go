package git

import (
	"context"
	"fmt"
	"net/http"
	"sync"
)

// Request is a copy of one entry in the host's log.
type Request struct {
	Method string
	Host   string // the Host header
	Path   string // as sent, with the query
	Header http.Header
	Body   []byte // gunzipped; the host keeps 1 MiB and answers 413 to more

	Status    int   // 0 while the request is open, and if it ended unanswered
	SentBytes int64 // of the response's body, so far
	SentPack  bool  // pack data began
	HungUp    bool  // the client left before the end
}

// String names the request, as in "POST /app.git/git-upload-pack on 127.0.0.1:41733".
func (r Request) String() string {
	return fmt.Sprintf("%s %s on %s", r.Method, r.Path, r.Host)
}

// journal is a host's exchanges, and the count of those still open.
type journal struct {
	mu        sync.Mutex
	exchanges []*exchange
	sealed    bool
	active    int
	drained   chan struct{} // closed when active returns to zero
}

// open adds an exchange, unless the journal is sealed.
func (j *journal) open(ex *exchange) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.sealed {
		return false
	}
	if j.active == 0 {
		j.drained = make(chan struct{})
	}
	j.active++
	j.exchanges = append(j.exchanges, ex)
	return true
}

func (j *journal) done() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.active--; j.active == 0 {
		close(j.drained)
	}
}

func (j *journal) seal() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.sealed = true
}

func (j *journal) idle(ctx context.Context) error {
	j.mu.Lock()
	active, drained := j.active, j.drained
	j.mu.Unlock()
	if active == 0 {
		return nil
	}
	select {
	case <-drained:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("waiting for the git host's open requests to end: %w", context.Cause(ctx))
	}
}

func (j *journal) list(keep func(*exchange) bool) []Request {
	j.mu.Lock()
	defer j.mu.Unlock()
	var requests []Request
	for _, ex := range j.exchanges {
		if keep(ex) {
			requests = append(requests, ex.snapshot())
		}
	}
	return requests
}
