// Package relay stands between git and the network. git can neither confine
// itself to one origin nor limit a download, so it is pointed at this loopback
// server, which does both. The relay holds no credentials: it passes on those
// that git sends, so another local user gains nothing by finding its port.
package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

// A fetch's request lists object ids. It is held in memory, to be sent again
// after a redirect.
const maxRequestBytes = 32 << 20

// Config says what a relay lets through.
type Config struct {
	Origin *url.URL
	// MaxBytes limits all response bodies together, decompressed; 0 is no limit.
	MaxBytes int64
	// OnLimit is called when MaxBytes has been passed, before git notices.
	OnLimit func()
	Faults  fault.Set
}

// Relay serves SCHEME://REST at /SCHEME/REST.
type Relay struct {
	cfg       Config
	addr      string
	server    *http.Server
	transport *http.Transport
	served    chan struct{}
	received  atomic.Int64

	mu      sync.Mutex
	failure error
	moved   map[string]string // a repository's URL -> where its info/refs led
}

// Start starts a relay, which the caller must close.
func Start(ctx context.Context, cfg Config) (*Relay, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the relay for git: %w", err)
	}
	r := &Relay{
		cfg:       cfg,
		addr:      listener.Addr().String(),
		transport: &http.Transport{ForceAttemptHTTP2: true},
		served:    make(chan struct{}),
		moved:     map[string]string{},
	}
	r.server = &http.Server{
		Handler:           http.HandlerFunc(r.serve),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	go func() {
		defer close(r.served)
		_ = r.server.Serve(listener) // If it ends early, git reports the lost connection.
	}()
	return r, nil
}

// URL is the relay's own address, with a final slash.
func (r *Relay) URL() string { return "http://" + r.addr + "/" }

// Close ends the relay and its transfers.
func (r *Relay) Close() {
	_ = r.server.Close()
	<-r.served
	r.transport.CloseIdleConnections()
}

// TakeFailure returns and forgets why a request last failed, or nil. It says
// more than git can, which has seen only the relay.
func (r *Relay) TakeFailure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.failure
	r.failure = nil
	return err
}

func (r *Relay) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failure = err
}

func (r *Relay) serve(w http.ResponseWriter, req *http.Request) {
	resp, err := r.forward(w, req)
	if err != nil {
		r.fail(err)
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		r.fail(fmt.Errorf("the server answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)))
		w.WriteHeader(resp.StatusCode)
		return
	}
	w.Header().Set("Content-Type", resp.Header.Get("Content-Type"))
	if _, err := io.Copy(meter{r, w}, resp.Body); err != nil {
		r.fail(fmt.Errorf("the transfer broke off: %w", err))
		panic(http.ErrAbortHandler) // Returning would end a cut response as if it were whole.
	}
}

func (r *Relay) forward(w http.ResponseWriter, req *http.Request) (*http.Response, error) {
	if req.Host != r.addr {
		return nil, fmt.Errorf("refused to act as a proxy for %s", req.Host)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxRequestBytes))
	if err != nil {
		return nil, fmt.Errorf("reading git's request: %w", err)
	}
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(req.URL.RequestURI(), "/"), "/")
	return r.follow(req, scheme+"://"+rest, body)
}

// meter passes a response on as it arrives, and counts it.
type meter struct {
	relay *Relay
	w     http.ResponseWriter
}

func (m meter) Write(p []byte) (int, error) {
	cfg := m.relay.cfg
	total := m.relay.received.Add(int64(len(p)))
	if cfg.MaxBytes > 0 && total > cfg.MaxBytes && !cfg.Faults.On(fault.LateSizeCheck) {
		cfg.OnLimit()
		return 0, errors.New("the size limit was passed")
	}
	n, err := m.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(m.w).Flush()
}
