package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors/wire"
)

const (
	writeTimeout = 10 * time.Second
	// leaveTimeout is how long the control plane gets to take a goodbye.
	leaveTimeout = 2 * time.Second
	// silentIntervals is how many heartbeat intervals may pass with nothing heard.
	silentIntervals = 3
)

var (
	errSilent = errors.New("the control plane fell silent")
	errLeft   = errors.New("the agent has said goodbye")
)

// A session is one connection.
type session struct {
	*Client
	conn    *websocket.Conn
	ctx     context.Context // ends with the connection
	end     context.CancelCauseFunc
	workers sync.WaitGroup
	silence *time.Timer // fires when the control plane has taken too long

	capabilities atomic.Pointer[[]string]
	leaving      atomic.Bool

	// Only the read loop touches these.
	stage    stage
	received int64
	interval time.Duration

	sending  sync.Mutex // keeps seq in the order of the wire
	sent     int64
	sentLast time.Time
}

func newSession(c *Client, conn *websocket.Conn) *session {
	s := &session{Client: c, conn: conn, silence: time.NewTimer(handshakeTimeout)}
	// Not derived from the agent's context: the connection has to outlast that, to say goodbye.
	s.ctx, s.end = context.WithCancelCause(context.Background())
	s.capabilities.Store(new([]string))
	return s
}

// run returns why the connection ended, once all its goroutines have.
func (s *session) run(ctx context.Context) error {
	defer s.workers.Wait()
	defer s.conn.CloseNow() //nolint:errcheck // It may be closed already.
	defer s.end(nil)

	s.Handler.Connected(s)
	s.workers.Go(func() { s.end(s.read()) })

	silence := s.silence.C
	if s.Faults.On(fault.NoIdleTimeout) {
		silence = nil
	}
	select {
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	case <-silence:
		s.leave("protocol_error")
		return errSilent
	case <-ctx.Done():
		s.leave("shutdown")
		return ctx.Err()
	}
}

func (s *session) read() error {
	for {
		kind, data, err := s.conn.Read(s.ctx)
		if status := websocket.CloseStatus(err); status != -1 {
			// The reason is the other side's text, and stays out of the log.
			return fmt.Errorf("the control plane closed the connection with status %d", status)
		} else if err != nil {
			return fmt.Errorf("the connection ended: %w", err)
		}
		if s.leaving.Load() {
			continue
		}
		s.received++
		if err := s.receive(kind, data); err != nil {
			return err
		}
	}
}

// heard starts the wait for the control plane's next sign of life.
func (s *session) heard(payload wire.Payload) {
	if _, beat := payload.(wire.Heartbeat); s.stage == ready && (!beat || !s.Faults.On(fault.IgnoreHeartbeats)) {
		s.silence.Reset(silentIntervals * s.interval)
	}
}

func (s *session) leave(reason string) {
	defer time.AfterFunc(leaveTimeout, func() { s.end(errLeft) }).Stop()
	s.leaving.Store(true)
	if !s.Faults.On(fault.NoGoodbye) {
		_ = s.Send("", wire.Goodbye{Reason: reason})
	}
	_ = s.conn.Close(websocket.StatusNormalClosure, "")
}

// beat sends a heartbeat after half an interval of quiet, which leaves the other half for delays.
func (s *session) beat(interval time.Duration) {
	for {
		s.sending.Lock()
		wait := interval/2 - time.Since(s.sentLast)
		s.sending.Unlock()
		if wait <= 0 && s.Send("", wire.Heartbeat{}) != nil {
			return
		}
		select {
		case <-time.After(wait):
		case <-s.ctx.Done():
			return
		}
	}
}

// Send has no queue. A control plane that stops reading holds up the senders, and after writeTimeout loses the connection.
func (s *session) Send(workspace string, payload wire.Payload) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	if _, last := payload.(wire.Goodbye); s.leaving.Load() && !last {
		return errLeft
	}
	s.sent++
	s.sentLast = time.Now()
	frame := wire.NewFrame(s.Settings.TenantID, workspace, payload)
	frame.Seq = s.sent

	ctx, cancel := context.WithTimeout(s.ctx, writeTimeout)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageText, wire.Marshal(frame))
}

func (s *session) lastSent() int64 {
	s.sending.Lock()
	defer s.sending.Unlock()
	return s.sent
}

func (s *session) Has(capability string) bool {
	return slices.Contains(*s.capabilities.Load(), capability)
}

func (s *session) Done() <-chan struct{} { return s.ctx.Done() }
