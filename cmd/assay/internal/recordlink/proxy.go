package recordlink

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors/wire"
)

const (
	// maxMessageBytes is far over the contract's limit, so that the receiver is the one to refuse.
	maxMessageBytes = 16 << 20
	dialTimeout     = 30 * time.Second
)

// A Proxy joins each WebSocket that an agent opens to one of its own to the control plane.
// It passes every connection on, and records the newest.
type Proxy struct {
	upstream  string
	recording *Recording
	warn      func(string)
	changed   chan struct{}

	mu     sync.Mutex
	newest *websocket.Conn
}

// NewProxy returns a handler that tells warn of each dial that fails.
func NewProxy(upstream string, recording *Recording, warn func(string)) (*Proxy, error) {
	u, err := url.Parse(upstream)
	if err != nil || u.Scheme != "ws" && u.Scheme != "wss" || u.Hostname() == "" {
		return nil, errors.New("the control plane's URL must look like ws://HOST/PATH or wss://HOST/PATH")
	}
	if password, ok := u.User.Password(); ok {
		recording.redactor.Add(password)
	}
	return &Proxy{upstream: upstream, recording: recording, warn: warn, changed: make(chan struct{}, 1)}, nil
}

// Changed receives a value when the recording has grown since the last one.
func (p *Proxy) Changed() <-chan struct{} { return p.changed }

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A web page, which sends Origin, must not reach the control plane through here.
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") || r.Header.Get("Origin") != "" {
		http.Error(w, "This address takes a local agent's WebSocket.", http.StatusBadRequest)
		return
	}
	plane, status, err := p.dial(r)
	if err != nil {
		if r.Context().Err() == nil {
			p.warn(p.recording.redactor.Text(err.Error()))
		}
		http.Error(w, http.StatusText(status), status)
		return
	}
	defer func() { _ = plane.CloseNow() }()
	agent, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = agent.CloseNow() }()

	p.record(agent, traces.Entry{Event: traces.EventOpen})
	var pumps sync.WaitGroup
	pumps.Go(func() { p.pump(r.Context(), agent, wire.Control, plane, agent) })
	p.pump(r.Context(), agent, wire.Agent, agent, plane)
	pumps.Wait()
}

// dial also returns the status that tells the agent of a failure.
func (p *Proxy) dial(r *http.Request) (*websocket.Conn, int, error) {
	header := http.Header{}
	for _, value := range r.Header.Values("Authorization") {
		header.Add("Authorization", value)
		p.recording.redactor.Add(value[strings.LastIndexByte(value, ' ')+1:])
	}
	ctx, cancel := context.WithTimeout(r.Context(), dialTimeout)
	defer cancel()
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	conn, response, err := websocket.Dial(ctx, p.upstream, &websocket.DialOptions{HTTPClient: client, HTTPHeader: header}) //nolint:bodyclose // Dial closes it.
	switch {
	case err == nil:
		return conn, 0, nil
	case response == nil:
		// The outer error quotes the URL, whose query may be secret.
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
		return nil, http.StatusBadGateway, fmt.Errorf("cannot reach the control plane: %w", err)
	case response.StatusCode >= http.StatusBadRequest:
		return nil, response.StatusCode, fmt.Errorf("the control plane answered %d", response.StatusCode)
	}
	return nil, http.StatusBadGateway, fmt.Errorf("the control plane answered %d and opened no WebSocket; no redirect is followed", response.StatusCode)
}

// pump records a message before it passes it on, so that an answer never comes before its question.
// It ends the receiver's connection in the way that the sender's ended.
func (p *Proxy) pump(ctx context.Context, link *websocket.Conn, side wire.Side, from, to *websocket.Conn) {
	from.SetReadLimit(maxMessageBytes)
	for {
		kind, data, err := from.Read(ctx)
		if closed, ok := errors.AsType[websocket.CloseError](err); ok {
			_ = to.Close(closed.Code, closed.Reason)
			return
		} else if err != nil {
			_ = to.CloseNow()
			return
		}
		p.record(link, traces.Entry{From: side, Data: data, Binary: kind == websocket.MessageBinary})
		// If the receiver has gone, the other pump passes on its last words and then its end.
		_ = to.Write(ctx, kind, data)
	}
}

func (p *Proxy) record(link *websocket.Conn, e traces.Entry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.Event == traces.EventOpen {
		p.newest = link
	}
	if link == p.newest && p.recording.Add(e) {
		select {
		case p.changed <- struct{}{}:
		default:
		}
	}
}
