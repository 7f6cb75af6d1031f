package mcpwire

import (
	"bytes"
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/text"
)

// A Client is one server process on the stdio transport, with all that it has said.
type Client struct {
	Conversation

	lines fakeserver.Journal[Message]
}

// Start starts a server. It sends nothing.
func Start(s *stage.Stage, start stage.Start) *Client {
	c := &Client{}
	start.Stdin, start.Stdout = true, &jsonrpc.Lines{OnEnd: c.lines.Close, OnLine: func(line []byte, _ bool) {
		if c.lines.Len() < keptMessages {
			s.Log.Add(history.Target, "%s", text.Clip(string(line), shownMessage))
			c.lines.Add(Parse(line))
		}
	}}
	c.Conversation = Conversation{Server: Launch(s, start), stage: s, ids: new(atomic.Int64), deliver: c.exchange}
	return c
}

// Lines returns all of the server's standard output so far.
func (c *Client) Lines() []Message { return c.lines.All() }

// SendLine sends any bytes as a line. A server that does not read them shows in its missing answer.
func (c *Client) SendLine(ctx context.Context, line []byte) {
	c.stage.Log.Add("client", "%s", text.Clip(string(line), shownMessage))
	ctx, cancel := c.stage.WithIdleTimeout(ctx, Deadline)
	defer cancel()
	_ = c.Server.SendLine(ctx, line)
}

// Await waits for the response with an id, and reports whether it came. Meanwhile it answers the server's requests.
func (c *Client) Await(ctx context.Context, id json.RawMessage, deadline time.Duration) (Message, bool) {
	ctx, cancel := c.stage.WithIdleTimeout(ctx, deadline)
	defer cancel()
	wanted := func(m Message) bool { return m.IsRequest() || m.IsResponse() && bytes.Equal(m.ID, id) }
	answer, err := c.lines.Take(ctx, wanted)
	for ; err == nil && answer.IsRequest(); answer, err = c.lines.Take(ctx, wanted) {
		c.SendLine(ctx, answer.reply())
	}
	if err != nil {
		c.awaitExitBriefly(ctx)
	}
	return answer, err == nil
}

func (c *Client) exchange(ctx context.Context, id json.RawMessage, message []byte, deadline time.Duration) (Message, bool) {
	if c.SendLine(ctx, message); id == nil {
		return Message{}, false
	}
	return c.Await(ctx, id, deadline)
}
