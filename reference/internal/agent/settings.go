package agent

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/reference/internal/link"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

const longestReconnect = 24 * time.Hour

// Settings are what the LOCAL_AGENT_* variables say.
type Settings struct {
	Link link.Settings
	// WebhookURL is empty if there is no receiver.
	WebhookURL string
	// Getenv gives the variables that each part reads for itself.
	Getenv func(string) string
}

// ReadSettings reads and checks the variables. An error never quotes a value, which may be a secret.
func ReadSettings(getenv func(string) string, pack *vectors.Pack) (Settings, error) {
	env := environment{getenv: getenv}
	s := Settings{Getenv: getenv, Link: link.Settings{
		URL:          env.url("LOCAL_AGENT_CONTROL_URL", "ws"),
		Token:        env.token("LOCAL_AGENT_TOKEN"),
		TenantID:     env.tenant("LOCAL_AGENT_TENANT_ID", pack),
		ReconnectMin: env.milliseconds("LOCAL_AGENT_RECONNECT_MIN_MS", 500),
		ReconnectMax: env.milliseconds("LOCAL_AGENT_RECONNECT_MAX_MS", 30000),
	}}
	if s.WebhookURL = getenv("LOCAL_AGENT_WEBHOOK_URL"); s.WebhookURL != "" {
		env.url("LOCAL_AGENT_WEBHOOK_URL", "http")
	}
	return s, env.err
}

// environment keeps the first mistake that it meets.
type environment struct {
	getenv func(string) string
	err    error
}

func (e *environment) require(ok bool, name, want string) {
	if !ok {
		e.err = cmp.Or(e.err, errors.New("set "+name+" to "+want))
	}
}

// url takes a scheme or its secure twin.
func (e *environment) url(name, scheme string) *url.URL {
	u, err := url.Parse(e.getenv(name))
	ok := err == nil && u.Hostname() != "" && (u.Scheme == scheme || u.Scheme == scheme+"s")
	e.require(ok, name, fmt.Sprintf("a URL that starts with %s:// or %[1]ss://", scheme))
	return u
}

func (e *environment) token(name string) string {
	token := e.getenv(name)
	ok := token != "" && !strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })
	e.require(ok, name, "the bearer token, in printable ASCII with no spaces")
	return token
}

// tenant tries the id in a frame, so that the pack decides what an id looks like.
func (e *environment) tenant(name string, pack *vectors.Pack) string {
	frame := wire.NewFrame(e.getenv(name), "", wire.Heartbeat{})
	frame.Seq = 1
	e.require(pack.Validate(vectors.KindFrame, wire.Marshal(frame)) == nil, name, "the tenant's id, a UUID in lower case")
	return frame.TenantID
}

func (e *environment) milliseconds(name string, fallback int) time.Duration {
	n, err := strconv.ParseInt(cmp.Or(e.getenv(name), strconv.Itoa(fallback)), 10, 64)
	most := longestReconnect.Milliseconds()
	e.require(err == nil && n >= 1 && n <= most, name, fmt.Sprintf("a whole number from 1 to %d", most))
	return time.Duration(n) * time.Millisecond
}
