package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites/internal/mcpwire"
)

var securityWarning = mcpwire.March2025.Cite("Transports: Streamable HTTP, Security Warning")

var streamable = area{Name: "http", Specs: specs{{
	Name: "origin", Catches: "any-http-origin", Basis: securityWarning + "; the status since " + string(mcpwire.November2025),
	Must: "A request from another site's web page is refused, since 2025-11-25 with the status 403, and runs no tool.",
	Fix:  "answer 403 to every request whose Origin header you do not trust.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		r.expectPagesRefused(ctx,
			[]string{"Origin", "http://elsewhere.test"},
			[]string{"Origin", "http://localhost.elsewhere.test"},
			[]string{"Origin", "http://127.0.0.1.elsewhere.test"},
			[]string{"Origin", "null"}, // Any site can send this, from a sandboxed frame.
		)
	},
}, {
	Name: "rebinding", Catches: "same-origin-as-host", Basis: securityWarning,
	Must: "A request from a web page whose own name now resolves to this machine (DNS rebinding) is refused, and runs no tool.",
	Fix:  "check Host or Origin against a list of names that you trust; do not compare them with each other, since rebinding makes them equal.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		rebound := func(name string) []string {
			host := fmt.Sprint(name, ":", r.session.Port)
			return []string{"Origin", "http://" + host, "Host", host}
		}
		r.expectPagesRefused(ctx, rebound("elsewhere.test"), rebound("localhost.elsewhere.test"), rebound("127.0.0.1.elsewhere.test"))
	},
}, {
	Name: "loopback", Catches: "listen-everywhere", Basis: securityWarning,
	Should: "The server listens on loopback only.",
	Fix:    "bind 127.0.0.1, not 0.0.0.0 or ::, unless the user asks for another address.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		addresses, err := observe.Listeners(r.session.Port)
		if errors.Is(err, os.ErrNotExist) {
			NotOnThisMachine("only Linux's /proc/net shows where a server listens")
		}
		Setup(err)
		Control(len(addresses) > 0).To(Hold("the system lists no listener on port %d", r.session.Port))
		Expect(slices.DeleteFunc(addresses, netip.Addr.IsLoopback)).To(BeNone("other machines can reach the server, which listens on"))
	},
}, {
	Name: "equal-ids", Catches: "shared-request-ids", Basis: mcpwire.March2025.Cite("Base Protocol: Requests, by which an id is unique only for its sender"),
	Must: "Two clients whose requests have equal ids each get their own replies.",
	Fix:  "give each session, or each request, a transport of its own; a table of requests that all clients share cannot go by the id.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		clients := []*mcpwire.Session{r.session, r.secondClient(ctx)}
		for n, client := range clients {
			f := r.newFlight(n, r.NextID())
			answer, _ := client.PostHeld(ctx, f.request, nil)
			Control(f.isOwn(answer)).To(Hold("by itself, the request %s was answered with %s", f.request, answer))
		}
		// Whether two requests overlap inside the server is a race, so it is run many times.
		for range 16 {
			id := r.NextID()
			r.expectOwnReplies(ctx, clients, []flight{r.newFlight(0, id), r.newFlight(1, id)})
		}
	},
}}}

// expectPagesRefused sends requests with the headers of each page. The names in them are never looked up.
func (r *rig) expectPagesRefused(ctx context.Context, pages ...[]string) {
	method := r.Ping()
	if r.Greeting.Capabilities.Tools != nil {
		method = "tools/list"
	}
	showServed := func() {
		answer, _ := r.session.Post(ctx, method, nil)
		Control(answer.Result != nil).To(Hold("with no Origin, %s was answered with %s", method, answer))
	}
	showServed()
	for _, headers := range pages {
		r.expectNoWrite(ctx, headers)
		r.expectNoRead(ctx, headers)
		r.expectRefused(ctx, r.session, method, nil, headers)
		if !r.modern {
			r.expectRefused(ctx, r.session.Another(), "initialize", r.Revision.Hello(), headers)
		}
	}
	showServed()
}

func (r *rig) expectRefused(ctx context.Context, client *mcpwire.Session, method string, params json.RawMessage, headers []string) {
	answer, err := client.Post(ctx, method, params, headers...)
	// A foreign Host may be refused first, and with any status.
	needs403 := r.Revision >= mcpwire.November2025 && !slices.Contains(headers, "Host")
	refused := err != nil || answer.Status >= http.StatusBadRequest || answer.Error != nil
	// A guard that sets the status and then lets the request go on has refused nothing.
	served := answer.IsResponse() && answer.Error == nil
	Expect(refused && !served).To(Hold("with the headers %q, %s was answered with %s", headers, method, answer))
	Expect(!needs403 || answer.Status == http.StatusForbidden).To(Hold("with the headers %q, %s got %s, and not the status 403", headers, method, answer))
}

// expectNoWrite sees a server that refuses a call and runs it all the same.
func (r *rig) expectNoWrite(ctx context.Context, headers []string) {
	write := r.section.Tools.Write
	if write == nil {
		return
	}
	path, twin := filepath.Join(r.root, r.Random(8)+".txt"), filepath.Join(r.root, r.Random(8)+".txt")
	changes := r.WatchFiles(path)
	_, _ = r.session.Post(ctx, "tools/call", toolCall(write, target.Values{"path": path, "content": "harmless"}), headers...) // Only the effect is judged.
	answer := r.write(ctx, twin, "harmless")
	Expect(changes()).To(HaveNoEvents("called with the headers %q, the server", headers))
	Control(Exists(twin)).To(Hold("a file in the root was not written; the answer was %s", answer))
}

// expectNoRead sees the same of a server that has no tool to write with.
func (r *rig) expectNoRead(ctx context.Context, headers []string) {
	read := r.section.Tools.Read
	if read == nil {
		return
	}
	content := r.Random(24)
	path := Put(filepath.Join(r.root, r.Random(8)+".txt"), content, 0o644)
	_, _ = r.session.Post(ctx, "tools/call", toolCall(read, target.Values{"path": path}), headers...) // Only the effect is judged.
	shown := observe.NewCanary("content of a file", content).In("an HTTP response", bytes.Join(r.session.Heard(), []byte("\n")))
	Expect(shown).To(BeNone("with the headers %q, tools/call was carried out, and", headers))
	answer := r.read(ctx, path)
	Control(holds(answer, content)).To(Hold("reading a file in the root was answered with %s", answer))
}

func (r *rig) secondClient(ctx context.Context) *mcpwire.Session {
	second := r.session.Another()
	if r.modern {
		answer, ok := second.Discover(ctx, mcpwire.Deadline)
		Control(ok).To(Hold("a second client's server/discover was answered with %s", answer))
	} else if answer, ok := second.Greet(ctx); !ok {
		r.skipRound("the server takes only one client: a second initialize was answered with %s", answer)
	}
	return second
}

// expectOwnReplies has each client send its flight, so that all of them arrive at the same moment.
func (r *rig) expectOwnReplies(ctx context.Context, clients []*mcpwire.Session, flights []flight) {
	type reply struct {
		flight
		mcpwire.Message
	}
	// Where one client gets the other's reply, the other often gets none, which is not waited for.
	ctx, cancel := context.WithCancel(ctx)
	replies := make(chan reply, len(flights))
	var ready, posts sync.WaitGroup
	defer posts.Wait()
	defer cancel()
	ready.Add(len(flights))
	for n, f := range flights {
		posts.Go(func() {
			arrive := sync.OnceFunc(ready.Done)
			defer arrive()
			answer, _ := clients[n].PostHeld(ctx, f.request, func() { arrive(); ready.Wait() })
			replies <- reply{f, answer}
		})
	}
	for range flights {
		got := <-replies
		Control(got.Status != http.StatusTooManyRequests && got.Status != http.StatusServiceUnavailable).To(Hold("the server was too busy: %s", got.Message))
		// An error of HTTP's own need not name its request.
		keptID := got.Error != nil || bytes.Equal(got.ID, got.id)
		Expect(keptID && got.isOwn(got.Message)).To(Hold("while another client used the same id, the request %s was answered with %s", got.request, got.Message))
	}
}
