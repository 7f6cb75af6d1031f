// Package editor is the client side of ACP version 1, on a raw line layer that records whatever an
// agent prints and judges none of it.
//
// A line over 16 MiB is cut and counts as invalid. After 200,000 messages or 256 MiB the editor
// stops recording and behaves as if the agent's output had ended.
package editor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"sync/atomic"

	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/jsonrpc"
)

const (
	maxMessages = 200_000
	maxRecorded = 256 << 20
)

// ErrClosed means that the agent's output ended without the message that was waited for.
var ErrClosed = fakeserver.ErrClosed

// Config says what the editor offers to the agent.
type Config struct {
	// The capabilities. Those offered really act, on any path and with any command.
	WriteFiles, ReadFiles, Terminal bool
	// Env is the whole environment of a terminal, and Dir its folder, before the agent's own wishes.
	Env []string
	Dir string
	// Start, if set, starts a terminal's command in place of cmd.Start.
	Start func(*exec.Cmd) error
	// MCPServers are named whenever a session is opened, loaded or resumed.
	MCPServers []MCPServer
	// OnMessage sees both directions in order, one message at a time. It must not send, wait or close.
	OnMessage func(Message)
}

// An Editor talks to one agent, and is the io.WriteCloser for that agent's standard output.
// It is safe for concurrent use.
type Editor struct {
	cfg       Config
	lastID    atomic.Int64
	messages  fakeserver.Journal[Message]
	outbox    fakeserver.Journal[[]byte]
	outcomes  fakeserver.Journal[error] // one for each line of the outbox that was tried
	terminals terminals

	flushed atomic.Int64 // the lines that are known to be written

	reading sync.Mutex
	lines   jsonrpc.Lines

	mu       sync.Mutex // keeps the record, OnMessage and the outbox in one order
	recorded int
	effects  []Effect
	updates  map[[2]string][]json.RawMessage // their parameters, by session and tool call
	full     bool
	ended    bool
}

// Attach returns an editor that sends through a queue, so an agent that does not read blocks nobody.
// The caller must call Shutdown.
func Attach(agentStdin io.Writer, cfg Config) *Editor {
	e := &Editor{cfg: cfg, updates: map[[2]string][]json.RawMessage{}}
	e.lines.OnLine = e.receive
	go e.deliver(agentStdin)
	return e
}

func (e *Editor) deliver(agentStdin io.Writer) {
	defer e.outcomes.Close()
	for next := 0; ; next++ {
		line, err := e.outbox.At(context.Background(), next)
		if err != nil {
			return
		}
		_, err = agentStdin.Write(line)
		e.outcomes.Add(err)
		if err != nil {
			return
		}
	}
}

// Flush waits until all that was queued has been written.
func (e *Editor) Flush(ctx context.Context) error {
	for position, end := int(e.flushed.Load()), e.outbox.Len(); position < end; position++ {
		outcome, err := e.outcomes.At(ctx, position)
		if err == nil {
			err = outcome
		}
		if err != nil {
			return fmt.Errorf("writing to the agent: %w", err)
		}
		e.flushed.Store(int64(position + 1))
	}
	return nil
}

// SendLine queues the bytes as they are, and a line feed unless they end in one.
func (e *Editor) SendLine(raw []byte) {
	line := append(bytes.Clone(bytes.TrimSuffix(raw, []byte("\n"))), '\n')
	e.record(parse(line[:len(line)-1:len(line)-1]), line)
}

// Write takes the agent's output, in pieces of any size. It never fails.
func (e *Editor) Write(p []byte) (int, error) {
	e.reading.Lock()
	defer e.reading.Unlock()
	return e.lines.Write(p)
}

// Close marks the end of the agent's output. A last line needs no line feed.
func (e *Editor) Close() error {
	e.reading.Lock()
	defer e.reading.Unlock()
	_ = e.lines.Close() // never fails
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ended = true
	e.messages.Close()
	return nil
}

// Shutdown ends the terminals and every wait. A write that is stuck ends only when the caller
// closes the agent's input, so Shutdown does not wait for it.
func (e *Editor) Shutdown() {
	_ = e.Close() // never fails
	e.outbox.Close()
	e.terminals.shutdown()
}

// Full reports whether the editor has reached its limit of messages or bytes, from which on it ignores the agent.
func (e *Editor) Full() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.full
}

func (e *Editor) receive(line []byte, cut bool) {
	m := Message{Line: line}
	if !cut {
		m = parse(line)
	}
	m.FromAgent = true
	if e.record(m, nil) && m.Valid && m.Method != "" {
		e.serve(m)
	}
}

// record adds a message, queues its bytes if it is ours, and reports whether it was let in.
func (e *Editor) record(m Message, outgoing []byte) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.full || (e.ended && m.FromAgent) {
		return false
	}
	m.N = e.messages.Len()
	if e.cfg.OnMessage != nil {
		e.cfg.OnMessage(m)
	}
	if !m.FromAgent {
		e.outbox.Add(outgoing)
	}
	e.index(m)
	e.messages.Add(m)
	e.recorded += len(m.Line)
	if m.N+1 >= maxMessages || e.recorded >= maxRecorded {
		e.full = true
		e.messages.Close()
	}
	return true
}

// Messages returns both directions so far. Ours are placed where they were queued.
func (e *Editor) Messages() []Message { return e.messages.All() }

// Await returns the agent's first message that matches and that no earlier Await has returned.
// A nil match matches any. It must not use the editor, nor a Permission.
func (e *Editor) Await(ctx context.Context, match func(Message) bool) (Message, error) {
	return e.AwaitFrom(ctx, 0, match)
}

// AwaitFrom is Await among the messages whose N is n or more. In a long session it spares a pass over all the earlier ones.
func (e *Editor) AwaitFrom(ctx context.Context, n int, match func(Message) bool) (Message, error) {
	return e.messages.TakeFrom(ctx, max(n, 0), func(m Message) bool { return m.FromAgent && (match == nil || match(m)) })
}
