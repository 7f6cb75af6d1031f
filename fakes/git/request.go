package git

import (
	"fmt"
	"net/http"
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
