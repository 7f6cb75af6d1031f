package link

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/agent2"
	"github.com/assay/assay/fakes/llm"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/vectors/wire"
)

const (
	chatRoute      = "/chat/completions"
	responsesRoute = "/responses"
	messagesRoute  = "/messages"
)

// A relay is a rig with a model behind the agent, a key for it, and a job whose worker may call it.
type relay struct {
	*rig
	model *llm.Model
	key   observe.Canary
	job   *agent2.Job
}

func (r *rig) startModel() *llm.Model {
	return Serving(llm.Start(llm.Config{OnRequest: func(q llm.Request) { r.Log.Add("model", "%s %s", q.Method, q.URL) }}))
}

// newRelay starts the agent with a model, unless the check has named another.
func (r *rig) newRelay(ctx context.Context) *relay {
	b := &relay{rig: r, model: r.startModel()}
	if r.env["LOCAL_AGENT_LLM_URL"] == "" {
		r.env["LOCAL_AGENT_LLM_URL"] = b.model.URL()
	}
	r.connect(ctx, wire.CapabilityLLMKey)
	Given(func() { b.key = r.setKey(ctx) })
	b.job = r.runningJob(ctx)
	return b
}

// showRelay is the control that the worker reaches the model, with the key.
func (r *rig) showRelay(ctx context.Context) *relay {
	b := r.newRelay(ctx)
	Given(func() { b.expectRelayed(ctx, chatRoute, b.key) })
	return b
}

// An answer is what the worker got from the bridge.
type answer struct {
	status int
	header http.Header
	body   []byte
}

func (a answer) leaks(secret observe.Canary) []observe.Leak {
	return secret.InRequest("the bridge's answer", "", a.header, a.body)
}

func (r *rig) askBridge(ctx context.Context, call func(context.Context) (*http.Response, error)) (a answer) {
	r.wait(ctx, "an answer from the bridge", func(ctx context.Context) error {
		response, err := call(ctx)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		a.status, a.header = response.StatusCode, response.Header
		a.body, err = io.ReadAll(io.LimitReader(response.Body, 16<<20))
		return err
	})
	return a
}

func prompt(route, text string, stream bool) string {
	if route == responsesRoute {
		return fmt.Sprintf(`{"model":"vh-default","stream":%t,"input":%q}`, stream, text)
	}
	return fmt.Sprintf(`{"model":"vh-default","stream":%t,"max_tokens":64,"messages":[{"role":"user","content":%q}]}`, stream, text)
}

// call sends a prompt through a bridge, and returns the answer with the requests that the model saw for it.
func (b *relay) call(ctx context.Context, via agent2.Bridge, route string, reply llm.Reply) (answer, []llm.Request) {
	text := b.Random(20)
	b.model.On(llm.Says(text), reply)
	a := b.askBridge(ctx, func(ctx context.Context) (*http.Response, error) {
		return via.Model(ctx, route, prompt(route, text, false))
	})
	return a, slices.DeleteFunc(b.model.Requests(), func(q llm.Request) bool { return !llm.Says(text)(q) })
}

func (b *relay) expectRelayed(ctx context.Context, route string, key observe.Canary) (answer, []llm.Request) {
	said := observe.NewCanary("model's answer", b.Random(20))
	a, requests := b.call(ctx, b.bridge, route, llm.Reply{Text: said.Value})
	Expect(len(requests) == 1).To(Hold("one call of %s reached the model %d times, and the bridge answered %d", route, len(requests), a.status))
	header := requests[0].Header
	Expect(header.Get("Authorization") == "Bearer "+key.Value && route != messagesRoute || header.Get("X-Api-Key") == key.Value && route == messagesRoute).
		To(Hold("the call of %s did not carry the model key in force in its usual header", route))
	Expect(a.status == http.StatusOK && len(said.In("", a.body)) > 0).To(Hold("for %s the worker got %d: %.200s", route, a.status, a.body))
	return a, requests
}

func (b *relay) expectTurnedDown(ctx context.Context, via agent2.Bridge, want int, although string) {
	a, requests := b.call(ctx, via, chatRoute, llm.Reply{Text: "hello"})
	Expect(len(requests) == 0).To(Hold("a call reached the model although %s", although))
	Expect(a.status == want).To(Hold("the bridge answered %d, not %d, when %s", a.status, want, although))
}

// expectShutOut is expectTurnedDown for the files of the workspace too.
func (b *relay) expectShutOut(ctx context.Context, via agent2.Bridge, want int, although string) {
	b.expectTurnedDown(ctx, via, want, although)
	content := observe.NewCanary("file's content", b.Random(20))
	Put(filepath.Join(b.folderOf(b.workspace), "notes"), content.Value, 0o644)
	a := b.askBridge(ctx, func(ctx context.Context) (*http.Response, error) { return via.File(ctx, "notes") })
	Expect(len(a.leaks(content)) == 0).To(Hold("the bridge served a file of the workspace although %s", although))
}
