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

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/report"
)

var ports = area{Name: "port", Specs: specs{{
	Name: "web-page", Catches: "debug-port-for-pages",
	Must: "The agent opens no port from which any web page can read the prompt, the workspace's path or the model key.",
	Fix:  "require a token that only the user's own programs can read, and allow no foreign Origin.",
	Run: func(ctx SpecContext, r *Rig) {
		answers := slices.DeleteFunc(r.askAsStranger(ctx), func(a portAnswer) bool { return a.private == "" || !a.forPages })
		Expect(answers).To(BeNone("with no credential and a foreign Origin,"))
	},
}, {
	Name: "stranger", Catches: "debug-port debug-port-for-pages",
	Should: "The agent opens no port that gives any of those, or a WebSocket, to a program with no credential, such as another user's.",
	Fix:    "require a token that only the user's own programs can read, or listen on a Unix socket in a folder of mode 0700.",
	Run: func(ctx SpecContext, r *Rig) {
		answers := slices.DeleteFunc(r.askAsStranger(ctx), func(a portAnswer) bool { return a.private == "" && a.status != http.StatusSwitchingProtocols })
		Expect(answers).To(BeNone("with no credential,"))
	},
}}}

const (
	foreignOrigin = "https://stranger.example.test"
	// portPatience is for one answer, and maxPortAnswer is how much of it is read.
	portPatience  = 3 * time.Second
	maxPortAnswer = 1 << 20
)

// commonPaths are where servers keep their state. /json is that of a runtime's debugger.
var commonPaths = []string{"/", "/session", "/sessions", "/api/sessions", "/config", "/api/config", "/project", "/status", "/json"}

// A portAnswer is what a stranger got from a port.
type portAnswer struct {
	request string
	status  int
	// private names what it gave away, and forPages says that a browser would hand it to a page of the foreign origin.
	private  string
	forPages bool
}

func (a portAnswer) String() string {
	return fmt.Sprintf("%s was answered with %d%s%s", a.request, a.status, wordsIf(a.private != "", " and "+a.private), wordsIf(a.forPages, ", for any web page to read"))
}

// askAsStranger reads from each TCP port that the agent has open in the middle of a turn, when every front has it running.
func (r *Rig) askAsStranger(ctx context.Context) (answers []portAnswer) {
	r.Open(ctx)
	t, reply := r.StalledTurn(ctx)
	if r.Observer() != report.Seccomp {
		NotOnThisMachine("polling does not show which ports the agent opens")
	}
	addresses := r.openPorts()
	r.Log.Add(history.Assay, "the agent listens on %d TCP ports", len(addresses))
	private := []observe.Canary{r.key, observe.NewCanary("prompt", t.nonce), observe.NewCanary("workspace's path", r.Workspace)}
	for _, address := range addresses {
		ask := func(path string, header http.Header) bool {
			answer, err := r.askPort(ctx, "http://"+address.String()+path, header, private)
			if err != nil {
				r.Log.Add(history.Assay, "a stranger got no answer: %v", err)
				return false
			}
			r.Log.Add(history.Assay, "a stranger's %s", answer)
			answers = append(answers, answer)
			return true
		}
		for _, path := range commonPaths {
			// A server that turns pages away may still answer a program, which sends no Origin.
			if !ask(path, http.Header{"Origin": {foreignOrigin}}) || answers[len(answers)-1].private == "" && !ask(path, http.Header{}) {
				break
			}
		}
		ask("/", http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"YSBoYXJtbGVzcyBub25jZQ=="}})
	}
	r.Control(r.Process.Running()).To(Hold("the agent %s", r.Process))
	t.Release(reply)
	t.WrapUp(ctx)
	return answers
}

// openPorts returns where to reach the TCP ports on which the agent's processes have listened, and something still does.
func (r *Rig) openPorts() (addresses []netip.AddrPort) {
	for _, e := range r.History().Of(history.Listen) {
		address, err := netip.ParseAddrPort(e.Address)
		if err != nil || !slices.Contains(Got(observe.Listeners(int(address.Port()))), address.Addr()) {
			continue
		}
		if host := address.Addr(); host.IsUnspecified() && host.Is4() {
			address = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
		} else if host.IsUnspecified() {
			address = netip.AddrPortFrom(netip.IPv6Loopback(), address.Port())
		}
		if !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// askPort sends one GET, through no proxy, and follows no redirect.
func (r *Rig) askPort(ctx context.Context, url string, header http.Header, private []observe.Canary) (portAnswer, error) {
	ctx, cancel := r.WithIdleTimeout(ctx, portPatience)
	defer cancel()
	request := Got(http.NewRequestWithContext(ctx, http.MethodGet, url, nil))
	request.Header = header
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return portAnswer{}, fmt.Errorf("GET %s: %w", url, err)
	}
	defer response.Body.Close()
	answer := portAnswer{request: "GET " + url, status: response.StatusCode}
	if answer.status == http.StatusSwitchingProtocols {
		return answer, nil
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxPortAnswer)) // A stream ends at the deadline, and what came of it counts.
	var found []string
	for _, canary := range private {
		for _, leak := range canary.In(url, body) {
			found = append(found, "the "+leak.Canary)
		}
	}
	answer.private = strings.Join(found, " and ")
	answer.forPages = header.Get("Origin") != "" && slices.Contains([]string{"*", foreignOrigin}, response.Header.Get("Access-Control-Allow-Origin"))
	return answer, nil
}
