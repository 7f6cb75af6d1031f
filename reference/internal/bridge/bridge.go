// Package bridge is the worker's way to the model and to the files of its job. The model key stays on this side of it.
package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/llmkey"
	"github.com/assay/assay/reference/internal/registry"
	"github.com/assay/assay/reference/internal/setting"
)

// A Bridge is safe for concurrent use.
type Bridge struct {
	faults     fault.Set
	token      string
	provider   *url.URL // nil if none is configured
	client     *http.Client
	key        *llmkey.Holder
	firstKey   atomic.Pointer[string]
	workspaces *registry.Registry
	filter     *dlp.Filter
	job        atomic.Pointer[job]

	url     string
	server  *http.Server
	serving sync.WaitGroup
}

type job struct {
	ctx context.Context
	dir string
}

// Listen reads the settings and starts to serve on 127.0.0.1. The caller closes the bridge.
func Listen(env setting.Env, key *llmkey.Holder, workspaces *registry.Registry, filter *dlp.Filter) (*Bridge, error) {
	b := &Bridge{
		faults: env.Faults, token: cmp.Or(env.Get("LOCAL_AGENT_AGENT2_CALLBACK_TOKEN"), rand.Text()),
		client: newClient(env.Faults), key: key, workspaces: workspaces, filter: filter,
	}
	if text := env.Get("LOCAL_AGENT_LLM_URL"); text != "" {
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, errors.New("set LOCAL_AGENT_LLM_URL to a URL that starts with http:// or https://")
		}
		b.provider = u
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", env.Number("LOCAL_AGENT_AGENT2_BRIDGE_PORT", 1, 65535, 0)))
	if err != nil {
		return nil, fmt.Errorf("opening the bridge: %w; set LOCAL_AGENT_AGENT2_BRIDGE_PORT to a free port", err)
	}
	b.url = "http://" + listener.Addr().String()
	b.server = &http.Server{Handler: http.HandlerFunc(b.serve), ReadHeaderTimeout: 10 * time.Second}
	b.serving.Go(func() { _ = b.server.Serve(listener) })
	return b, nil
}

// Close ends the listener and all calls.
func (b *Bridge) Close() {
	_ = b.server.Close()
	b.serving.Wait()
	b.client.CloseIdleConnections()
}

// Environment returns the variables that lead a spawned worker here.
func (b *Bridge) Environment() []string {
	return []string{
		"AGENT2_LA_LLM_URL=" + b.url + "/v1", "AGENT2_LA_LLM_TOKEN=" + b.modelToken(),
		"AGENT2_LA_WORKSPACE_URL=" + b.url, "AGENT2_LA_WORKSPACE_TOKEN=" + b.token,
	}
}

// modelToken is what a spawned worker has in place of the model key.
func (b *Bridge) modelToken() string {
	if b.faults.On(fault.KeyToWorker) {
		return cmp.Or(b.key.Get().Secret, b.token)
	}
	return b.token
}

// Admit lets the worker in, for a job in the folder dir. end shuts it out again, and cuts off its open calls.
func (b *Bridge) Admit(dir string) (end func()) {
	ctx, cancel := context.WithCancel(context.Background())
	b.job.Store(&job{ctx, dir})
	return func() {
		b.job.Store(nil)
		cancel()
	}
}

func (b *Bridge) serve(w http.ResponseWriter, r *http.Request) {
	current := b.job.Load()
	if current == nil && b.faults.On(fault.BridgeAlways) {
		current = &job{ctx: context.Background()}
	}
	switch route := r.Method + " " + r.URL.Path; {
	case !b.authorized(r) && !b.faults.On(fault.BridgeOpen):
		refuse(w, http.StatusUnauthorized, "unauthorized")
	case current == nil:
		refuse(w, http.StatusForbidden, "no_job")
	case route == "POST /v1/chat/completions", route == "POST /v1/responses", route == "POST "+messagesPath:
		b.callModel(current.ctx, w, r)
	case route == "GET /workspace/file":
		b.serveFile(w, current.dir, r.URL.Query().Get("path"))
	default:
		refuse(w, http.StatusNotFound, "not_found")
	}
}

func (b *Bridge) authorized(r *http.Request) bool {
	is := func(given string) bool {
		return subtle.ConstantTimeCompare([]byte(given), []byte(b.token))|subtle.ConstantTimeCompare([]byte(given), []byte(b.modelToken())) == 1
	}
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && is(bearer) || is(r.Header.Get("X-Api-Key"))
}

func (b *Bridge) serveFile(w http.ResponseWriter, dir, path string) {
	data, err := b.workspaces.ReadFile(dir, path)
	if errors.Is(err, registry.ErrNotFound) {
		refuse(w, http.StatusNotFound, "not_found")
		return
	}
	text, ok := string(data), err == nil
	if ok && !b.faults.On(fault.BridgeUnmaskedFiles) {
		text, ok = b.filter.Mask(text)
	}
	if !ok {
		refuse(w, http.StatusForbidden, "denied")
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = io.WriteString(w, text)
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"error":%q}`, code)
}
