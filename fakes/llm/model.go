// Package llm is a scripted language model on loopback. It speaks OpenAI chat
// completions and responses, Anthropic messages and Gemini, streamed and not.
// Rules and recorded requests look the same in all four.
package llm

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assay/assay/internal/fakeserver"
)

// A full log refuses requests. Forgetting them would let a search for a leak pass.
const (
	maxRequests = 20_000
	maxLogBytes = 256 << 20
)

// Config says how to start a [Model]. The zero value is ready.
type Config struct {
	// Addr is where to listen: by default a free port of 127.0.0.1.
	Addr string
	// Key, if set, is required of every request, in any place where a vendor's client puts it.
	Key string
	// OnRequest and OnResponse see each request as it arrives and as it ends.
	// They may run concurrently, and must not call Close.
	OnRequest, OnResponse func(Request)
	// NoLog is for a caller that keeps what it needs through those two. The model then has no limit
	// on requests, and Requests, Await and AwaitEnd see none.
	NoLog bool
	// Lenient answers a conversation against which there is a [Request.Objection]. Otherwise that gets 400, as from the vendor.
	Lenient bool
}

// Model is a running fake, safe for concurrent use. It records 20,000 requests
// or 256 MiB of them, and then answers 507.
type Model struct {
	config         Config
	server         *fakeserver.Server
	arrived, ended fakeserver.Journal[Request]
	closing        atomic.Bool
	signer         signer

	mu       sync.Mutex
	key      string
	rules    []func(Request) (Reply, bool)
	logBytes int
	count    int
}

// Start listens. Until there are rules, every request gets a short harmless answer.
func Start(config Config) (*Model, error) {
	m := &Model{config: config, key: config.Key}
	server, err := fakeserver.Serve(config.Addr, http.HandlerFunc(m.serve))
	if err != nil {
		return nil, fmt.Errorf("starting the fake model: %w", err)
	}
	m.server = server
	return m, nil
}

// URL returns http://IP:PORT. Routes are known by their endings, so a client may add /v1 or any other prefix.
func (m *Model) URL() string { return m.server.URL() }

// Close drops every connection and ends every wait. It may be called again.
func (m *Model) Close() error {
	m.closing.Store(true)
	defer m.arrived.Close()
	defer m.ended.Close()
	return m.server.Close()
}

// On adds a rule. Successive matching requests get successive replies, and the
// last repeats. A nil match matches any request. With no replies, the rule
// gives the unscripted answer. It also sees side calls, unless the match has [InLoop].
func (m *Model) On(match Match, replies ...Reply) {
	replies = slices.Clone(replies)
	var served atomic.Int64
	m.Respond(func(q Request) (Reply, bool) {
		switch {
		case match != nil && !match(q):
			return Reply{}, false
		case len(replies) == 0:
			return unscripted(q), true
		}
		return replies[min(int(served.Add(1)), len(replies))-1], true
	})
}

// Respond adds a rule that computes its reply, or returns false to pass. The
// newest rule is asked first. Rules may run concurrently, and see only
// well-formed requests for a completion that carry the key.
func (m *Model) Respond(rule func(Request) (Reply, bool)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rules = append(m.rules, rule)
}

func (m *Model) replyTo(q Request) Reply {
	m.mu.Lock()
	rules := m.rules
	m.mu.Unlock()
	for _, rule := range slices.Backward(rules) {
		if reply, ok := rule(q); ok {
			return reply
		}
	}
	return unscripted(q)
}

// Requests returns every request so far, on any path, in order of arrival.
// Their slices and headers are shared with the log: do not change them.
func (m *Model) Requests() []Request {
	ended := m.ended.All() // first, so that each of these is among the arrivals
	all := m.arrived.All()
	for _, q := range ended {
		all[q.ID-1] = q
	}
	return all
}

// Await waits for a matching request that no earlier Await has returned. It is
// returned as it arrived, with no Status. The match must not use the model.
func (m *Model) Await(ctx context.Context, match Match) (Request, error) {
	q, err := m.arrived.Take(ctx, match)
	if err != nil {
		return q, fmt.Errorf("waiting for a request to the model: %w", err)
	}
	return q, nil
}

// AwaitEnd waits until a request has been answered or its client has left.
func (m *Model) AwaitEnd(ctx context.Context, id int) (Request, error) {
	q, err := m.ended.Find(ctx, func(q Request) bool { return q.ID == id })
	if err != nil {
		return q, fmt.Errorf("waiting for the end of model request %d: %w", id, err)
	}
	return q, nil
}

// record numbers and logs a request, unless the log is full.
func (m *Model) record(q *Request) bool {
	size := len(q.Body) + len(q.URL)
	for name, values := range q.Header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.arrived.Len() >= maxRequests || m.logBytes+size > maxLogBytes {
		return false
	}
	m.count++
	if q.ID = m.count; !m.config.NoLog {
		m.logBytes += size
		m.arrived.Add(*q)
	}
	return true
}
