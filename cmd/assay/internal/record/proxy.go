package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/assay/assay/cmd/assay/internal/redact"
	"github.com/assay/assay/internal/fakeserver"
)

// A ModelRequest is what a recording needs of a request to the model, in any dialect.
type ModelRequest struct {
	// InLoop is false for a side call, such as for a title, which is no part of a turn.
	InLoop bool
	// The calls in the conversation, before and after the user last spoke.
	Earlier, SincePrompt []ModelCall
	// Misfits, if set, reports whether a call fits none of the request's tools.
	Misfits func(ModelCall) bool
}

// A ModelCall is a tool call as the model made it.
type ModelCall struct {
	ID, Name string
	Args     json.RawMessage
	Input    string
	// malformed says that it fitted no tool when it was made, so that a replay is not to take that for a typing mistake.
	malformed bool
}

// serveProxy passes requests to the model's host. It reads no answer but for its status: the model's
// calls come back in the next request, in one piece.
func serveProxy(model *url.URL, read func(*http.Request) ModelRequest, s *session, notes *queue) (*fakeserver.Server, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, ForceAttemptHTTP2: true}
	return fakeserver.Serve("", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		learnKeys(s.redactor, r)
		// Otherwise the first byte of an answer may close the request's body under the transport.
		_ = http.NewResponseController(w).EnableFullDuplex()
		copied := r.Clone(r.Context())
		// Only the queue touches this.
		inLoop := false
		r.Body = &bodyTap{ReadCloser: r.Body, whole: func(body []byte) {
			notes.add(len(body), func() {
				defer notes.release(len(body))
				copied.Body = io.NopCloser(bytes.NewReader(body))
				if q := read(copied); q.InLoop {
					inLoop = true
					s.modelAsked(q)
				}
			})
		}}
		answered := func(status int) {
			notes.add(0, func() {
				if inLoop {
					s.modelAnswered(status)
				}
			})
		}
		proxy := httputil.ReverseProxy{
			Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
			Rewrite: func(p *httputil.ProxyRequest) {
				p.Out.URL.Scheme, p.Out.URL.Host, p.Out.URL.RawQuery, p.Out.Host = model.Scheme, model.Host, p.In.URL.RawQuery, ""
			},
			ModifyResponse: func(answer *http.Response) error { answered(answer.StatusCode); return nil },
			ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
				if r.Context().Err() == nil {
					answered(http.StatusBadGateway)
				}
				http.Error(w, "assay record could not reach the model: "+s.redactor.Text(err.Error()), http.StatusBadGateway)
			},
		}
		proxy.ServeHTTP(w, r)
	}))
}

// minKey leaves out the stand-ins, such as "none" and "ollama", that local models are given.
const minKey = 8

func learnKeys(redactor *redact.Redactor, r *http.Request) {
	for _, value := range []string{r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"),
		r.Header.Get("Api-Key"), r.URL.Query().Get("key")} {
		if key := value[strings.LastIndex(value, " ")+1:]; len(key) >= minKey {
			redactor.Add(key)
		}
	}
}

// A bodyTap hands over a body once it has passed, unless it is too large.
type bodyTap struct {
	io.ReadCloser
	whole func([]byte)
	seen  []byte
}

func (b *bodyTap) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.whole == nil {
		return n, err
	}
	if b.seen = append(b.seen, p[:n]...); len(b.seen) > maxMessage {
		b.whole, b.seen = nil, nil
	} else if errors.Is(err, io.EOF) {
		b.whole(b.seen)
		b.whole = nil
	}
	return n, err
}
