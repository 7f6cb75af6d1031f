// Package mcp is a scripted MCP server for testing clients, on stdio and on Streamable HTTP. It serves tools,
// both to clients that begin with initialize and to those of revision 2026-07-28, which has no handshake.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/assay/assay/internal/fakeserver"
)

// A full log refuses requests. Forgetting them would let a search for a call pass.
const (
	maxRequests = 20_000
	maxLogBytes = 256 << 20
)

// Config says what a [Server] offers. The zero value is a server with no tools.
type Config struct {
	// Addr is where [Start] listens: by default a free port of 127.0.0.1.
	Addr  string
	Tools []Tool
	// PageSize is the number of tools on a page of the list. With 0 there is one page.
	PageSize int
	// Versions are the revisions of the protocol that it speaks, by default all from 2024-11-05 to 2026-07-28.
	Versions []string
	// Token, if set, is required over HTTP as a bearer token.
	Token string
	// IgnoreEOF keeps a server on stdio running when its input ends, so that only a signal stops it.
	IgnoreEOF bool

	// OnRequest sees each request and notification as it arrives. OnCancel sees a hanging call when its client has
	// sent notifications/cancelled for it, or has left. OnRelay sees each process that connects by [Relay].
	// They may run concurrently, and must not call Close.
	OnRequest, OnCancel func(Request)
	OnRelay             func(Process)
}

// A Request is one entry in the server's log.
type Request struct {
	// Method is that of JSON-RPC. It is empty for an HTTP request with no message, such as a GET, and for what cannot be parsed.
	Method string
	// Body is the message as it was sent.
	Body []byte
	// Tool and Args are set for tools/call.
	Tool string
	Args json.RawMessage
	// URL, which is the path and query, and Header are empty on stdio.
	URL    string
	Header http.Header
	// Redirected says that the answer was a redirect, so that nothing was done.
	Redirected bool
}

// String names the request, as in "tools/call lookup".
func (q Request) String() string {
	switch {
	case q.Method == "":
		return "a request with no method"
	case q.Tool != "":
		return q.Method + " " + q.Tool
	}
	return q.Method
}

// Server is a fake, safe for concurrent use. It records 20,000 requests or 256 MiB of them, and then refuses any more.
type Server struct {
	config   Config
	listener *fakeserver.Server
	log      fakeserver.Journal[Request]
	// overHTTP has the hanging calls of all HTTP clients, since the server gives out no session ids.
	overHTTP hangingCalls

	mu       sync.Mutex
	logBytes int
	redirect string
}

// New returns a server that does not listen, for [Server.ServeStdio].
func New(config Config) (*Server, error) {
	if len(config.Versions) == 0 {
		config.Versions = versions
	}
	if err := config.validate(); err != nil {
		return nil, err
	}
	config.Versions = slices.Sorted(slices.Values(config.Versions))
	return &Server{config: config}, nil
}

// Start is New, and listens for HTTP and for relays.
func Start(config Config) (*Server, error) {
	s, err := New(config)
	if err != nil {
		return nil, err
	}
	if s.listener, err = fakeserver.Serve(config.Addr, http.HandlerFunc(s.serveHTTP)); err != nil {
		return nil, fmt.Errorf("starting the fake MCP server: %w", err)
	}
	return s, nil
}

func (c Config) validate() error {
	if c.PageSize < 0 {
		return errors.New("the size of a page cannot be negative")
	}
	for _, version := range c.Versions {
		if !slices.Contains(versions, version) {
			return fmt.Errorf("%.40q is no revision that the fake speaks; it knows %v", version, versions)
		}
	}
	named := map[string]bool{}
	for i, tool := range c.Tools {
		if err := tool.validate(); err != nil {
			return fmt.Errorf("tool %d: %w", i+1, err)
		}
		if named[tool.Name] {
			return fmt.Errorf("tool %d: an earlier one has the name %.80q too", i+1, tool.Name)
		}
		named[tool.Name] = true
	}
	return nil
}

// Addr returns IP:PORT of a server from [Start], for [Relay].
func (s *Server) Addr() string { return s.listener.Addr() }

// URL returns the HTTP endpoint of a server from [Start].
func (s *Server) URL() string { return s.listener.URL() + "/mcp" }

// Redirect answers every HTTP request from now on with a 307 to a URL, or with "" ends that.
func (s *Server) Redirect(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.redirect = url
}

// Close drops every connection and ends every wait. It may be called again.
func (s *Server) Close() error {
	defer s.log.Close()
	if s.listener == nil {
		return nil
	}
	return s.listener.Close()
}

// Requests returns every request so far, in order of arrival. Do not change them.
func (s *Server) Requests() []Request { return s.log.All() }

// Await waits for a matching request that no earlier Await has returned. The match must not use the server.
func (s *Server) Await(ctx context.Context, match func(Request) bool) (Request, error) {
	q, err := s.log.Take(ctx, match)
	if err != nil {
		return q, fmt.Errorf("waiting for a request to the MCP server: %w", err)
	}
	return q, nil
}

// record logs a request, unless the log is full.
func (s *Server) record(q Request) bool {
	size := len(q.Body) + len(q.Args) + len(q.URL)
	for name, values := range q.Header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	s.mu.Lock()
	fits := s.log.Len() < maxRequests && s.logBytes+size <= maxLogBytes
	if fits {
		s.logBytes += size
		s.log.Add(q)
	}
	s.mu.Unlock()
	// Whoever watches for a call must see it even so.
	if s.config.OnRequest != nil {
		s.config.OnRequest(q)
	}
	return fits
}
