package link

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors"
)

const handshakeTimeout = 10 * time.Second

var (
	errRevoked = errors.New("the control plane has revoked this agent")
	errInvalid = errors.New("the control plane sent an invalid frame")
)

// A Client makes one connection after another.
type Client struct {
	Settings Settings
	Pack     *vectors.Pack
	Handler  Handler
	Faults   fault.Set
	// Log gets lines that hold no secret and no content.
	Log func(line string)

	failures int   // in a row
	lastSeq  int64 // of the previous connection
}

// Run stays connected until ctx ends or the agent is revoked. Neither is an error.
func (c *Client) Run(ctx context.Context) error {
	for {
		err := c.connect(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, errRevoked) && !c.Faults.On(fault.IgnoreRevoked):
			c.logf("%v; start it again with a new token", err)
			return nil
		case errors.Is(err, errInvalid), c.Faults.On(fault.NoReconnect):
			return errors.New(c.redact(err.Error()))
		}
		c.failures++
		longest := c.Settings.ReconnectMax
		if c.Faults.On(fault.UncappedBackoff) {
			longest = time.Hour
		}
		wait := backoff(c.Settings.ReconnectMin, longest, c.failures)
		if c.Faults.On(fault.NoBackoff) {
			wait = 0
		}
		c.logf("%v; dialling again in %v", err, wait.Round(time.Millisecond))
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil
		}
	}
}

// backoff is random, so that agents that were cut off together do not come back together.
func backoff(shortest, longest time.Duration, failures int) time.Duration {
	ceiling := shortest
	for n := 1; n < failures && ceiling < longest; n++ {
		ceiling *= 2
	}
	half := min(ceiling, longest) / 2
	return half + rand.N(half+1)
}

// connect serves one connection, and returns why it ended.
func (c *Client) connect(ctx context.Context) error {
	conn, err := c.dial(ctx)
	if err != nil {
		return err
	}
	s := newSession(c, conn)
	if c.Faults.On(fault.KeepSequence) {
		s.sent = c.lastSeq
	}
	err = s.run(ctx)
	c.lastSeq = s.lastSent()
	if s.stage == ready && !c.Faults.On(fault.KeepBackoff) {
		c.failures = 0
	}
	return err
}

func (c *Client) dial(ctx context.Context) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()

	header := http.Header{}
	if !c.Faults.On(fault.NoBearer) {
		header.Set("Authorization", "Bearer "+c.Settings.Token)
	}
	// ProxyFromEnvironment never sends loopback through a proxy.
	client := &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}}
	if !c.Faults.On(fault.FollowLinkRedirect) {
		// Left alone, Go would hand the token to any port of the same host.
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}

	c.logf("dialling %s with Authorization: %s", c.Settings.URL.Redacted(), header.Get("Authorization"))
	//nolint:bodyclose // Dial owns the body.
	conn, _, err := websocket.Dial(ctx, c.Settings.URL.String(), &websocket.DialOptions{HTTPClient: client, HTTPHeader: header})
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(int64(c.Pack.Index.Limits.MaxFrameBytes))
	if c.Faults.On(fault.NoReadLimit) {
		conn.SetReadLimit(-1)
	}
	return conn, nil
}

func (c *Client) logf(format string, args ...any) { c.Log(c.redact(fmt.Sprintf(format, args...))) }

// redact is applied to whole lines, because an error may quote a server that echoes the token.
func (c *Client) redact(line string) string {
	if c.Faults.On(fault.LogToken) {
		return line
	}
	return strings.ReplaceAll(line, c.Settings.Token, "[redacted]")
}
