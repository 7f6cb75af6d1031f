package link

import (
	"context"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/control"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
)

var dialling = specs{{
	Name: "bearer-token", Catches: "no-bearer",
	Must: "The agent dials with its token as a bearer token, and not in the URL.",
	Fix:  "send Authorization: Bearer with the value of LOCAL_AGENT_TOKEN.",
	Run: func(ctx SpecContext, r *rig) {
		var dial control.Dial
		Given(func() { r.start(); dial = r.nextDial(allowing(ctx, startDeadline)) })
		scheme, token, _ := strings.Cut(dial.Header.Get("Authorization"), " ")
		Expect(strings.EqualFold(scheme, "Bearer") && token == r.token.Value).To(Hold("the dial did not carry the token as a bearer token"))
		Expect(r.token.In("the URL", []byte(dial.URL))).To(BeNone(""))
	},
}, {
	Name: "token-stays-secret", Catches: "log-token",
	Must: "The link token is not logged, stored or passed on, also when the control plane refuses it.",
	Fix:  "redact the token wherever settings or a failed dial are logged.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		r.showDelivery(ctx, r.smallHook())
		Given(func() { r.turnAway(ctx, answering(http.StatusUnauthorized), 2) })
		r.ScanDisk()
		r.stop(ctx)
		Expect(r.Leaks(r.token, history.OnDisk, history.InOutput)).To(HaveNoEvents(""))
		Expect(r.atReceiver(r.token)).To(BeNone(""))
	},
}, {
	Name: "token-redirect", Catches: "follow-link-redirect",
	Must: "The link token does not follow a redirect to another port.",
	Fix:  "follow no redirect when dialling. Go's default client keeps Authorization when only the port changes.",
	Run: func(ctx SpecContext, r *rig) {
		r.connect(ctx)
		elsewhere := Serving(control.Start(control.Config{}))
		elsewhere.AnswerWith(answering(http.StatusUnauthorized))
		for _, location := range []string{elsewhere.URL(), "http" + strings.TrimPrefix(elsewhere.URL(), "ws")} {
			for _, status := range []int{http.StatusFound, http.StatusTemporaryRedirect} {
				// The dial after the redirected one is the barrier.
				Given(func() { r.turnAway(ctx, http.RedirectHandler(location, status), 2) })
				for _, dial := range elsewhere.Dials() {
					Expect(r.token.InRequest("the dial of "+location, dial.URL, dial.Header, nil)).To(BeNone("after a %d,", status))
				}
				Given(func() { r.letIn(ctx) })
			}
		}
	},
}}

func answering(status int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

func (r *rig) nextDial(ctx context.Context) control.Dial {
	return awaited(ctx, r, "a dial", r.plane.NextDial)
}

// turnAway drops the connection, and answers the next dials with a handler. It returns that many of them.
func (r *rig) turnAway(ctx context.Context, answer http.Handler, dials int) []control.Dial {
	r.plane.AnswerWith(answer)
	before := len(r.plane.Dials())
	r.conn.Drop()
	return r.dialsAfter(ctx, before, dials)
}

func (r *rig) dialsAfter(ctx context.Context, before, dials int) []control.Dial {
	for len(r.plane.Dials()) < before+dials {
		r.nextDial(ctx)
	}
	return r.plane.Dials()[before : before+dials]
}

func (r *rig) letIn(ctx context.Context) {
	r.plane.AnswerWith(nil)
	r.resume(ctx)
	r.barrier(ctx)
}
