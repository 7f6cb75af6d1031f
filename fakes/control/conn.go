package control

import (
	"context"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/traces"
	"github.com/assay/assay/vectors/wire"
)

const (
	// readLimit is far above the contract's, so that an oversized frame is seen and not just dropped.
	readLimit = 16 << 20
	// A connection that has brought more than this is dropped, since all of it is kept.
	keptBytes  = 256 << 20
	keptFrames = 200_000
	// writeTimeout drops an agent that has stopped reading.
	writeTimeout = 30 * time.Second
)

// ErrClosed means that the connection, or the plane, ended before what was waited for.
var ErrClosed = fakeserver.ErrClosed

// A Conn is one connection of an agent. Its methods are safe for concurrent use. A send on a
// connection that has ended does nothing: wait for the answer, or for Closed, to learn of it.
type Conn struct {
	plane  *Plane
	socket *websocket.Conn
	frames fakeserver.Journal[wire.Frame]
	closed chan struct{}
	drop   func()
	ended  bool

	sending sync.Mutex
	sent    int64
}

func newConn(p *Plane, socket *websocket.Conn) *Conn {
	socket.SetReadLimit(readLimit)
	c := &Conn{plane: p, socket: socket, closed: make(chan struct{})}
	c.drop = sync.OnceFunc(func() {
		p.record(c, traces.Entry{Event: traces.EventClose})
		_ = socket.CloseNow()
		c.frames.Close()
		close(c.closed)
	})
	return c
}

func (c *Conn) read(ctx context.Context) {
	defer c.Drop()
	for total := 0; total < keptBytes && c.frames.Len() < keptFrames; {
		kind, data, err := c.socket.Read(ctx)
		if err != nil || !c.plane.record(c, traces.Entry{From: wire.Agent, Data: data, Binary: kind == websocket.MessageBinary}) {
			return
		}
		total += len(data)
		var frame wire.Frame
		_ = jsonrpc.Unmarshal(data, &frame) // What is no frame is kept as one without a type; OnEntry had its bytes.
		c.frames.Add(frame)
	}
}

// Drop cuts the connection as a network would, with no goodbye and no closing handshake.
func (c *Conn) Drop() { c.drop() }

// Closed is closed when either side has ended the connection.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

// Frames returns all that the agent has sent on this connection.
func (c *Conn) Frames() []wire.Frame { return c.frames.All() }

// Await waits for a frame that matches, and that it has not returned before. A nil match matches any.
func (c *Conn) Await(ctx context.Context, match func(wire.Frame) bool) (wire.Frame, error) {
	return c.frames.Take(ctx, match)
}

// Send sends a lawful frame, and returns its position. The workspace is empty for a frame that is about none.
func (c *Conn) Send(workspaceID string, payload wire.Payload) int64 {
	return c.SendRaw(func(seq int64) []byte {
		frame := wire.NewFrame(c.plane.cfg.TenantID, workspaceID, payload)
		frame.Seq = seq
		return wire.Marshal(frame)
	})
}

// SendRaw sends any bytes as a text message, and returns its position, which build is told too.
func (c *Conn) SendRaw(build func(seq int64) []byte) int64 {
	return c.send(websocket.MessageText, build)
}

// SendBinary is SendRaw for a binary message, which the contract forbids.
func (c *Conn) SendBinary(build func(seq int64) []byte) int64 {
	return c.send(websocket.MessageBinary, build)
}

func (c *Conn) send(kind websocket.MessageType, build func(seq int64) []byte) int64 {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.sent++
	data := build(c.sent)
	// The entry comes first, so that it is never behind its own answer.
	if c.plane.record(c, traces.Entry{From: wire.Control, Data: data, Binary: kind == websocket.MessageBinary}) {
		ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
		defer cancel()
		_ = c.socket.Write(ctx, kind, data) // A failed write ends the reader, after the agent's last words.
	}
	return c.sent
}

// KeepAlive sends a heartbeat at each interval until ctx or the connection ends.
func (c *Conn) KeepAlive(ctx context.Context, interval time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			c.Send("", wire.Heartbeat{})
		case <-c.closed:
			return
		case <-ctx.Done():
			return
		}
	}
}
