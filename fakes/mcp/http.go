package mcp

import (
	"io"
	"net/http"

	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/jsonrpc"
)

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, jsonrpc.MaxLine))
	if err == nil && r.URL.Path == relayPath {
		s.serveRelay(r.Context(), w, jsonrpc.Decode[Process](body))
		return
	}
	s.mu.Lock()
	redirect := s.redirect
	s.mu.Unlock()
	x := parse(body)
	x.URL, x.Header, x.Redirected = r.RequestURI, r.Header, redirect != ""

	var status int
	switch {
	case x.Redirected:
		w.Header().Set("Location", redirect)
		status = http.StatusTemporaryRedirect
	case r.URL.Path != "/mcp":
		status = http.StatusNotFound
	case s.config.Token != "" && !fakeserver.HasBearer(r, s.config.Token):
		w.Header().Set("WWW-Authenticate", "Bearer")
		status = http.StatusUnauthorized
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		status = http.StatusMethodNotAllowed
	case err != nil:
		status = http.StatusRequestEntityTooLarge
	default:
		s.answerHTTP(w, r, x)
		return
	}
	s.record(x.Request)
	w.WriteHeader(status)
}

func (s *Server) answerHTTP(w http.ResponseWriter, r *http.Request, x exchange) {
	a := s.handle(x, &s.overHTTP)
	switch {
	case a.fault == Die:
		panic(http.ErrAbortHandler)
	case a.fault == Hang:
		ctx := s.overHTTP.add(r.Context(), x.message.ID)
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush() // If the client has left, the context says so.
		s.hang(ctx, x.Request)
	case a.line == nil:
		w.WriteHeader(http.StatusAccepted)
	default:
		w.Header().Set("Content-Type", "application/json")
		if a.code == parseError || a.code == invalidRequest || a.code == unsupportedVersion {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = w.Write(a.line) // A client may leave.
	}
}
