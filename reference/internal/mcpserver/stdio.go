package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/reference/internal/fault"
)

// drainTimeout is how long calls may go on after the end of the input, as when that is a file of requests.
const drainTimeout = 2 * time.Second

// ServeStdio serves one message a line, without batches, until the input or ctx ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	c := &lineConn{
		out: out, faults: s.faults, unanswered: map[jsonrpc.ID]bool{},
		incoming: make(chan jsonrpc.Message), answered: make(chan struct{}, 1),
	}
	c.open, c.end = context.WithCancelCause(ctx)
	defer c.end(nil)
	// A read cannot be interrupted, so this goroutine ends only with the input.
	go func() {
		if err := c.screen(in); err != nil {
			c.end(err)
		} else if !s.faults.On(fault.IgnoreEOF) {
			c.drain()
			c.end(io.EOF)
		}
	}()
	if err := s.Run(ctx, c); ctx.Err() == nil {
		return err
	}
	return nil
}

// A lineConn stands in for the SDK's stdio transport, which ends the session at the first malformed line.
type lineConn struct {
	faults   fault.Set
	incoming chan jsonrpc.Message
	answered chan struct{}
	open     context.Context
	end      context.CancelCauseFunc

	writing sync.Mutex
	out     io.Writer

	mu         sync.Mutex
	unanswered map[jsonrpc.ID]bool
}

func (c *lineConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c *lineConn) SessionID() string                               { return "" }

func (c *lineConn) Close() error {
	c.end(io.EOF)
	return nil
}

func (c *lineConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.open.Done():
		return nil, context.Cause(c.open)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	if reply, ok := message.(*jsonrpc.Response); ok {
		defer c.settle(reply.ID)
		message = c.withFaults(*reply)
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

func (c *lineConn) withFaults(reply jsonrpc.Response) *jsonrpc.Response {
	if n, err := strconv.Atoi(fmt.Sprint(reply.ID.Raw())); err == nil && c.faults.On(fault.CrossedReplies) {
		reply.ID, _ = jsonrpc.MakeID(float64(n))
	}
	if errors.Is(reply.Error, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound}) && c.faults.On(fault.UnknownMethodOK) {
		reply.Result, reply.Error = json.RawMessage("{}"), nil
	}
	if rest, isPage := bytes.CutPrefix(reply.Result, []byte("{")); isPage && bytes.Contains(rest, []byte(`"tools":[`)) {
		if c.faults.On(fault.EmptyCursor) && !bytes.Contains(rest, []byte(`"nextCursor"`)) {
			reply.Result = append([]byte(`{"nextCursor":"",`), rest...)
		}
		if c.faults.On(fault.CapitalKeys) {
			reply.Result = []byte(strings.NewReplacer(`"tools"`, `"Tools"`, `"name"`, `"Name"`, `"inputSchema"`, `"InputSchema"`).Replace(string(reply.Result)))
		}
	}
	return &reply
}

func (c *lineConn) writeLine(line []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}

// screen passes messages on to the SDK, and answers the other lines.
func (c *lineConn) screen(in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxMessageBytes)
	for lines.Scan() && c.open.Err() == nil {
		line := bytes.TrimSpace(lines.Bytes())
		message, err := jsonrpc.DecodeMessage(bytes.Clone(line))
		switch {
		case len(line) == 0:
		case err == nil:
			c.pass(message)
		case c.faults.On(fault.DieOnInvalid):
			return errors.New("a line of input is malformed")
		default:
			if err := c.writeLine(refusal(line)); err != nil {
				return fmt.Errorf("answering a malformed line: %w", err)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading a line of at most %d bytes: %w", maxMessageBytes, err)
	}
	return nil
}

// refusal answers input that is not a message. The SDK cannot write the null id.
func refusal(input []byte) []byte {
	code, message := jsonrpc.CodeParseError, "Parse error"
	if json.Valid(input) {
		code, message = jsonrpc.CodeInvalidRequest, "Invalid Request"
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, message)
}

func (c *lineConn) pass(message jsonrpc.Message) {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		if c.faults.On(fault.AnyRequestVersion) {
			request.Params = inNewestVersion(request.Params)
		}
		c.mu.Lock()
		c.unanswered[request.ID] = true
		c.mu.Unlock()
	}
	select {
	case c.incoming <- message:
	case <-c.open.Done():
	}
}

func (c *lineConn) settle(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.unanswered, id)
	select {
	case c.answered <- struct{}{}:
	default:
	}
}

func (c *lineConn) busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.unanswered) > 0
}

// drain holds back the end of the input, at which the SDK cancels every call.
func (c *lineConn) drain() {
	ctx, cancel := context.WithTimeout(c.open, drainTimeout)
	defer cancel()
	for c.busy() && ctx.Err() == nil {
		select {
		case <-c.answered:
		case <-ctx.Done():
		}
	}
}
