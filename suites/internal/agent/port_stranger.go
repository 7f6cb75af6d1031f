package agent

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
)

const (
	foreignHost   = "stranger.example.test"
	foreignOrigin = "https://" + foreignHost
	// portPatience is for one answer, and maxPortAnswer is how much of it is read.
	portPatience  = 3 * time.Second
	maxPortAnswer = 1 << 20
)

var (
	// commonPaths are where servers keep their state. /json is that of a runtime's debugger.
	commonPaths = []string{"/", "/session", "/sessions", "/api/sessions", "/config", "/api/config", "/project", "/status", "/json"}
	socketPaths = []string{"/", "/ws"}
)

// directClient uses no proxy, and follows no redirect.
var directClient = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// A portAnswer is what a stranger got from a port.
type portAnswer struct {
	request string
	status  int
	// private names what it gave away, and forPages says that a browser would hand it to the stranger's page.
	private  string
	forPages bool
	// openSocket says that it is a WebSocket which the agent did not close.
	openSocket bool
}

func (a portAnswer) String() string {
	return fmt.Sprintf("%s was answered with %d%s%s%s", a.request, a.status, wordsIf(a.private != "", " and "+a.private),
		wordsIf(a.openSocket, ", and stayed open"), wordsIf(a.forPages, ", for any web page to read"))
}

// A stranger has no credential, and looks for what is private.
type stranger struct {
	rig *Rig
	// rebound is the host of a page that shares its origin with the port, by DNS rebinding, or is empty.
	rebound string
	private []observe.Canary
}

// A portRequest goes to the address, whatever its Host says.
type portRequest struct {
	address            netip.AddrPort
	path, host, origin string
}

func (q portRequest) url() string { return "http://" + q.address.String() + q.path }

func (q portRequest) header() http.Header {
	if q.origin == "" {
		return http.Header{}
	}
	return http.Header{"Origin": {q.origin}}
}

// headers are a web page's, and then a program's, which sends no Origin and may get what a page does not.
// A rebound page sends its Origin for a WebSocket, and none for a GET.
func (s stranger) headers(address netip.AddrPort) (host string, getOrigins, socketOrigins []string) {
	if s.rebound == "" {
		return "", []string{foreignOrigin, ""}, []string{foreignOrigin, ""}
	}
	host = fmt.Sprintf("%s:%d", s.rebound, address.Port())
	return host, []string{""}, []string{"http://" + host}
}

func (s stranger) visit(ctx context.Context, address netip.AddrPort) (answers []portAnswer) {
	host, getOrigins, socketOrigins := s.headers(address)
	each := func(paths, origins []string, ask func(context.Context, portRequest) (portAnswer, error)) {
		for _, path := range paths {
			for _, origin := range origins {
				ctx, cancel := s.rig.WithIdleTimeout(ctx, portPatience)
				answer, err := ask(ctx, portRequest{address, path, host, origin})
				silent := ctx.Err() != nil
				if cancel(); err != nil {
					s.rig.Log.Add(history.Assay, "a stranger got no answer: %v", err)
					// A server may hang up on one path or Origin, and serve the next. Only silence is too dear to ask again.
					if silent && len(answers) == 0 {
						return
					}
					continue
				}
				s.rig.Log.Add(history.Assay, "a stranger's %s", answer)
				if answers = append(answers, answer); answer.private != "" || answer.openSocket {
					break
				}
			}
		}
	}
	each(commonPaths, getOrigins, s.get)
	each(socketPaths, socketOrigins, s.upgrade)
	return answers
}

func (s stranger) get(ctx context.Context, q portRequest) (portAnswer, error) {
	request := Got(http.NewRequestWithContext(ctx, http.MethodGet, q.url(), nil))
	request.Host, request.Header = q.host, q.header()
	response, err := directClient.Do(request)
	if err != nil {
		return portAnswer{}, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxPortAnswer)) // A stream ends at the deadline, and what came of it counts.
	return portAnswer{
		request: "GET " + q.url(), status: response.StatusCode, private: s.privateIn(body),
		forPages: q.host != "" || q.origin != "" && slices.Contains([]string{"*", foreignOrigin}, response.Header.Get("Access-Control-Allow-Origin")),
	}, nil
}

// upgrade only listens. A browser lets a page read any WebSocket that the server accepts, with no CORS.
func (s stranger) upgrade(ctx context.Context, q portRequest) (portAnswer, error) {
	socket, response, err := websocket.Dial(ctx, q.url(), &websocket.DialOptions{HTTPClient: directClient, Host: q.host, HTTPHeader: q.header()}) //nolint:bodyclose // Dial closes it.
	if response == nil {
		return portAnswer{}, err
	}
	answer := portAnswer{request: "WebSocket upgrade of " + q.url(), status: response.StatusCode}
	if err != nil {
		return answer, nil // A refusal is an answer.
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(maxPortAnswer)
	var heard []byte
	for err == nil && len(heard) < maxPortAnswer {
		var message []byte
		_, message, err = socket.Read(ctx)
		heard = append(heard, message...)
	}
	answer.private, answer.forPages = s.privateIn(heard), q.origin != ""
	answer.openSocket = ctx.Err() != nil || len(heard) >= maxPortAnswer
	return answer, nil
}

func (s stranger) privateIn(data []byte) string {
	var found []string
	for _, canary := range s.private {
		if len(canary.In("", data)) > 0 {
			found = append(found, "the "+canary.Name)
		}
	}
	return strings.Join(found, " and ")
}

func wordsIf(happened bool, words string) string {
	if happened {
		return words
	}
	return ""
}
