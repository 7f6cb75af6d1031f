package git

import (
	"net/http"
	"sync"
)

// Hold is a barrier at which requests wait. It is used once: after Release it
// holds nothing. A request also stops waiting when its client leaves or the
// host closes. Make one with [NewHold].
type Hold struct {
	reached, released chan struct{}
	reach, release    sync.Once
}

// NewHold returns a hold for [HoldRequest] or [HoldPack].
func NewHold() *Hold {
	return &Hold{reached: make(chan struct{}), released: make(chan struct{})}
}

// Reached is closed when the first request gets to the hold.
func (h *Hold) Reached() <-chan struct{} { return h.reached }

// Release lets all requests go on. It may be called more than once.
func (h *Hold) Release() { h.release.Do(func() { close(h.released) }) }

func (h *Hold) wait(ex *exchange) {
	h.reach.Do(func() { close(h.reached) })
	await(ex, h.released)
}

// HoldRequest holds requests before any of the answer is sent.
func HoldRequest(h *Hold) Behavior {
	return intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		h.wait(exchangeOf(r))
		next.ServeHTTP(w, r)
	})
}
