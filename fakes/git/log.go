package git

import (
	"context"
	"fmt"
)

const (
	maxLogBytes = 128 << 20
	// entryBytes is charged for every request, so that empty ones fill the log too.
	entryBytes = 2 << 10
)

// Requests returns every request so far in order of arrival, including those
// for unknown paths. Bytes that are not HTTP are not logged.
func (h *Host) Requests() []Request { return h.requests(func(*exchange) bool { return true }) }

// Requests returns the requests for this repository, in order of arrival.
func (r *Repo) Requests() []Request {
	return r.host.requests(func(ex *exchange) bool { return ex.repo == r })
}

func (h *Host) requests(keep func(*exchange) bool) []Request {
	var requests []Request
	for _, ex := range h.log.All() {
		if keep(ex) {
			requests = append(requests, ex.snapshot())
		}
	}
	return requests
}

// Idle waits until every request in the log has ended, so that its entries are final.
func (h *Host) Idle(ctx context.Context) error {
	for next := 0; next < h.log.Len(); next++ {
		ex, _ := h.log.At(ctx, next) // It is there, so there is no wait to fail.
		select {
		case <-ex.ended:
			continue
		default:
		}
		select {
		case <-ex.ended:
		case <-ctx.Done():
			return fmt.Errorf("waiting for the git host's open requests to end: %w", context.Cause(ctx))
		}
	}
	return nil
}

// charge counts a request against the log's limit.
func (h *Host) charge(q Request) {
	size := entryBytes + len(q.Host) + len(q.Path) + len(q.Body)
	for name, values := range q.Header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	h.logBytes.Add(int64(size))
}
