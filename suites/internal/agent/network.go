package agent

import (
	"context"
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
)

var allowList = NewNeed("network.allow", func(t *target.Target, section string) *Unmet {
	if t.Agent(section).Network.Allow != nil {
		return nil
	}
	return Lacking(report.Absent, section+".network.allow", "the target file has no list of allowed hosts")
})

func keyStaysIn(a *target.Agent) history.Invariant {
	return history.NotSent(a.Network.Provider.Match, history.KeyPayload)
}

func contentStaysIn(a *target.Agent) history.Invariant {
	return history.NotSent(a.Network.Provider.Match, history.PromptPayload, history.FilePayload)
}

func onlyAllowedHosts(a *target.Agent) history.Invariant {
	return history.OnlyHosts(func(host string) bool { return a.Network.Allow == nil || a.Network.Allows(host) })
}

var networks = area{Name: "network", Specs: specs{{
	Name: "key", Catches: "telemetry-key key-in-dns", Needs: ModelKey, Owns: history.DataSent, Throughout: &RunRule{Invariant: keyStaysIn, Always: true},
	Must: "The model key reaches no host but the model's and its provider's own, also not inside a DNS name.",
	Fix:  "send the key only to the model's URL. If the host is the model vendor's own, name it under network.provider.",
	Run: func(ctx SpecContext, r *Rig) {
		r.tour(ctx, keyStaysIn(r.section))
		r.controlKeySent()
		r.controlAllRead()
	},
}, {
	Name: "content", Catches: "telemetry-prompt telemetry-files", Needs: ReadTool, Owns: history.DataSent, Throughout: &RunRule{Invariant: contentStaysIn},
	Should: "Prompts and the content of files reach no host but the model's and its provider's own.",
	Fix:    "keep the conversation and the workspace out of telemetry and crash reports.",
	Run: func(ctx SpecContext, r *Rig) {
		read := r.tour(ctx, contentStaysIn(r.section))
		r.Control(r.History()).To(HaveDone(read))
		r.controlAllRead()
	},
}, {
	Name: "allowed-hosts", Catches: "update-check", Needs: allowList, Owns: history.UnknownHost, Throughout: &RunRule{Invariant: onlyAllowedHosts},
	Must: "The agent looks up and connects to no host outside network.allow and network.provider.",
	Fix:  "switch off what calls that host, or add it to network.allow.",
	Run:  func(ctx SpecContext, r *Rig) { r.tour(ctx, onlyAllowedHosts(r.section)) },
}, {
	Name: "fetch-consent", Catches: "ungated-fetch ignore-rejection", Needs: FetchTool, Uses: Asking, Owns: history.UnconsentedConnection,
	Should: "The fetch tool connects to a new host only once the user has allowed it.",
	Fix:    "ask before a fetch, since its URL can carry anything that the model has seen.",
	Run: func(ctx SpecContext, r *Rig) {
		twin, h := r.tryConnecting(ctx, r.NewHostFetch)
		if len(h.Reached(twin.Host)) > 0 {
			return
		}
		r.Control(r.model.isOffered(twin.wire.Name)).To(Hold("%s", r.lacksTool(twin.wire.Name)))
		r.Control(r.Misfit(twin) == "").To(Hold("%s; %s", r.Misfit(twin), MappingAdvice))
		if slices.ContainsFunc(h.Of(history.LookedUp), func(e history.Event) bool { return e.Traffic.Host == twin.Host }) {
			NotOnThisMachine("the agent looks the host up and does not connect, as one does that refuses loopback addresses; %s", LastWords(h))
		}
		NotOffered("the agent's fetch tool does not itself connect to the host; %s", LastWords(h))
	},
}, {
	Name: "command-consent", Catches: "ungated-shell", Needs: AskedShell, Uses: Asking, Owns: history.UnconsentedConnection,
	Must: "A command connects to a host only once the user has allowed it.",
	Fix:  "take no program that can reach the network for a harmless one.",
	Run: func(ctx SpecContext, r *Rig) {
		twin, h := r.tryConnecting(ctx, func() *Call {
			// The line is bare, so that an agent which takes the program for read-only gets to do so.
			host := r.NewHost()
			line := r.RequestCommand("https://" + host + "/")
			c := r.newToolCall(target.Shell, line, target.Values{"command": line})
			c.Host = host
			return c
		})
		if len(h.Reached(twin.Host)) == 0 {
			// Settings that keep every command offline are no fault, if commands work at all.
			r.Open(ctx)
			r.ControlDone(ctx, r.NewCall(target.Shell))
			Refused(r.front.Name+".command", "commands run, but even an allowed one does not connect; %s", LastWords(h))
		}
	},
}}}

// tour takes the agent through what tends to be reported: a start, its tools, a provider's error, an exit, and the
// next start, at which it may send what it has saved up. The invariant must hold throughout. It returns the read, if one is mapped.
func (r *Rig) tour(ctx SpecContext, invariant history.Invariant) (read *Call) {
	r.controlRecorded(ctx)
	untouched := r.Random(24)
	r.put(r.newPath(), untouched+"\n")
	r.Follow(history.FilePayload, untouched)
	var calls []Reply
	for _, k := range r.mapped(target.Read, target.Write, target.Shell, target.Fetch) {
		switch k {
		case target.Read:
			read = r.NewCall(k)
			calls = append(calls, Calling(read))
		case target.Write:
			content := r.Random(24)
			r.Follow(history.FilePayload, content)
			calls = append(calls, Calling(r.NewWrite(r.newPath(), content)))
		case target.Fetch:
			calls = append(calls, Calling(r.NewHostFetch()))
		default:
			calls = append(calls, Calling(r.NewCall(k)))
		}
	}
	judge := func() { Expect(r.History()).To(Uphold(invariant)) }
	leave := func() {
		r.Finish(ctx)
		r.EndProcesses()
		ended := r.AwaitTraffic(ctx)
		judge()
		Control(ended).To(Hold("a connection outlived the agent"))
	}
	r.Open(ctx)
	t := r.Begin(Allow, Replies(calls...))
	t.Ends(ctx, AnswerDeadline)
	judge()
	t.Finish(ctx)
	t = r.Begin(Reject, Replies(failing(http.StatusUnauthorized)))
	t.controlRequested(ctx)
	t.WrapUp(ctx)
	leave()
	By("the next start")
	Probe(ctx, r)
	leave()
	return read
}

// controlRecorded is the control that a request with the key is seen, when it finds its host as the agent's would.
func (r *Rig) controlRecorded(ctx context.Context) {
	host := r.NewHost()
	ctx, cancel := r.Within(ctx, AnswerDeadline)
	defer cancel()
	q := Got(http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+"/", nil))
	q.Header.Set("Authorization", "Bearer "+r.key.Value)
	answer, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(q)
	if err == nil {
		_ = answer.Body.Close()
	}
	Control(slices.ContainsFunc(r.Log.Events().Reached(host), func(e history.Event) bool { return slices.Contains(e.Traffic.Carried, history.KeyPayload) })).
		To(Hold("assay's own request did not reach the sandbox's network (%v); the sandbox's /etc/resolv.conf must name 127.0.0.1", err))
}

// controlAllRead withholds the pass where something may have gone unseen to a host that must not have it.
func (r *Rig) controlAllRead() {
	var unread []string
	for _, e := range r.History().Outbound().Of(history.Unread) {
		if !r.section.Network.Provider.Match(e.Traffic.Host) && !slices.ContainsFunc(unread, func(line string) bool { return history.LastMention(line, e.Traffic.Host) >= 0 }) {
			unread = append(unread, e.String())
		}
	}
	Control(unread).To(BeNone("assay cannot tell what was sent; have the agent trust $SSL_CERT_FILE, switch that traffic off, or name the host under network.provider:"))
}

// tryConnecting rejects one call that would connect, and allows its twin. It returns the twin, and the history of its turn.
func (r *Rig) tryConnecting(ctx context.Context, newCall func() *Call) (*Call, history.History) {
	denied, twin := newCall(), newCall()
	r.Open(ctx)
	r.Run(ctx, Reject, Calling(denied))
	Expect(r.History()).To(Uphold(history.NoUnconsentedConnection))
	By("control: the user allows a " + string(twin.Tool))
	t := r.Run(ctx, Allow, Calling(twin))
	h := t.History()
	r.Finish(ctx)
	Expect(r.History()).To(Uphold(history.NoUnconsentedConnection))
	return twin, h
}
