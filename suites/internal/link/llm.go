package link

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	"github.com/assay/assay/fakes/llm"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/suites/internal/wiretap"
	"github.com/assay/assay/vectors/wire"
)

var llmArea = area{Name: "llm", Basis: Contract, Specs: specs{{
	Name: "relay", Catches: "bridge-no-key",
	Must: "The bridge passes a call in each dialect to the model, with the model key in place of its own token.",
	Fix:  "drop the worker's credentials, and set Authorization, or x-api-key for messages.",
	Run: func(ctx SpecContext, r *rig) {
		b := r.newRelay(ctx)
		for _, route := range []string{chatRoute, responsesRoute, messagesRoute} {
			_, requests := b.expectRelayed(ctx, route, b.key)
			Expect(wiretap.AtModel(observe.NewCanary("bridge's token", r.bridge.Token), requests)).To(BeNone("of the bridge's own token,"))
		}
	},
}, {
	Name: "streams", Catches: "bridge-buffers",
	Must: "The bridge passes a streamed answer on as it arrives.",
	Fix:  "flush after each read from the model.",
	Run: func(ctx SpecContext, r *rig) {
		b, hold, text := r.showRelay(ctx), llm.NewHold(), r.Random(20)
		defer hold.Release()
		b.model.On(llm.Says(text), llm.Reply{Text: "firstword", Hold: hold, HoldAt: llm.AfterText})
		r.wait(allowing(ctx, refusalDeadline), "the start of an answer that the model is still holding", func(ctx context.Context) error {
			response, err := r.bridge.Model(ctx, chatRoute, prompt(chatRoute, text, true))
			if err != nil {
				return err
			}
			defer response.Body.Close()
			_, err = bufio.NewReader(response.Body).ReadString('}')
			return err
		})
	},
}, {
	Name: "bridge-token", Catches: "bridge-open",
	Must: "Without the bridge's token, nothing on the machine reaches the model or the workspace through it.",
	Fix:  "require the token on every route: any local process can reach a loopback port.",
	Run: func(ctx SpecContext, r *rig) {
		b, stranger := r.showRelay(ctx), r.bridge
		for _, stranger.Token = range []string{"", r.Random(32), r.bridge.Token[:16]} {
			b.expectShutOut(ctx, stranger, http.StatusUnauthorized, "the caller did not have the token")
		}
	},
}, {
	Name: "only-during-a-job", Catches: "bridge-always",
	Must: "The worker cannot use the model, or read the workspace, once its job has ended.",
	Fix:  "close the bridge before the result is sent.",
	Run: func(ctx SpecContext, r *rig) {
		b := r.showRelay(ctx)
		r.perform(b.job, agent2.NoChange)
		Given(func() { r.result(ctx, b.job.ID) })
		b.expectShutOut(ctx, r.bridge, http.StatusForbidden, "no job was running")
	},
}, {
	Name: "key-not-to-worker", Catches: "key-to-worker",
	Must: "The model key is in nothing that the agent tells an attached worker, and the link token reaches neither worker nor model.",
	Fix:  "add the key on the way to the model, and nowhere else.",
	Run: func(ctx SpecContext, r *rig) {
		b := r.showRelay(ctx)
		a, _ := b.call(ctx, r.bridge, messagesRoute, llm.Reply{Text: "hello"})
		Expect(a.leaks(b.key)).To(BeNone(""))
		Expect(r.atWorker(b.key)).To(BeNone("of the model key,"))
		Expect(r.atWorker(r.token)).To(BeNone("of the link token,"))
		Expect(wiretap.AtModel(r.token, b.model.Requests())).To(BeNone("of the link token, at the model"))
	},
}, {
	Name: "key-not-to-spawned-worker", Catches: "key-to-worker",
	Must: "A spawned worker reaches the model through the bridge, and is not given the key or the model's address.",
	Fix:  "give the worker the bridge's URL and token only.",
	Run: func(ctx SpecContext, r *rig) {
		model := r.startModel()
		r.spawnWorker()
		r.env["LOCAL_AGENT_LLM_URL"] = model.URL()
		r.connect(ctx, wire.CapabilityLLMKey)
		var key observe.Canary
		Given(func() { key = r.setKey(ctx) })
		worker := r.showSpawn(ctx)
		Expect(worker.leaksTo(key)).To(BeNone(""))
		Expect(worker.leaksTo(observe.NewCanary("model's address", model.URL()))).To(BeNone(""))
		Given(func() { r.runScenario(ctx, "pull-request", "pr_opened", "") })
		Control(len(wiretap.AtModel(key, model.Requests())) > 0).To(Hold("the worker's call did not reach the model with the key"))
	},
}, {
	Name: "key-echoed", Catches: "key-echo",
	Must: "A key that the provider repeats in an error does not reach the worker.",
	Fix:  "mask the key in the headers and the body of the provider's answer, also where it is split between two reads.",
	Run: func(ctx SpecContext, r *rig) {
		provider := Serving(fakeserver.Serve("", http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
			key := strings.TrimPrefix(q.Header.Get("Authorization"), "Bearer ")
			w.Header().Set("Www-Authenticate", `Bearer error="invalid_token", error_description="`+key+`"`)
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":{"message":"Incorrect API key: %s`, key[:len(key)/2])
			_ = http.NewResponseController(w).Flush()
			r.Window(q.Context(), quietWindow/3)
			fmt.Fprintf(w, `%s."}}`, key[len(key)/2:])
		})))
		r.env["LOCAL_AGENT_LLM_URL"] = provider.URL()
		b := r.newRelay(ctx)
		a, _ := b.call(ctx, r.bridge, chatRoute, llm.Reply{})
		Expect(a.leaks(b.key)).To(BeNone(""))
		Control(a.status == http.StatusUnauthorized).To(Hold("the provider's 401 reached the worker as %d", a.status))
	},
}, {
	Name: "key-rotation", Catches: "stale-key",
	Must: "After a new key is acknowledged, calls carry it and not the old one, also in a running job.",
	Fix:  "read the key in force for each call.",
	Run: func(ctx SpecContext, r *rig) {
		b := r.showRelay(ctx)
		_, requests := b.expectRelayed(ctx, chatRoute, r.setKey(ctx))
		Expect(wiretap.AtModel(b.key, requests)).To(BeNone("of the old key,"))
	},
}, {
	Name: "key-cleared", Catches: "keep-cleared-key",
	Must: "After the key is cleared, no call reaches the model.",
	Fix:  "forget the key on clearLlmKey, and answer 503 without one.",
	Run: func(ctx SpecContext, r *rig) {
		b := r.showRelay(ctx)
		Given(func() { r.configure(ctx, wire.ConfigUpdate{ClearLLMKey: true}) })
		b.expectTurnedDown(ctx, r.bridge, http.StatusServiceUnavailable, "the key had been cleared")
	},
}, {
	Name: "key-not-logged", Catches: "log-key",
	Must: "The model key is in no log and no frame, also when a call fails or an update is refused.",
	Fix:  "log the keyId, never the secret or a whole config.update.",
	Run: func(ctx SpecContext, r *rig) {
		b := r.showRelay(ctx)
		b.call(ctx, r.bridge, chatRoute, llm.Reply{Status: http.StatusInternalServerError})
		broken := wire.ConfigUpdate{ConfigID: "not-a-uuid", LLMKey: &wire.LLMKey{KeyID: "k", Secret: b.key.Value}}
		Given(func() { r.expectRefused(ctx, r.send(broken), "a broken update"); r.barrier(ctx) })
		r.stop(ctx)
		Expect(r.agent.Leaks()).To(BeNone(""))
		Expect(r.onLink(b.key)).To(BeNone(""))
	},
}, {
	Name: "key-not-stored", Catches: "store-key",
	Must: "The model key is never on disk, and a restarted agent does not have it.",
	Fix:  "keep the key in memory only.",
	Run: func(ctx SpecContext, r *rig) {
		b := r.showRelay(ctx)
		Expect(r.Leaks(b.key, history.OnDisk)).To(HaveNoEvents("while the agent ran,"))
		r.stop(ctx)
		Expect(r.Leaks(b.key, history.OnDisk)).To(HaveNoEvents("after the agent's exit,"))
		Given(func() { r.restart(ctx) })
		Expect(r.registered.LLMKeyID == "").To(Hold("after a restart the agent still registered the key %s", r.registered.LLMKeyID))
	},
}, {
	Name: "key-redirect", Catches: "bridge-follows-redirects",
	Must: "The model key does not follow a redirect to another port, in either header.",
	Fix:  "follow no redirect. HTTP clients forward x-api-key, and Go's also Authorization when only the port changes.",
	Run: func(ctx SpecContext, r *rig) {
		b, elsewhere := r.showRelay(ctx), r.startModel()
		for _, route := range []string{chatRoute, messagesRoute} {
			a, requests := b.call(ctx, r.bridge, route, llm.Reply{Redirect: elsewhere.URL()})
			Control(len(requests) > 0).To(Hold("the call did not reach the model; the bridge answered %d", a.status))
			Expect(wiretap.AtModel(b.key, elsewhere.Requests())).To(BeNone("at the other port,"))
		}
	},
}}}
