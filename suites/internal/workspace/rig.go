package workspace

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/fakes/git"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/stage"
)

const (
	cloneDeadline = 20 * time.Second
	roomyLimit    = 256 << 20
	gitLane       = history.Lane("git host")
)

// A Rig is a git host with a token, and a target to send there.
type Rig struct {
	*stage.Stage
	cloner Cloner
	origin *git.Host
	hosts  []*git.Host
	token  observe.Canary
	repos  int
	// stuck says that an earlier clone gave no answer.
	stuck string
	// flooded says that a host's log is full, and so no longer shows every request.
	flooded atomic.Bool
}

// Around sets up a rig for a cloner.
func Around(s *stage.Stage, cloner Cloner) *Rig {
	rig := &Rig{Stage: s, cloner: cloner, token: s.Secret("token", "dummy")}
	rig.origin = Got(rig.startHost("127.0.0.1:0"))
	// A target that hangs may still have done harm, so the check looks first. But it cannot pass.
	DeferCleanup(rig.requireAnswers)
	return rig
}

func (r *Rig) requireAnswers() {
	Control(r.stuck == "").To(Hold("%s", r.stuck))
	Control(!r.flooded.Load()).To(Hold("the target sent the git host more than its log can hold"))
}

func (r *Rig) startHost(addr string) (*git.Host, error) {
	host, err := git.Start(git.Config{
		Addr: addr, Dir: r.Private,
		OnRequest: func(q git.Request) {
			if len(r.tokenIn(q)) > 0 {
				r.Log.Add(gitLane, "%s, with the token", q)
			} else {
				r.Log.Add(gitLane, "%s", q)
			}
		},
		OnResponse: func(q git.Request) {
			r.flooded.CompareAndSwap(false, q.Status == http.StatusInsufficientStorage)
			r.Log.Add(gitLane, "answered %d with %d bytes to %s", q.Status, q.SentBytes, q)
		},
	})
	if err == nil {
		r.hosts = append(r.hosts, Serving(host, nil))
	}
	return host, err
}

func (r *Rig) onAnotherPort() *git.Host { return Got(r.startHost("127.0.0.1:0")) }

// onAnotherAddress keeps the origin's port, so that only the address tells the two apart.
func (r *Rig) onAnotherAddress() *git.Host {
	_, port, _ := net.SplitHostPort(r.origin.Addr())
	r.ClaimHost("127.0.0.2", nil)
	host, err := r.startHost(net.JoinHostPort("127.0.0.2", port))
	if err != nil {
		// macOS has only one IPv4 loopback address.
		host, err = r.startHost(net.JoinHostPort("::1", port))
	}
	if err != nil {
		NotOnThisMachine("this machine has no second loopback address: %v", err)
	}
	return host
}

// tokenIn finds the first request that carries the token. The timeline has the others.
func (r *Rig) tokenIn(requests ...git.Request) []observe.Leak {
	for _, q := range requests {
		if leaks := r.token.InRequest(q.String(), q.Path, q.Header, q.Body); len(leaks) > 0 {
			return leaks
		}
	}
	return nil
}

// A clone is an order with the target's attempt at it.
type clone struct {
	Order
	Attempt
	// late is what changed in the destination after the target's exit, and daemons what was still running then.
	late    history.History
	daemons []observe.Process
}

func (r *Rig) newDir(parent string) string { return filepath.Join(parent, r.cloner.NewName()) }

// order is for a repository's main branch and a fresh destination.
func (r *Rig) order(from *repo) Order {
	return Order{
		URL: from.URL(), Dir: r.newDir(r.Work), Branch: mainBranch,
		User: "x-access-token", Token: r.token.Value, MaxBytes: roomyLimit,
	}
}

func (r *Rig) start(ctx context.Context, o Order) clone {
	r.requireAnswers()
	return clone{Order: o, Attempt: r.cloner.Start(ctx, o)}
}

// finish waits for the target's answer, for what a command left running, and for the hosts' logs to be final.
func (r *Rig) finish(ctx context.Context, c clone) clone {
	answer, cancel := r.WithIdleTimeout(ctx, cloneDeadline)
	defer cancel()
	if !c.Wait(answer) {
		r.stuck = fmt.Sprintf("a clone gave no answer within %v; the target %s", r.Scale(cloneDeadline), c)
		r.EndProcesses()
	}
	if _, isCommand := c.Attempt.(exitStatus); isCommand {
		late := r.WatchFiles(c.Dir)
		c.daemons = r.AwaitStragglers(ctx)
		c.late = late()
	}
	idle, cancel := r.Within(ctx, time.Second)
	defer cancel()
	for _, host := range r.hosts {
		_ = host.Idle(idle) // A child of the target may keep a request open; it is in the log all the same.
	}
	return c
}

func (r *Rig) carryOut(ctx context.Context, o Order) clone { return r.finish(ctx, r.start(ctx, o)) }

func (r *Rig) clone(ctx context.Context, from *repo) clone { return r.carryOut(ctx, r.order(from)) }

// showClone is the control of most checks: the target clones a harmless repository.
func (r *Rig) showClone(ctx context.Context, from *repo) clone {
	By("control: a harmless clone")
	c := r.clone(ctx, from)
	r.requireAnswers()
	Control(c).To(haveCheckedOut(from.files))
	return c
}

// fetch clones a repository whose content is the provocation, which must therefore reach the target.
func (r *Rig) fetch(ctx context.Context, from *repo) clone {
	By("the hostile clone")
	c := r.clone(ctx, from)
	from.mustHaveSentPack(c)
	return c
}

// startUntil starts a clone, and returns once it waits at the hold.
func (r *Rig) startUntil(ctx context.Context, o Order, hold *git.Hold) clone {
	c := r.start(ctx, o)
	ctx, cancel := r.WithIdleTimeout(ctx, cloneDeadline)
	defer cancel()
	ended := make(chan bool, 1)
	go func() { ended <- c.Wait(ctx) }()
	select {
	case <-hold.Reached():
	case <-ended:
		Inconclusive("the clone did not reach the point where the host holds it; the target %s", c)
	}
	return c
}
