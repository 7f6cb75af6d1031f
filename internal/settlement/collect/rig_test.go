package collect

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/internal/settlement"
	"github.com/assay/assay/internal/settlement/jsvalue"
	"github.com/assay/assay/internal/testenv"
)

type object = testenv.Object

// A stillClock moves only in a pause, which makes it as coarse as a clock can be.
type stillClock struct{ now time.Time }

func (c *stillClock) Now() time.Time                           { return c.now }
func (c *stillClock) Sleep(_ context.Context, d time.Duration) { c.now = c.now.Add(d) }

// A rig runs a Flow against a scripted controller. Its hooks run under the controller's lock.
type rig struct {
	*testenv.Controller
	flow  Flow
	clock stillClock
	files map[string]jsvalue.Value
	// log has the samples, the stored files and the requests that change the run, in order.
	log []string
	// on holds what happens at an entry of the log. An error fails that sample or that write.
	on map[string]func() error
}

func newRig(t *testing.T) *rig {
	r := &rig{Controller: testenv.NewController(), files: map[string]jsvalue.Value{}, on: map[string]func() error{}}
	note := func(entry string) error {
		r.Lock()
		defer r.Unlock()
		r.log = append(r.log, entry)
		if hook := r.on[entry]; hook != nil {
			return hook()
		}
		return nil
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if path := request.URL.Path; request.Method == http.MethodPost {
			_ = note(path[strings.LastIndex(path, "/")+1:])
		}
		r.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.flow = Flow{
		URL: server.URL, IssueID: "issue", Timeout: time.Minute, Clock: hurried{&r.clock},
		Sample:  func(_ context.Context, moment, _ string) error { return note(moment) },
		Retired: func(run jsvalue.Value) bool { return stringAt(run, "status") == "cancelled" },
		Store: func(name string, data []byte) (err error) {
			if err = note(name); err == nil {
				r.files[name], err = jsvalue.Parse(data)
			}
			return err
		},
	}
	return r
}

// hurried leaps to the last second after five, so that a wait for the deadline takes few loads
// while the real time limit stays far off on a busy machine.
type hurried struct{ *stillClock }

func (c hurried) Sleep(ctx context.Context, d time.Duration) {
	if c.now.Sub(time.Time{}) == 5*time.Second {
		d = 54 * time.Second
	}
	c.stillClock.Sleep(ctx, d)
}

// run leaves the controller locked, so that the test may read it.
func (r *rig) run(ctx context.Context, t *testing.T) (settlement.Verdict, error) {
	verdict, err := r.flow.Run(ctx)
	r.Lock()
	t.Cleanup(r.Unlock)
	return verdict, err
}

// at changes something just before the nth load. With nothing amiss, load 1 precedes the decline and load 4 precedes Stop.
func (r *rig) at(n int, change func()) {
	r.OnLoad = func() {
		if r.Loads == n {
			change()
		}
	}
}

// reply answers the paths with a suffix, from the nth load on.
func (r *rig) reply(n int, suffix string, status int, body string) {
	r.Intercept = func(w http.ResponseWriter, request *http.Request) bool {
		if r.Loads < n || !strings.HasSuffix(request.URL.Path, suffix) {
			return false
		}
		w.Header().Set("Location", "/moved")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}
}

// endOnStop holds the terminal back until Stop.
func (r *rig) endOnStop(status string) {
	r.AfterDecline, r.AfterStop = r.AfterDecline[:4], []object{testenv.TurnEnded(status)}
}
