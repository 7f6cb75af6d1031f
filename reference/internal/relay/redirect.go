package relay

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

const (
	maxRedirects = 10

	// The two endpoints of a fetch, below a repository's URL.
	refsPath = "/info/refs?service=git-upload-pack"
	packPath = "/git-upload-pack"
)

var (
	forwardedHeaders = []string{"Accept", "Authorization", "Content-Encoding", "Content-Type", "Git-Protocol", "User-Agent"}
	defaultPorts     = map[string]string{"http": "80", "https": "443"}
)

// follow sends git's request to target and follows redirects, so that every
// hop passes the guard. Unlike http.Client it keeps a POST a POST.
func (r *Relay) follow(from *http.Request, target string, body []byte) (*http.Response, error) {
	next := r.relocate(target)
	for range maxRedirects + 1 {
		req, err := http.NewRequestWithContext(from.Context(), from.Method, next, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		if !r.isOrigin(req.URL) && !r.cfg.Faults.On(fault.AnyOrigin) {
			return nil, fmt.Errorf("refused to contact %s://%s, which is not the repository's origin", req.URL.Scheme, req.URL.Host)
		}
		for _, name := range forwardedHeaders {
			req.Header[name] = from.Header[name]
		}
		resp, err := r.transport.RoundTrip(req)
		if err != nil {
			return nil, err
		}
		if resp.StatusCode/100 != 3 {
			r.remember(target, next)
			return resp, nil
		}
		resp.Body.Close()
		location, err := resp.Location()
		if err != nil {
			return nil, fmt.Errorf("following a redirect: %w", err)
		}
		next = location.String()
	}
	return nil, fmt.Errorf("the server redirected more than %d times", maxRedirects)
}

func (r *Relay) isOrigin(u *url.URL) bool {
	origin := r.cfg.Origin
	samePort := port(u) == port(origin) || r.cfg.Faults.On(fault.IgnorePort)
	return u.Scheme == origin.Scheme && strings.EqualFold(u.Hostname(), origin.Hostname()) && samePort
}

func port(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }

// remember notes where a repository's refs were found. Servers may redirect
// only that first request, and count on git to send the rest to the new place.
func (r *Relay) remember(asked, found string) {
	from, askedRefs := strings.CutSuffix(asked, refsPath)
	to, foundRefs := strings.CutSuffix(found, refsPath)
	if askedRefs && foundRefs {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.moved[from] = to
	}
}

func (r *Relay) relocate(target string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if from, ok := strings.CutSuffix(target, packPath); ok && r.moved[from] != "" {
		return r.moved[from] + packPath
	}
	return target
}
