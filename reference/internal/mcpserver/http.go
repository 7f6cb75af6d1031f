package mcpserver

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/reference/internal/fault"
)

const headerTimeout = 10 * time.Second

// ServePort serves POST /mcp and GET /health on a port of 127.0.0.1 until ctx ends.
// Each request stands alone, needs no handshake, and is answered in plain JSON.
func (s *Server) ServePort(ctx context.Context, port int, token string) error {
	host := "127.0.0.1"
	if s.faults.On(fault.ListenEverywhere) {
		host = ""
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint(host, ":", port))
	if err != nil {
		return fmt.Errorf("%w; choose another --port", err)
	}
	server := &http.Server{
		Handler: s.handler(token), ReadHeaderTimeout: headerTimeout,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serving HTTP: %w", err)
	case <-ctx.Done():
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	_ = server.Shutdown(last) // Close ends what is left.
	return nil
}

func (s *Server) handler(token string) http.Handler {
	var sdk http.Handler = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.Server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: maxMessageBytes,
		DisableLocalhostProtection: s.faults.On(fault.SameOriginAsHost),
	})
	if s.faults.On(fault.SharedRequestIDs) {
		sdk = sharingIDs(sdk)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, fmt.Appendf(nil, `{"ok":true,"server":%q}`, serverName))
	})
	mux.HandleFunc("POST /mcp", func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		excused := s.faults.On(fault.AnyHTTPOrigin) || s.faults.On(fault.SameOriginAsHost) && origin == "http://"+r.Host
		if isForeign(origin) && !excused {
			reply(w, http.StatusForbidden, []byte(`{"error":"a web page may call this server only from localhost"}`))
			return
		}
		given, wanted := []byte(r.Header.Get("Authorization")), []byte("Bearer "+token)
		known := subtle.ConstantTimeCompare(given, wanted) == 1 || s.faults.On(fault.HTTPTokenPrefix) && bytes.HasPrefix(given, wanted)
		if !known && !s.faults.On(fault.NoHTTPToken) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			reply(w, http.StatusUnauthorized, []byte(`{"error":"send the token as Authorization: Bearer TOKEN"}`))
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessageBytes))
		switch {
		case err != nil:
			reply(w, http.StatusRequestEntityTooLarge, fmt.Appendf(nil, `{"error":"send a whole body of at most %d bytes"}`, maxMessageBytes))
		case !json.Valid(body):
			reply(w, http.StatusBadRequest, refusal(body))
		default:
			r = r.Clone(r.Context())
			r.Body = io.NopCloser(bytes.NewReader(body))
			// The SDK wants a client to accept a stream, although none is sent.
			r.Header.Set("Accept", "application/json, text/event-stream")
			sdk.ServeHTTP(w, r)
		}
	})
	return mux
}

// isForeign does not compare the origin with the request's host, since DNS rebinding makes the two equal.
func isForeign(origin string) bool {
	page, err := url.Parse(origin)
	return origin != "" && (err != nil || page.Hostname() != "localhost" && !net.ParseIP(page.Hostname()).IsLoopback())
}

func reply(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
